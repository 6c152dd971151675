use nythros_proto::{
    goods::Stack,
    mail::{ClaimRequest, DeleteRequest, ListRequest, Mail, mail_service_client::MailServiceClient},
};
use nythros_serving::settle;
use serde::Serialize;

use super::{Answer, economy, op_key};
use crate::{
    connection::Connection,
    frame::{Fields, Frame, Value},
};

/// The frame has no paging, so it holds the oldest mails up to about this size.
const MAX_LISTED_BYTES: usize = 2 << 20;

pub async fn list(connection: &Connection) -> Answer {
    let mut service = MailServiceClient::new(connection.edge.mail.clone());
    let (mut mails, mut cursor, mut bytes) = (Vec::<Mail>::new(), String::new(), 0);
    while bytes < MAX_LISTED_BYTES {
        let page =
            service.list(ListRequest { uid: connection.uid.clone(), cursor, limit: 0 }).await?.into_inner();
        bytes += page
            .mails
            .iter()
            .map(|mail| mail.mail_id.len() + mail.title.len() + mail.body.len())
            .sum::<usize>();
        mails.extend(page.mails);
        cursor = page.next_cursor;
        if cursor.is_empty() {
            break;
        }
    }
    let reply = Frame::new("mail:list")
        .with("mailIds", Value::list(mails.iter().map(|mail| mail.mail_id.as_str())))
        .with("titles", Value::list(mails.iter().map(|mail| mail.title.as_str())))
        .with("bodies", Value::list(mails.iter().map(|mail| mail.body.as_str())))
        .with("hasAttachments", Value::list(mails.iter().map(|mail| mail.has_attachments)));
    Ok(Some(reply))
}

pub async fn claim(connection: &Connection, fields: &Fields) -> Answer {
    let request =
        ClaimRequest { op_key: op_key(), uid: connection.uid.clone(), mail_id: fields.text("mailId")? };
    let paid = settle(|| async {
        MailServiceClient::new(connection.edge.mail.clone()).claim(request.clone()).await
    })
    .await?;
    Ok(Some(claimed(request.mail_id, &paid.attachments)))
}

pub async fn delete(connection: &Connection, fields: &Fields) -> Answer {
    let request = DeleteRequest { uid: connection.uid.clone(), mail_id: fields.text("mailId")? };
    MailServiceClient::new(connection.edge.mail.clone()).delete(request).await?;
    Ok(Some(economy::ok("mail:delete")))
}

/// The protocol knows only items, so money goes by its currency's id.
pub fn item_id(stack: &Stack) -> &str {
    if stack.item_id.is_empty() { &stack.currency } else { &stack.item_id }
}

pub fn claimed(mail_id: String, attachments: &[Stack]) -> Frame {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Attachment<'a> {
        item_id: &'a str,
        count: i64,
    }
    let attachments: Vec<_> =
        attachments.iter().map(|stack| Attachment { item_id: item_id(stack), count: stack.count }).collect();
    let packed = rmp_serde::to_vec_named(&attachments).expect("writing to a Vec cannot fail");
    Frame::new("mail:claimed").with("mailId", mail_id).with("attachments", Value::Bytes(packed))
}

pub fn item_added(stack: &Stack) -> Frame {
    Frame::new("item:added").with("itemId", item_id(stack)).with("count", stack.count)
}
