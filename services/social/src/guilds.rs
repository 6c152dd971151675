//! Guilds. The rules, and the table of permissions, are in `lua/guild/`.

mod reading;

use nythros_proto::guild::{guild_service_server::GuildService, *};
use nythros_serving::{Reply, reply};
use nythros_storage::Script;
use nythros_types::{GuildId, PlayerId, Refusal, Sanction};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tonic::Request;

use crate::{Social, error::SocialError, filter::Field, folding::fold};

/// Disbanding visits every member in one script.
const MAX_MEMBERS: i64 = 5_000;
const NAME: Field = Field { name: "name", max_chars: 64, context: "guild_name" };
const NOTICE: Field = Field { name: "notice", max_chars: 2_000, context: "guild_notice" };
const MEMBERS: &str = "guild-members";

#[derive(Deserialize)]
struct Guild {
    name: String,
    notice: String,
    max_members: u32,
    open: bool,
    leader: String,
    officers: Vec<String>,
    members: Vec<String>,
}

impl Social {
    pub async fn guild_members(&self, id: &GuildId) -> Result<Vec<String>, Refusal> {
        self.graph
            .shard
            .query(redis::cmd("ZRANGE").arg(self.graph.shard.key_of(MEMBERS, id)).arg(0).arg(-1))
            .await
    }

    pub async fn on_guild<T: DeserializeOwned>(
        &self,
        script: &Script,
        id: &GuildId,
        arguments: &impl Serialize,
    ) -> Result<T, Refusal> {
        let shard = &self.graph.shard;
        let own = [MEMBERS, "guild-officers", "guild-applications", "guild-barred"]
            .map(|name| shard.key_of(name, id));
        let keys: Vec<String> = [shard.key("guilds")].into_iter().chain(own).collect();
        self.graph.run(script, &keys, arguments).await
    }

    /// Runs a script whose arguments are the caller, the guild, and up to two more.
    async fn change_guild(
        &self,
        script: &Script,
        uid: String,
        guild_id: String,
        more: (impl Serialize, impl Serialize),
    ) -> Result<(), Refusal> {
        let (uid, id) = (PlayerId::parse("uid", uid)?, GuildId::parse("guild_id", guild_id)?);
        self.on_guild(script, &id, &(uid, &id, more.0, more.1)).await
    }
}

/// What a search compares, unless nothing is left. Folding can lengthen a text.
fn search_form(text: &str) -> Option<String> {
    Some(fold(text).chars().take(NAME.max_chars).collect::<String>()).filter(|form| !form.is_empty())
}

const NO_MORE: ((), ()) = ((), ());

#[tonic::async_trait]
impl GuildService for Social {
    async fn create(&self, request: Request<CreateRequest>) -> Reply<CreateResponse> {
        let CreateRequest { uid, guild_id, name, max_members } = request.into_inner();
        let name = self.filter.screen(&PlayerId::parse("uid", &uid)?, NAME, name).await?;
        if self.filter.lists(GuildId::parse("guild_id", &guild_id)?.as_str()) {
            return Err(SocialError::TextRefused.into());
        }
        let form = search_form(&name).unwrap_or_else(|| guild_id.to_lowercase());
        if max_members.is_some_and(|max| !(1..=MAX_MEMBERS).contains(&max)) {
            return Err(Refusal::invalid(format!("max_members must be from 1 to {MAX_MEMBERS}")).into());
        }
        self.change_guild(&self.graph.scripts.guild_create, uid, guild_id, ((name, form), max_members))
            .await?;
        reply(CreateResponse {})
    }

    async fn disband(&self, request: Request<DisbandRequest>) -> Reply<DisbandResponse> {
        let DisbandRequest { uid, guild_id } = request.into_inner();
        self.change_guild(&self.graph.scripts.guild_disband, uid, guild_id, NO_MORE).await?;
        reply(DisbandResponse {})
    }

    async fn kick(&self, request: Request<KickRequest>) -> Reply<KickResponse> {
        let KickRequest { uid, guild_id, target_uid } = request.into_inner();
        self.change_guild(
            &self.graph.scripts.guild_kick,
            uid,
            guild_id,
            (PlayerId::parse("target_uid", target_uid)?, ()),
        )
        .await?;
        reply(KickResponse {})
    }

    async fn promote(&self, request: Request<PromoteRequest>) -> Reply<PromoteResponse> {
        let PromoteRequest { uid, guild_id, target_uid, role } = request.into_inner();
        if role != "officer" && role != "member" {
            return Err(Refusal::invalid("role must be officer or member").into());
        }
        self.change_guild(
            &self.graph.scripts.guild_promote,
            uid,
            guild_id,
            (PlayerId::parse("target_uid", target_uid)?, role),
        )
        .await?;
        reply(PromoteResponse {})
    }

    async fn set_notice(&self, request: Request<SetNoticeRequest>) -> Reply<SetNoticeResponse> {
        let SetNoticeRequest { uid, guild_id, notice } = request.into_inner();
        if notice.is_empty() {
            return Err(Refusal::invalid("notice must not be empty").into());
        }
        let (uid, id) = (PlayerId::parse("uid", uid)?, GuildId::parse("guild_id", guild_id)?);
        let notice = self.filter.screen(&uid, NOTICE, notice).await?;
        let as_json = serde_json::Value::from(notice.as_str()).to_string();
        let mute: Option<Sanction> =
            self.on_guild(&self.graph.scripts.guild_notice, &id, &(uid, &id, notice, as_json)).await?;
        mute.map_or(reply(SetNoticeResponse {}), |mute| Err(mute.explain(SocialError::Muted).into()))
    }

    async fn apply(&self, request: Request<ApplyRequest>) -> Reply<ApplyResponse> {
        let ApplyRequest { uid, guild_id } = request.into_inner();
        self.change_guild(&self.graph.scripts.guild_apply, uid, guild_id, NO_MORE).await?;
        reply(ApplyResponse {})
    }

    async fn approve(&self, request: Request<ApproveRequest>) -> Reply<ApproveResponse> {
        let ApproveRequest { uid, guild_id, target_uid, accept } = request.into_inner();
        self.change_guild(
            &self.graph.scripts.guild_approve,
            uid,
            guild_id,
            (PlayerId::parse("target_uid", target_uid)?, accept),
        )
        .await?;
        reply(ApproveResponse {})
    }

    async fn join(&self, request: Request<JoinRequest>) -> Reply<JoinResponse> {
        let JoinRequest { uid, guild_id } = request.into_inner();
        let is_offensive = self.filter.lists(GuildId::parse("guild_id", &guild_id)?.as_str());
        self.change_guild(&self.graph.scripts.guild_join, uid, guild_id, (is_offensive, ())).await?;
        reply(JoinResponse {})
    }

    async fn leave(&self, request: Request<LeaveRequest>) -> Reply<LeaveResponse> {
        let LeaveRequest { uid, guild_id } = request.into_inner();
        self.change_guild(&self.graph.scripts.guild_leave, uid, guild_id, NO_MORE).await?;
        reply(LeaveResponse {})
    }

    async fn transfer(&self, request: Request<TransferRequest>) -> Reply<TransferResponse> {
        let TransferRequest { uid, guild_id, target_uid } = request.into_inner();
        let target = PlayerId::parse("target_uid", target_uid)?;
        self.change_guild(&self.graph.scripts.guild_transfer, uid, guild_id, (target, ())).await?;
        reply(TransferResponse {})
    }

    async fn set_open(&self, request: Request<SetOpenRequest>) -> Reply<SetOpenResponse> {
        let SetOpenRequest { uid, guild_id, open } = request.into_inner();
        self.change_guild(&self.graph.scripts.guild_set_open, uid, guild_id, (open, ())).await?;
        reply(SetOpenResponse {})
    }

    async fn describe(&self, request: Request<DescribeRequest>) -> Reply<DescribeResponse> {
        reply(self.describe_guild(request.into_inner()).await?)
    }

    async fn search(&self, request: Request<SearchRequest>) -> Reply<SearchResponse> {
        reply(self.find_guilds(request.into_inner()).await?)
    }

    async fn list_applications(
        &self,
        request: Request<ListApplicationsRequest>,
    ) -> Reply<ListApplicationsResponse> {
        reply(ListApplicationsResponse { players: Some(self.applicants(request.into_inner()).await?.into()) })
    }

    async fn get_guild(&self, request: Request<GetGuildRequest>) -> Reply<GetGuildResponse> {
        let id = GuildId::parse("guild_id", request.into_inner().guild_id)?;
        let Guild { name, notice, max_members, open, leader, officers, members } =
            self.on_guild(&self.graph.scripts.guild_get, &id, &(&id,)).await?;
        reply(GetGuildResponse { name, notice, max_members, open, leader_uid: leader, officers, members })
    }
}
