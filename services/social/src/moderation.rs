//! Bans, mutes and lost passwords. auth-token keeps the bans, since it refuses the logins.

use nythros_proto::{
    auth::{GetAccountRequest, SetBanRequest, SetPasswordRequest},
    moderation::{moderation_service_server::ModerationService, *},
};
use nythros_serving::{Reply, reply};
use nythros_types::{Letter, PlayerId, Refusal, Sanction};
use serde::Deserialize;
use tonic::Request;

use crate::{Social, error::SocialError, filter::Field};

const MAIL_TITLE: Field = Field { name: "title", max_chars: Letter::MAX_TITLE_CHARS, context: "mail" };
const MAIL_BODY: Field = Field { name: "body", max_chars: Letter::MAX_PLAYER_BODY_CHARS, context: "mail" };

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

    async fn screen_mail(&self, request: Request<ScreenMailRequest>) -> Reply<ScreenMailResponse> {
        let ScreenMailRequest { uid, to_uid, title, body } = request.into_inner();
        let (uid, target) = (PlayerId::parse("uid", uid)?, PlayerId::parse("to_uid", to_uid)?);
        let (keys, arguments) =
            ([self.graph.shard.key_of("mails-sent", &uid)], (&uid, &target, self.player_mail_rate));
        let mute: Option<Sanction> =
            self.run_on_player(&self.graph.scripts.admit_mail, &keys, &arguments, &target).await?;
        if let Some(mute) = mute {
            return Err(mute.explain(SocialError::Muted).into());
        }
        let (title, body) = tokio::try_join!(
            self.filter.screen(&uid, MAIL_TITLE, title),
            self.filter.screen(&uid, MAIL_BODY, body)
        )?;
        reply(ScreenMailResponse { title, body })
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
