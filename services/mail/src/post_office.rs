//! Sending and claiming. With attachments, the ledger commits the change under the caller's own op key
//! and then calls back through its outbox, so a crash between the two strands nothing.

use std::time::Duration;

use nythros_once::{Op, OpName, Retention};
use nythros_proto::{
    delivery::{AnnounceMailRequest, push_service_client::PushServiceClient},
    goods,
    moderation::{ScreenMailRequest, ScreenMailResponse, moderation_service_client::ModerationServiceClient},
    parcel::{parcel_service_client::ParcelServiceClient, *},
};
use nythros_serving::Upstream;
use nythros_types::{Letter, LetterError, MailId, PlayerId, Refusal, Stack};
use serde::Serialize;

use crate::store::{Mail, Mailboxes};

const ANNOUNCE_WAIT: Duration = Duration::from_millis(500);
/// For mail without attachments. What the ledger sends always arrives.
const MAX_MAILS: u32 = 20_000;
/// Lower, so that players cannot crowd out the game's own mail.
const MAX_MAILS_FOR_PLAYERS: u32 = 10_000;
/// More than one claim takes, so that it gets past those that would overflow.
const MAX_OFFERED_PARCELS: usize = 300;

pub struct PostOffice {
    pub mailboxes: Mailboxes,
    pub ledger: Upstream,
    pub social: Upstream,
    pub retention: Retention,
}

/// An op key as the ledger is given it.
pub struct Key {
    pub caller: String,
    pub op_key: String,
}

#[derive(Serialize)]
pub struct Draft {
    pub to: PlayerId,
    pub letter: Letter,
    pub attachments: Vec<Stack>,
}

impl From<Draft> for Shipment {
    fn from(Draft { to, letter: Letter { from, title, body, .. }, attachments }: Draft) -> Self {
        Self {
            to_uid: to.into(),
            from_uid: from.into(),
            title,
            body,
            contents: Stack::to_protos(attachments),
        }
    }
}

impl PostOffice {
    pub async fn post(&self, key: Key, draft: Draft, expires_in_seconds: u32) -> Result<String, Refusal> {
        let op = self.bind(&key, "send", &(&draft, expires_in_seconds)).await?;
        if draft.attachments.is_empty() {
            let mail = Mail::plain(draft.letter, expires_in_seconds);
            return self.file(&op, &draft.to, &mail, Some(MAX_MAILS), None).await;
        }
        let request = MintRequest {
            op_key: key.op_key,
            caller: key.caller,
            shipment: Some(draft.into()),
            expires_in_seconds,
        };
        Ok(self.parcels().mint(request).await?.into_inner().mail_id)
    }

    /// A refusal goes through the script that would have sent the mail, since this may repeat one that was sent.
    pub async fn post_for_player(&self, key: Key, mut draft: Draft) -> Result<String, Refusal> {
        let op = self.bind(&key, "send_as_player", &draft).await?;
        let refusal = match self.screen(&mut draft).await {
            Err(failure) if LetterError::decode(&failure.reason).is_none() => {
                return Err(if failure.is_verdict() { failure } else { Refusal::not_done(failure.message) });
            }
            outcome => outcome.err(),
        };
        let reason = refusal.as_ref().map(|refusal| &*refusal.reason);
        let outcome = if draft.attachments.is_empty() {
            self.file(&op, &draft.to, &Mail::plain(draft.letter, 0), None, reason).await
        } else {
            let (shipment, refusal) = (Some(draft.into()), reason.unwrap_or_default().to_owned());
            let request = PackRequest { op_key: key.op_key, caller: key.caller, shipment, refusal };
            self.parcels().pack(request).await.map(|packed| packed.into_inner().mail_id).map_err(Into::into)
        };
        // Ours has the details, such as when a mute ends.
        outcome.map_err(|stored| refusal.filter(|ours| ours.reason == stored.reason).unwrap_or(stored))
    }

    /// Stores a mail from the ledger. Its op record keeps a repeat from bringing a deleted mail back.
    pub async fn receive(&self, to: &PlayerId, mail: &Mail) -> Result<(), Refusal> {
        let op = OpName::parse("parcel:", mail.id.as_str(), self.retention)?.request("deliver", to)?;
        self.file(&op, to, mail, None, None).await.map(drop)
    }

    pub async fn pay_out(&self, key: Key, uid: &PlayerId, id: &MailId) -> Result<Vec<goods::Stack>, Refusal> {
        let (op, mailbox) = (self.bind(&key, "claim", &(uid, id)).await?, self.mailboxes.of(uid));
        // The ledger is asked even about a mail that is claimed or gone: this may be a repeat of the claim.
        if mailbox.get(id).await?.is_none_or(|mail| !mail.attachments.is_empty()) {
            let request = ClaimRequest {
                op_key: key.op_key,
                caller: key.caller,
                uid: uid.to_string(),
                mail_id: id.to_string(),
            };
            match self.parcels().claim(request).await.map_err(Refusal::from) {
                Err(refusal) if refusal.reason == "no_parcel" => {}
                outcome => return Ok(outcome?.into_inner().contents),
            }
        }
        mailbox.claim_without_parcel(&op, id).await.map(|()| Vec::new())
    }

    pub async fn pay_out_all(&self, key: Key, uid: &PlayerId) -> Result<ClaimManyResponse, Refusal> {
        self.bind(&key, "claim_all", uid).await?;
        let mail_ids = self.mailboxes.of(uid).oldest_unclaimed(MAX_OFFERED_PARCELS).await?;
        let request =
            ClaimManyRequest { op_key: key.op_key, caller: key.caller, uid: uid.to_string(), mail_ids };
        Ok(self.parcels().claim_many(request).await?.into_inner())
    }

    fn parcels(&self) -> ParcelServiceClient<Upstream> {
        ParcelServiceClient::new(self.ledger.clone())
    }

    async fn bind(&self, key: &Key, kind: &str, request: &impl Serialize) -> Result<Op, Refusal> {
        let op = OpName::parse(&key.caller, &key.op_key, self.retention)?.request(kind, request)?;
        self.mailboxes.bind(&op).await.map(|()| op)
    }

    /// Filters the text, if the sender may write to the recipient at all.
    async fn screen(&self, Draft { to, letter, .. }: &mut Draft) -> Result<(), Refusal> {
        let request = ScreenMailRequest {
            uid: letter.from.to_string(),
            to_uid: to.to_string(),
            title: letter.title.clone(),
            body: letter.body.clone(),
        };
        let ScreenMailResponse { title, body } =
            ModerationServiceClient::new(self.social.clone()).screen_mail(request).await?.into_inner();
        (letter.title, letter.body) = (title, body);
        match self.mailboxes.of(to).count().await? {
            (MAX_MAILS_FOR_PLAYERS.., ..) => {
                Err(LetterError::MailboxFull.about(MAX_MAILS_FOR_PLAYERS.to_string()))
            }
            _ => Ok(()),
        }
    }

    async fn file(
        &self,
        op: &Op,
        to: &PlayerId,
        mail: &Mail,
        max_mails: Option<u32>,
        refusal: Option<&str>,
    ) -> Result<String, Refusal> {
        let id = self.mailboxes.of(to).add(op, mail, max_mails, refusal).await?;
        if id == mail.id {
            let mut social = PushServiceClient::new(self.social.clone());
            let announcing =
                social.announce_mail(AnnounceMailRequest { uid: to.to_string(), mail_id: id.to_string() });
            if !matches!(tokio::time::timeout(ANNOUNCE_WAIT, announcing).await, Ok(Ok(_))) {
                tracing::debug!(%id, "a mail was stored but not announced");
            }
        }
        Ok(id.into())
    }
}
