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
        self.graph
            .run::<()>(&self.graph.scripts.chat, &[], &(uid, scope, push, target, map_id, channel_id))
            .await?;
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
