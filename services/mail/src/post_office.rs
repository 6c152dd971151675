//! Sending and claiming. With attachments, the ledger commits the change under the caller's own op key
//! and then calls back through its outbox, so a crash between the two strands nothing.

use std::time::Duration;

use nythros_once::{Op, OpName, Retention};
use nythros_proto::{
    delivery::{AnnounceMailRequest, push_service_client::PushServiceClient},
    goods,
    ledger::{ClaimParcelRequest, SendParcelRequest, parcel_service_client::ParcelServiceClient},
};
use nythros_serving::Upstream;
use nythros_types::{Letter, MailId, PlayerId, Refusal, Stack, now_ms};

use crate::store::{Mail, Mailboxes};

const ANNOUNCE_WAIT: Duration = Duration::from_millis(500);

pub struct PostOffice {
    pub mailboxes: Mailboxes,
    pub ledger: Upstream,
    pub social: Upstream,
    pub retention: Retention,
}

impl PostOffice {
    pub async fn post(
        &self,
        caller: &str,
        op_key: String,
        to: PlayerId,
        letter: Letter,
        attachments: Vec<Stack>,
    ) -> Result<String, Refusal> {
        let op =
            OpName::parse(caller, &op_key, self.retention)?.request("send", &(&to, &letter, &attachments))?;
        self.mailboxes.bind(&op).await?;
        if attachments.is_empty() {
            let mail = Mail { id: MailId::random(), letter, attachments, sent: now_ms(), claimed: false };
            return Ok(self.file(&op, &to, &mail).await?.into());
        }
        let request = SendParcelRequest {
            op_key,
            caller: caller.to_owned(),
            to_uid: to.into(),
            from_uid: letter.from.into(),
            title: letter.title,
            body: letter.body,
            contents: Stack::to_protos(attachments),
        };
        Ok(ParcelServiceClient::new(self.ledger.clone()).send_parcel(request).await?.into_inner().mail_id)
    }

    /// Stores the mail of a parcel. Its op record keeps a repeat from bringing a deleted mail back.
    pub async fn receive(&self, to: &PlayerId, mail: &Mail) -> Result<(), Refusal> {
        let op = OpName::parse("parcel:", mail.id.as_str(), self.retention)?.request("deliver", to)?;
        self.file(&op, to, mail).await.map(drop)
    }

    pub async fn pay_out(
        &self,
        caller: &str,
        op_key: String,
        uid: &PlayerId,
        id: &MailId,
    ) -> Result<Vec<goods::Stack>, Refusal> {
        let op = OpName::parse(caller, &op_key, self.retention)?.request("claim", &(uid, id))?;
        self.mailboxes.bind(&op).await?;
        let mailbox = self.mailboxes.of(uid);
        // The ledger is asked even about a mail that is claimed or gone: this may be a repeat of the claim.
        if mailbox.get(id).await?.is_none_or(|mail| !mail.attachments.is_empty()) {
            let request = ClaimParcelRequest {
                op_key,
                caller: caller.to_owned(),
                uid: uid.to_string(),
                mail_id: id.to_string(),
            };
            match ParcelServiceClient::new(self.ledger.clone())
                .claim_parcel(request)
                .await
                .map_err(Refusal::from)
            {
                Err(refusal) if refusal.reason == "no_parcel" => {}
                outcome => return Ok(outcome?.into_inner().contents),
            }
        }
        mailbox.claim_without_parcel(&op, id).await.map(|()| Vec::new())
    }

    async fn file(&self, op: &Op, to: &PlayerId, mail: &Mail) -> Result<MailId, Refusal> {
        let id = self.mailboxes.of(to).add(op, mail).await?;
        if id == mail.id {
            let mut social = PushServiceClient::new(self.social.clone());
            let announcing =
                social.announce_mail(AnnounceMailRequest { uid: to.to_string(), mail_id: id.to_string() });
            if !matches!(tokio::time::timeout(ANNOUNCE_WAIT, announcing).await, Ok(Ok(_))) {
                tracing::debug!(%id, "a mail was stored but not announced");
            }
        }
        Ok(id)
    }
}
