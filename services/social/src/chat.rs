//! Chat. `history` reads it back, and the rules are in `lua/chat/`.

mod history;

use std::collections::BTreeMap;

use nythros_proto::chat::{chat_service_server::ChatService, *};
use nythros_serving::{Reply, reply};
use nythros_types::{PlayerId, Refusal, Sanction, check_length};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tonic::Request;

use crate::{
    Social,
    error::SocialError,
    filter::Field,
    roll::{Order, players_per_page},
};

const MAX_CONTENT_CHARS: usize = 4_000;
const SCOPES: [&str; 5] = ["world", "channel", "team", "guild", "private"];
const IDS_PER_MS: u64 = 1_000;

#[derive(Clone, Copy, Debug, clap::Args)]
#[command(next_help_heading = "Chat")]
pub struct ChatConfig {
    /// Messages a minute that one player may send to the world. 0 is no limit
    #[arg(long, env = "NYTHROS_WORLD_CHAT_RATE", default_value_t = 60)]
    pub world_chat_rate: u16,
    /// Messages that one player may send to the world at once
    #[arg(long, env = "NYTHROS_WORLD_CHAT_BURST", default_value_t = 20, value_parser = clap::value_parser!(u16).range(1..))]
    pub world_chat_burst: u16,
    /// Messages kept of the world, of each channel, team and guild, and of each player's private chat
    #[arg(long, env = "NYTHROS_HISTORY_MESSAGES", default_value_t = 2_000, value_parser = clap::value_parser!(u16).range(1..=10_000))]
    pub history_messages: u16,
    /// Seconds for which a history outlasts its last message
    #[arg(long, env = "NYTHROS_HISTORY_SECONDS", default_value_t = 30 * 86_400, value_parser = clap::value_parser!(u32).range(1..))]
    pub history_seconds: u32,
}

fn parse_scope(scope: &str) -> Result<&'static str, Refusal> {
    SCOPES.into_iter().find(|known| *known == scope).ok_or_else(|| SocialError::UnknownScope.about(scope))
}

/// In the order of `lua/chat/send.lua`: uid, scope, content as JSON, target, map, channel, and whether to keep it.
#[derive(Serialize)]
struct Draft<'a>(&'a str, &'a str, String, Option<&'a PlayerId>, Option<String>, Option<String>, bool);

#[derive(Deserialize)]
struct Sent {
    id: u64,
    #[serde(default)]
    mute: Option<Sanction>,
}

impl Social {
    /// Gives the message's id.
    async fn post(&self, draft: &Draft<'_>) -> Result<u64, Refusal> {
        let Sent { id, mute } =
            self.graph.run(&self.graph.scripts.chat, &[self.graph.shard.key("chat-id")], draft).await?;
        mute.map_or(Ok(id), |mute| Err(mute.explain(SocialError::Muted)))
    }
}

#[tonic::async_trait]
impl ChatService for Social {
    async fn send(&self, request: Request<SendRequest>) -> Reply<SendResponse> {
        let SendRequest { uid, scope, content, target_uid, map_id, channel_id, keep } = request.into_inner();
        let (uid, scope) = (PlayerId::parse("uid", uid)?, parse_scope(&scope)?);
        let target = (scope == "private").then(|| PlayerId::parse("target_uid", target_uid)).transpose()?;
        let field = Field { name: "content", max_chars: MAX_CONTENT_CHARS, context: scope };
        let content = Value::from(self.filter.screen(&uid, field, content).await?).to_string();
        let draft = Draft(uid.as_str(), scope, content, target.as_ref(), map_id, channel_id, keep);
        let id = match (self.post(&draft).await, &target) {
            (Err(refusal), Some(target)) if keep && refusal.is(SocialError::PlayerNotFound) => {
                Box::pin(self.confirm_exists(target)).await?;
                self.post(&draft).await?
            }
            (outcome, _) => outcome?,
        };
        reply(SendResponse { id, sent_at_ms: (id / IDS_PER_MS) as i64 })
    }

    async fn broadcast(&self, request: Request<BroadcastRequest>) -> Reply<BroadcastResponse> {
        let content = request.into_inner().content;
        check_length("content", &content, MAX_CONTENT_CHARS)?;
        self.post(&Draft("", "system", Value::from(content).to_string(), None, None, None, false)).await?;
        reply(BroadcastResponse {})
    }

    async fn get_history(&self, request: Request<GetHistoryRequest>) -> Reply<GetHistoryResponse> {
        reply(history::read(&self.graph, request.into_inner()).await?)
    }

    async fn list_unread(&self, request: Request<ListUnreadRequest>) -> Reply<ListUnreadResponse> {
        let ListUnreadRequest { uid, cursor, limit } = request.into_inner();
        let (shard, limit) = (&self.graph.shard, players_per_page(limit)? as usize);
        Order::ByUid.check_cursor(&cursor)?;
        // It holds at most a full page.
        let all: BTreeMap<String, u32> = shard
            .query(redis::cmd("HGETALL").arg(shard.key_of("unread", PlayerId::parse("uid", uid)?)))
            .await?;
        let mut rest = all.into_iter().filter(|(sender, _)| *sender > cursor);
        let (uids, counts): (Vec<String>, _) = rest.by_ref().take(limit).unzip();
        let next_cursor = rest.next().and(uids.last().cloned()).unwrap_or_default();
        reply(ListUnreadResponse { names: self.names_of(&uids).await?, uids, counts, next_cursor })
    }

    async fn mark_read(&self, request: Request<MarkReadRequest>) -> Reply<MarkReadResponse> {
        let (MarkReadRequest { uid, target_uid }, shard) = (request.into_inner(), &self.graph.shard);
        let (uid, sender) = (PlayerId::parse("uid", uid)?, PlayerId::parse("target_uid", target_uid)?);
        shard.query::<()>(redis::cmd("HDEL").arg(shard.key_of("unread", uid)).arg(sender.as_str())).await?;
        reply(MarkReadResponse {})
    }
}
