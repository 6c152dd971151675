use nythros_proto::{
    mail::{mail_service_server::MailService, *},
    parcel::ClaimManyResponse,
};
use nythros_serving::{Caller, Reply, reply, split};
use nythros_types::{Letter, MailId, PlayerId, Refusal, Stack, check_length, page_size};
use tonic::Request;

use crate::{
    post_office::{Draft, Key, PostOffice},
    store,
};

const MAX_PAGE_MAILS: u32 = 1_000;

#[tonic::async_trait]
impl MailService for PostOffice {
    async fn send(&self, request: Request<SendRequest>) -> Reply<SendResponse> {
        let (caller, request) = split(request)?;
        let draft = Draft {
            to: PlayerId::parse("to_uid", request.to_uid)?,
            letter: Letter::parse(&request.from_uid, request.title, request.body)?,
            attachments: Stack::parse_list("attachments", request.attachments)?,
        };
        let key = Key { caller: caller.name.clone(), op_key: request.op_key };
        reply(SendResponse { mail_id: self.post(key, draft, request.expires_in_seconds).await? })
    }

    async fn send_as_player(&self, request: Request<SendAsPlayerRequest>) -> Reply<SendAsPlayerResponse> {
        let (caller, request) = split(request)?;
        let uid = PlayerId::parse("uid", request.uid)?;
        check_length("body", &request.body, Letter::MAX_PLAYER_BODY_CHARS)?;
        let draft = Draft {
            to: PlayerId::parse("to_uid", request.to_uid)?,
            letter: Letter { by_player: true, ..Letter::parse(uid.as_str(), request.title, request.body)? },
            attachments: Stack::parse_list("attachments", request.attachments)?,
        };
        reply(SendAsPlayerResponse {
            mail_id: self.post_for_player(key_for(&caller, &uid, request.op_key), draft).await?,
        })
    }

    async fn list(&self, request: Request<ListRequest>) -> Reply<ListResponse> {
        let ListRequest { uid, cursor, limit, newest_first } = request.into_inner();
        let after =
            (!cursor.is_empty()).then(|| cursor.parse()).transpose().map_err(|_| Refusal::bad_cursor())?;
        let (uid, limit) = (PlayerId::parse("uid", uid)?, page_size(limit, MAX_PAGE_MAILS, MAX_PAGE_MAILS)?);
        let (mails, next_cursor) = self.mailboxes.of(&uid).page(after, limit, newest_first).await?;
        reply(ListResponse { mails: mails.into_iter().map(describe).collect(), next_cursor })
    }

    async fn count(&self, request: Request<CountRequest>) -> Reply<CountResponse> {
        let uid = PlayerId::parse("uid", request.into_inner().uid)?;
        let (total, unread, unclaimed) = self.mailboxes.of(&uid).count().await?;
        reply(CountResponse { total, unread, unclaimed })
    }

    async fn mark_read(&self, request: Request<MarkReadRequest>) -> Reply<MarkReadResponse> {
        let MarkReadRequest { uid, mail_id } = request.into_inner();
        let id = (!mail_id.is_empty()).then(|| MailId::parse("mail_id", mail_id)).transpose()?;
        self.mailboxes.of(&PlayerId::parse("uid", uid)?).mark_read(id).await?;
        reply(MarkReadResponse {})
    }

    async fn claim(&self, request: Request<ClaimRequest>) -> Reply<ClaimResponse> {
        let (caller, request) = split(request)?;
        let (uid, id) = parse_mail(request.uid, request.mail_id)?;
        reply(ClaimResponse {
            attachments: self.pay_out(key_for(&caller, &uid, request.op_key), &uid, &id).await?,
        })
    }

    async fn claim_all(&self, request: Request<ClaimAllRequest>) -> Reply<ClaimAllResponse> {
        let (caller, request) = split(request)?;
        let uid = PlayerId::parse("uid", request.uid)?;
        let ClaimManyResponse { mail_ids, contents, more } =
            self.pay_out_all(key_for(&caller, &uid, request.op_key), &uid).await?;
        reply(ClaimAllResponse { mail_ids, attachments: contents, more })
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
        let mail = store::Mail {
            id,
            letter: Letter {
                by_player: mail.from_player,
                ..Letter::parse(&mail.from_uid, mail.title, mail.body)?
            },
            attachments: Stack::parse_list("attachments", mail.attachments)?,
            sent: mail.sent_at_ms,
            expires: Some(mail.expires_at_ms).filter(|expires| *expires != 0),
            claimed: false,
            unread: true,
        };
        self.receive(&to, &mail).await?;
        reply(DeliverResponse {})
    }

    async fn mark_claimed(&self, request: Request<MarkClaimedRequest>) -> Reply<MarkClaimedResponse> {
        let MarkClaimedRequest { uid, mail_id, withdrawn } = request.into_inner();
        let (uid, id) = parse_mail(uid, mail_id)?;
        let mailbox = self.mailboxes.of(&uid);
        if withdrawn { mailbox.discard(id.as_str()).await } else { mailbox.mark_claimed(&id).await }?;
        reply(MarkClaimedResponse {})
    }

    async fn erase(&self, request: Request<EraseRequest>) -> Reply<EraseResponse> {
        let may_have_more =
            self.mailboxes.erase_some(&PlayerId::parse("uid", request.into_inner().uid)?).await?;
        reply(EraseResponse { next_cursor: if may_have_more { "more" } else { "" }.to_owned() })
    }
}

fn key_for(caller: &Caller, uid: &PlayerId, op_key: String) -> Key {
    Key { caller: caller.acting_for(uid).into_owned(), op_key }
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
        read: !mail.unread,
        expires_at_ms: mail.expires.unwrap_or(0),
        from_player: mail.letter.by_player,
    }
}
