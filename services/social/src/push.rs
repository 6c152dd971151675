//! Pushes that come from no player.

use nythros_proto::delivery::{push_request, push_service_server::PushService, *};
use nythros_serving::{Reply, reply};
use nythros_types::{ChannelId, ContentId, FrameType, GuildId, MailId, PlayerId, Refusal, TeamId};
use serde::Serialize;
use serde_json::value::RawValue;
use tonic::Request;

use crate::Social;

const MAX_PAYLOAD_BYTES: usize = 64 << 10;
/// What the backend itself sends on the JSON line, which clients must be able to trust.
const RESERVED_TYPES: &str = "auth_ok auth_failed error map:entered map:joined map:error chat:message chat:error \
    chat:ok chat:resync account:ok account:error team:ok team:error team:notify guild:ok guild:joined guild:left \
    guild:error guild:notify friend:ok friend:error friend:notify friend:presence leaderboard:rows \
    leaderboard:ranked leaderboard:seasons mail:new mail:list mail:claimed economy:result economy:changed \
    auction:notify item:added quest:rows quest:result quest:progress";
const MAX_NOTICES: usize = 1_000;

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Audience {
    Player(PlayerId),
    Team(TeamId),
    Group(String),
}

impl Social {
    /// `push` is the frame type, a line break, and the payload as JSON.
    async fn publish(&self, audience: Audience, push: String, to_map_too: bool) -> Result<(), Refusal> {
        self.graph.run(&self.graph.scripts.push, &[], &(audience, push, to_map_too)).await
    }
}

#[tonic::async_trait]
impl PushService for Social {
    async fn push(&self, request: Request<PushRequest>) -> Reply<PushResponse> {
        let PushRequest { audience, r#type, payload_json } = request.into_inner();
        let audience = parse_audience(audience)?;
        let frame_type = FrameType::parse("type", r#type)?;
        if RESERVED_TYPES.split(' ').any(|reserved| reserved == frame_type.as_str()) {
            return Err(Refusal::invalid(format!(
                "the backend itself sends {frame_type}; choose another type"
            ))
            .into());
        }
        self.publish(audience, format!("{frame_type}\n{}", parse_payload(&payload_json)?), false).await?;
        reply(PushResponse {})
    }

    async fn notify(&self, request: Request<NotifyRequest>) -> Reply<NotifyResponse> {
        let (notices, shard) = (request.into_inner().notices, &self.graph.shard);
        if !(1..=MAX_NOTICES).contains(&notices.len()) {
            return Err(Refusal::invalid(format!("notices must hold 1 to {MAX_NOTICES} entries")).into());
        }
        // Cards are far cheaper to read than players, and tell who is offline.
        let uids: Vec<&str> = notices.iter().map(|notice| notice.uid.as_str()).collect();
        let cards: Vec<Option<String>> =
            shard.query(redis::cmd("HMGET").arg(shard.key("cards")).arg(uids)).await?;
        let mut pushes = Vec::new();
        for (Notice { uid, r#type, payload_json }, card) in notices.into_iter().zip(cards) {
            if card.is_some_and(|card| card.starts_with('1')) {
                pushes.push((uid, format!("{}\n{}", FrameType::parse("type", r#type)?, payload_json)));
            }
        }
        if !pushes.is_empty() {
            self.graph.run::<()>(&self.graph.scripts.notify, &[], &(pushes,)).await?;
        }
        reply(NotifyResponse {})
    }

    async fn announce_mail(&self, request: Request<AnnounceMailRequest>) -> Reply<AnnounceMailResponse> {
        let AnnounceMailRequest { uid, mail_id } = request.into_inner();
        let push = format!("mail:new\n{{\"mailId\":\"{}\"}}", MailId::parse("mail_id", mail_id)?);
        self.publish(Audience::Player(PlayerId::parse("uid", uid)?), push, true).await?;
        reply(AnnounceMailResponse {})
    }
}

fn parse_audience(audience: Option<push_request::Audience>) -> Result<Audience, Refusal> {
    use push_request::Audience::*;
    Ok(match audience {
        Some(Uid(uid)) => Audience::Player(PlayerId::parse("uid", uid)?),
        Some(TeamId(id)) => Audience::Team(nythros_types::TeamId::parse("team_id", id)?),
        Some(GuildId(id)) => Audience::Group(format!("guild/{}", self::GuildId::parse("guild_id", id)?)),
        Some(Channel(ChannelRef { map_id, channel_id })) => Audience::Group(format!(
            "channel/{}/{}",
            ContentId::parse("map_id", map_id)?,
            ChannelId::parse("channel_id", channel_id)?
        )),
        Some(Everyone(true)) => Audience::Group("world".to_owned()),
        Some(Everyone(false)) | None => {
            return Err(Refusal::invalid("name one of uid, team_id, guild_id, channel and everyone"));
        }
    })
}

fn parse_payload(text: &str) -> Result<&str, Refusal> {
    if text.len() > MAX_PAYLOAD_BYTES {
        return Err(Refusal::invalid(format!("payload_json may be at most {MAX_PAYLOAD_BYTES} bytes long")));
    }
    match serde_json::from_str::<&RawValue>(if text.is_empty() { "{}" } else { text }) {
        Ok(json) if json.get().starts_with('{') => Ok(json.get()),
        Ok(_) => Err(Refusal::invalid("payload_json must be a JSON object")),
        Err(error) => Err(Refusal::invalid(format!("payload_json is not JSON: {error}"))),
    }
}
