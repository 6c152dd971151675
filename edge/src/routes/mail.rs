use nythros_proto::{
    goods::Stack,
    mail::{mail_service_client::MailServiceClient, *},
};
use nythros_types::Refusal;
use serde::Serialize;

use super::{Answer, actions, done, item_id, op_key, paging, settled, stacks, unless_zero};
use crate::{
    connection::Connection,
    frame::{Fields, Frame, Value},
};

actions!(
    List = "list",
    Claim = "claim",
    Delete = "delete",
    Send = "send",
    Count = "count",
    Read = "read",
    ClaimAll = "claimAll"
);

/// The map line has no paging, so its frame holds the oldest mails up to about this size.
const MAX_LISTED_BYTES: usize = 2 << 20;
const DEFAULT_PAGE_MAILS: u32 = 100;

pub async fn serve(connection: &Connection, action: Action, fields: &Fields) -> Answer {
    let (mut mail, uid) = (MailServiceClient::new(connection.edge.mail.clone()), connection.uid.clone());
    let reply = || done(&format!("mail:{}", action.name()));
    Ok(Some(match action {
        Action::List if connection.is_on_map_line() => {
            let (mut mails, mut request, mut bytes) =
                (Vec::new(), ListRequest { uid, ..ListRequest::default() }, 0);
            while bytes < MAX_LISTED_BYTES {
                let page = mail.list(request.clone()).await?.into_inner();
                bytes += page.mails.iter().map(prost::Message::encoded_len).sum::<usize>();
                mails.extend(page.mails);
                request.cursor = page.next_cursor;
                if request.cursor.is_empty() {
                    break;
                }
            }
            listed(&mails)
        }
        Action::List => {
            let ((cursor, limit), newest_first) = (paging(fields)?, fields.switch("newestFirst")?);
            let limit = if limit == 0 { DEFAULT_PAGE_MAILS } else { limit };
            let ListResponse { mails, next_cursor } =
                mail.list(ListRequest { uid, cursor, limit, newest_first }).await?.into_inner();
            listed(&mails)
                .with("fromUids", Value::list(mails.iter().map(|mail| mail.from_uid.as_str())))
                .with("fromPlayer", Value::list(mails.iter().map(|mail| mail.from_player)))
                .with("attachments", Value::list(mails.iter().map(|mail| stacks(&mail.attachments))))
                .with("read", Value::list(mails.iter().map(|mail| mail.read)))
                .with("sentAt", Value::list(mails.iter().map(|mail| mail.sent_at_ms)))
                .with("expiresAt", Value::list(mails.iter().map(|mail| unless_zero(mail.expires_at_ms))))
                .with_filled("nextCursor", next_cursor)
        }
        Action::Claim => {
            let request = ClaimRequest { op_key: op_key(fields)?, uid, mail_id: fields.text("mailId")? };
            let paid = settled!(mail.claim(request)).attachments;
            let attachments = if connection.is_on_map_line() { packed(&paid) } else { stacks(&paid) };
            Frame::new("mail:claimed").with("mailId", request.mail_id).with("attachments", attachments)
        }
        Action::ClaimAll => {
            let request = ClaimAllRequest { op_key: op_key(fields)?, uid };
            let ClaimAllResponse { mail_ids, attachments, more } = settled!(mail.claim_all(request));
            reply()
                .with("mailIds", Value::list(mail_ids))
                .with("attachments", stacks(&attachments))
                .with("more", more)
        }
        Action::Delete => {
            mail.delete(DeleteRequest { uid, mail_id: fields.text("mailId")? }).await?;
            reply()
        }
        Action::Send => {
            let request = SendAsPlayerRequest {
                op_key: op_key(fields)?,
                uid,
                to_uid: fields.text("toUid")?,
                title: fields.text_or_empty("title")?,
                body: fields.text_or_empty("body")?,
                attachments: fields
                    .objects("attachments")?
                    .into_iter()
                    .map(attachment)
                    .collect::<Result<_, _>>()?,
            };
            reply().with("mailId", settled!(mail.send_as_player(request)).mail_id)
        }
        Action::Count => {
            let CountResponse { total, unread, unclaimed } =
                mail.count(CountRequest { uid }).await?.into_inner();
            reply().with("total", total).with("unread", unread).with("unclaimed", unclaimed)
        }
        Action::Read => {
            let mail_id = if fields.switch("all")? { String::new() } else { fields.filled_text("mailId")? };
            mail.mark_read(MarkReadRequest { uid, mail_id }).await?;
            reply()
        }
    }))
}

fn attachment(fields: &Fields) -> Result<Stack, Refusal> {
    Ok(Stack { item_id: fields.filled_text("itemId")?, count: fields.int("count")?, currency: String::new() })
}

fn listed(mails: &[Mail]) -> Frame {
    Frame::new("mail:list")
        .with("mailIds", Value::list(mails.iter().map(|mail| mail.mail_id.as_str())))
        .with("titles", Value::list(mails.iter().map(|mail| mail.title.as_str())))
        .with("bodies", Value::list(mails.iter().map(|mail| mail.body.as_str())))
        .with("hasAttachments", Value::list(mails.iter().map(|mail| mail.has_attachments)))
}

/// The map line has no objects, so it carries them as MessagePack.
pub fn packed(attachments: &[Stack]) -> Value {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Attachment<'a> {
        item_id: &'a str,
        count: i64,
    }
    let attachments = attachments
        .iter()
        .map(|stack| Attachment { item_id: item_id(&stack.item_id, &stack.currency), count: stack.count });
    Value::Bytes(rmp_serde::to_vec_named(&Vec::from_iter(attachments)).expect("writing to a Vec cannot fail"))
}
