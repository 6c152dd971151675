use nythros_proto::chat::{chat_service_client::ChatServiceClient, *};

use super::{Answer, actions, after_pushes, online_target, paging};
use crate::{
    connection::Connection,
    frame::{Fields, Frame, Value},
};

actions!(Send = "send", History = "history", Unread = "unread", Read = "read");

pub async fn serve(connection: &Connection, action: Action, fields: &Fields) -> Answer {
    let (mut chat, uid) = (ChatServiceClient::new(connection.edge.social.clone()), connection.uid.clone());
    let reply = || Frame::new("chat:ok").with("action", action.name());
    Ok(Some(match action {
        Action::Send => {
            let (scope, content, wants_reply) =
                (fields.text("scope")?, fields.text("content")?, fields.switch("ack")?);
            let request = SendRequest {
                uid,
                target_uid: if scope == "private" { online_target(fields)? } else { String::new() },
                map_id: fields.lenient_text("mapId"),
                channel_id: fields.lenient_text("channelId"),
                keep: fields.switch("keep")?,
                scope,
                content,
            };
            let SendResponse { id, sent_at_ms } = chat.send(request).await?.into_inner();
            if !wants_reply {
                return Ok(None);
            }
            // Behind every earlier message, so that its id is safe as a cursor.
            return after_pushes(connection, reply().with("id", id as i64).with("sentAt", sent_at_ms)).await;
        }
        Action::History => {
            let request = GetHistoryRequest {
                uid,
                scope: fields.text_or_empty("scope")?,
                target_uid: fields.text_or_empty("targetUid")?,
                after: fields.optional_count("after")?,
                before: fields.optional_count("before")?,
                limit: paging(fields)?.1,
            };
            let GetHistoryResponse { messages, cursor, more, gap, latest_id } =
                chat.get_history(request).await?.into_inner();
            let messages = Value::list(messages.into_iter().map(as_pushed));
            reply()
                .with("messages", messages)
                .with("cursor", cursor as i64)
                .with("more", more)
                .with("gap", gap)
                .with("latestId", latest_id as i64)
        }
        Action::Unread => {
            let (cursor, limit) = paging(fields)?;
            let page = chat.list_unread(ListUnreadRequest { uid, cursor, limit }).await?.into_inner();
            let reply = reply().with("uids", Value::list(page.uids)).with("names", Value::list(page.names));
            reply.with("counts", Value::list(page.counts)).with_filled("nextCursor", page.next_cursor)
        }
        Action::Read => {
            chat.mark_read(MarkReadRequest { uid, target_uid: fields.text("targetUid")? }).await?;
            reply()
        }
    }))
}

/// The payload that its `chat:message` had.
fn as_pushed(Message { id, sent_at_ms, scope, content, from_uid, from_name, to_uid }: Message) -> Fields {
    let push =
        Frame::new("chat:message").with("id", id as i64).with("sentAt", sent_at_ms).with("scope", scope);
    push.with("content", content)
        .with("fromUid", from_uid)
        .with_filled("fromName", from_name)
        .with_filled("toUid", to_uid)
        .payload
}
