//! Bans, mutes and lost passwords. auth-token keeps the bans, since it refuses the logins.

use nythros_proto::{
    auth::{GetAccountRequest, SetBanRequest, SetPasswordRequest},
    moderation::{moderation_service_server::ModerationService, *},
};
use nythros_serving::{Reply, reply};
use nythros_types::{PlayerId, Refusal, Sanction};
use serde::Deserialize;
use tonic::Request;

use crate::Social;

impl Social {
    async fn set_mute(&self, uid: String, mute: Option<&Sanction>) -> Result<(), Refusal> {
        self.graph.run(&self.graph.scripts.mute, &[], &(PlayerId::parse("uid", uid)?, mute)).await
    }
}

#[tonic::async_trait]
impl ModerationService for Social {
    async fn ban(&self, request: Request<BanRequest>) -> Reply<BanResponse> {
        let BanRequest { uid, note, seconds } = request.into_inner();
        let (uid, ban) = (PlayerId::parse("uid", uid)?, Some(Sanction::lasting(seconds, note)?.into()));
        self.accounts()
            .set_ban(SetBanRequest { uid: uid.to_string(), ban: ban.clone() })
            .await
            .map_err(Refusal::from)?;
        self.end_session(&uid, "banned").await.map_err(Refusal::midway)?;
        reply(BanResponse { ban })
    }

    async fn unban(&self, request: Request<UnbanRequest>) -> Reply<UnbanResponse> {
        self.accounts()
            .set_ban(SetBanRequest { uid: request.into_inner().uid, ban: None })
            .await
            .map_err(Refusal::from)?;
        reply(UnbanResponse {})
    }

    async fn mute(&self, request: Request<MuteRequest>) -> Reply<MuteResponse> {
        let MuteRequest { uid, note, seconds } = request.into_inner();
        let mute = Sanction::lasting(seconds, note)?;
        self.set_mute(uid, Some(&mute)).await?;
        reply(MuteResponse { mute: Some(mute.into()) })
    }

    async fn unmute(&self, request: Request<UnmuteRequest>) -> Reply<UnmuteResponse> {
        self.set_mute(request.into_inner().uid, None).await?;
        reply(UnmuteResponse {})
    }

    async fn get_sanctions(&self, request: Request<GetSanctionsRequest>) -> Reply<GetSanctionsResponse> {
        #[derive(Deserialize)]
        struct Player {
            mute: Option<Sanction>,
        }
        let (shard, uid) = (&self.graph.shard, PlayerId::parse("uid", request.into_inner().uid)?);
        let player: Option<Player> = shard.record(&shard.key("players"), &uid).await?;
        let account = self
            .accounts()
            .get_account(GetAccountRequest { uid: uid.into() })
            .await
            .map_err(Refusal::from)?;
        let mute = player.and_then(|player| player.mute).filter(Sanction::is_in_force);
        reply(GetSanctionsResponse { ban: account.into_inner().ban, mute: mute.map(Into::into) })
    }

    async fn reset_password(&self, request: Request<ResetPasswordRequest>) -> Reply<ResetPasswordResponse> {
        let ResetPasswordRequest { uid, password } = request.into_inner();
        let uid = PlayerId::parse("uid", uid)?;
        self.accounts()
            .set_password(SetPasswordRequest { uid: uid.to_string(), password })
            .await
            .map_err(Refusal::from)?;
        self.end_session(&uid, "kicked").await.map_err(Refusal::midway)?;
        reply(ResetPasswordResponse {})
    }
}
