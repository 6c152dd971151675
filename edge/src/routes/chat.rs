use nythros_proto::chat::{SendRequest, chat_service_client::ChatServiceClient};

use super::{Answer, online_target};
use crate::{connection::Connection, frame::Fields};

pub async fn send(connection: &Connection, fields: &Fields) -> Answer {
    let (scope, content) = (fields.text("scope")?, fields.text("content")?);
    let request = SendRequest {
        uid: connection.uid.clone(),
        target_uid: if scope == "private" { online_target(fields)? } else { String::new() },
        map_id: fields.lenient_text("mapId"),
        channel_id: fields.lenient_text("channelId"),
        scope,
        content,
    };
    ChatServiceClient::new(connection.edge.social.clone()).send(request).await?;
    Ok(None)
}
