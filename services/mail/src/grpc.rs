use nythros_proto::mail::{mail_service_server::MailService, *};
use nythros_serving::{Reply, reply, split};
use nythros_types::{Letter, MailId, PlayerId, Refusal, Stack, page_size};
use tonic::Request;

use crate::{post_office::PostOffice, store};

const MAX_PAGE_MAILS: u32 = 1_000;

#[tonic::async_trait]
impl MailService for PostOffice {
    async fn send(&self, request: Request<SendRequest>) -> Reply<SendResponse> {
        let (caller, request) = split(request)?;
        let to = PlayerId::parse("to_uid", request.to_uid)?;
        let letter = Letter::parse(&request.from_uid, request.title, request.body)?;
        let attachments = Stack::parse_list("attachments", request.attachments)?;
        reply(SendResponse {
            mail_id: self.post(&caller.name, request.op_key, to, letter, attachments).await?,
        })
    }

    async fn list(&self, request: Request<ListRequest>) -> Reply<ListResponse> {
        let ListRequest { uid, cursor, limit } = request.into_inner();
        let after = if cursor.is_empty() { Ok(0) } else { cursor.parse() };
        let after =
            after.map_err(|_| Refusal::invalid("cursor must be the next_cursor of an earlier page"))?;
        let mailbox = self.mailboxes.of(&PlayerId::parse("uid", uid)?);
        let (mails, next_cursor) =
            mailbox.page(after, page_size(limit, MAX_PAGE_MAILS, MAX_PAGE_MAILS)?).await?;
        reply(ListResponse { mails: mails.into_iter().map(describe).collect(), next_cursor })
    }

    async fn claim(&self, request: Request<ClaimRequest>) -> Reply<ClaimResponse> {
        let (caller, request) = split(request)?;
        let (uid, id) = parse_mail(request.uid, request.mail_id)?;
        reply(ClaimResponse {
            attachments: self.pay_out(&caller.acting_for(&uid), request.op_key, &uid, &id).await?,
        })
    }

    async fn delete(&self, request: Request<DeleteRequest>) -> Reply<DeleteResponse> {
        let DeleteRequest { uid, mail_id } = request.into_inner();
        let (uid, id) = parse_mail(uid, mail_id)?;
        self.mailboxes.of(&uid).delete(&id).await?;
        reply(DeleteResponse {})
    }

    async fn deliver(&self, request: Request<DeliverRequest>) -> Reply<DeliverResponse> {
        let DeliverRequest { to_uid, mail } = request.into_inner();
        let mail = mail.unwrap_or_default();
        let (to, id) = parse_mail(to_uid, mail.mail_id)?;
        let letter = Letter::parse(&mail.from_uid, mail.title, mail.body)?;
        let attachments = Stack::parse_list("attachments", mail.attachments)?;
        self.receive(&to, &store::Mail { id, letter, attachments, sent: mail.sent_at_ms, claimed: false })
            .await?;
        reply(DeliverResponse {})
    }

    async fn mark_claimed(&self, request: Request<MarkClaimedRequest>) -> Reply<MarkClaimedResponse> {
        let MarkClaimedRequest { uid, mail_id } = request.into_inner();
        let (uid, id) = parse_mail(uid, mail_id)?;
        self.mailboxes.of(&uid).mark_claimed(&id).await?;
        reply(MarkClaimedResponse {})
    }
}

fn parse_mail(uid: String, mail_id: String) -> Result<(PlayerId, MailId), Refusal> {
    Ok((PlayerId::parse("uid", uid)?, MailId::parse("mail_id", mail_id)?))
}

fn describe(mail: store::Mail) -> Mail {
    Mail {
        mail_id: mail.id.into(),
        from_uid: mail.letter.from.into(),
        title: mail.letter.title,
        body: mail.letter.body,
        has_attachments: !mail.claimed && !mail.attachments.is_empty(),
        attachments: Stack::to_protos(mail.attachments),
        claimed: mail.claimed,
        sent_at_ms: mail.sent,
    }
}
