//! Chat. `lua/chat.lua` finds the recipients.

use nythros_proto::chat::{chat_service_server::ChatService, *};
use nythros_serving::{Reply, reply};
use nythros_types::{PlayerId, Refusal, check_length};
use serde_json::Value;
use tonic::Request;

use crate::{
    Social,
    error::SocialError,
    push::{Audience, Lane},
};

const MAX_CONTENT_CHARS: usize = 4_000;
const SCOPES: [&str; 5] = ["world", "channel", "team", "guild", "private"];

#[derive(Clone, Copy, Debug, clap::Args)]
pub struct WorldChat {
    /// Messages a minute that one player may send to the world. 0 is no limit
    #[arg(long, env = "NYTHROS_WORLD_CHAT_RATE", default_value_t = 60)]
    world_chat_rate: u16,
    /// Messages that one player may send to the world at once
    #[arg(long, env = "NYTHROS_WORLD_CHAT_BURST", default_value_t = 20, value_parser = clap::value_parser!(u16).range(1..))]
    world_chat_burst: u16,
}

fn message(scope: &str, content: String, from: &str) -> Result<String, Refusal> {
    check_length("content", &content, MAX_CONTENT_CHARS)?;
    Ok(format!(
        "chat:message\n{{\"scope\":\"{scope}\",\"content\":{},\"fromUid\":\"{from}\"}}",
        Value::from(content)
    ))
}

#[tonic::async_trait]
impl ChatService for Social {
    async fn send(&self, request: Request<SendRequest>) -> Reply<SendResponse> {
        let SendRequest { uid, scope, content, target_uid, map_id, channel_id } = request.into_inner();
        let uid = PlayerId::parse("uid", uid)?;
        if !SCOPES.contains(&scope.as_str()) {
            return Err(SocialError::UnknownScope.about(scope).into());
        }
        let target = (scope == "private").then(|| PlayerId::parse("target_uid", target_uid)).transpose()?;
        let push = message(&scope, content, uid.as_str())?;
        let allowance = (scope == "world").then(|| self.graph.shard.key_of("world-chat", &uid));
        let WorldChat { world_chat_rate, world_chat_burst } = self.world_chat;
        let arguments = (uid, scope, push, target, map_id, channel_id, world_chat_rate, world_chat_burst);
        self.graph.run::<()>(&self.graph.scripts.chat, allowance.as_slice(), &arguments).await?;
        reply(SendResponse {})
    }

    async fn broadcast(&self, request: Request<BroadcastRequest>) -> Reply<BroadcastResponse> {
        self.publish(
            Audience::everyone(),
            Lane::Chat,
            message("system", request.into_inner().content, "")?,
            false,
        )
        .await?;
        reply(BroadcastResponse {})
    }
}
