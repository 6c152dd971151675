//! Mailing one player a grant, and taking it back. Every try of an item goes under the same op key.

use futures_util::future::join_all;
use nythros_proto::{
    ledger::{GetOperationRequest, OperationState, ReclaimRequest},
    mail::{SendRequest, mail_service_client::MailServiceClient},
};
use nythros_types::{MailId, Refusal, Stack};

use crate::{
    Ops,
    jobs::Job,
    plan::Grant,
    worker::{Claimed, Outcome},
};

impl Ops {
    /// Looks the players up again, since any may have been erased while the grant waited.
    pub async fn grant(&self, job: &Job, grant: &Grant, batch: &[Claimed]) -> Vec<Outcome> {
        let uids = batch.iter().map(|item| item.subject.clone()).collect();
        let Ok(known) = self.find_recipients(uids, grant.include_unknown).await else {
            return batch
                .iter()
                .map(|_| Outcome::new("pending", "the player could not be looked up"))
                .collect();
        };
        let pay = async |(item, is_known): (&Claimed, bool)| match is_known || item.is_unknown {
            true => self.pay(job, grant, item, is_known).await.unwrap_or_else(Outcome::from),
            false => Outcome::new("skipped", "unknown player"),
        };
        join_all(batch.iter().zip(known).map(pay).collect::<Vec<_>>()).await
    }

    async fn pay(
        &self,
        job: &Job,
        grant: &Grant,
        item: &Claimed,
        is_known: bool,
    ) -> Result<Outcome, Refusal> {
        if job.cancelled_by.is_some() || !is_known {
            self.seal_if_unknown(job, item).await?;
        }
        let request = SendRequest {
            op_key: job.op_key(&item.subject),
            to_uid: item.subject.clone(),
            title: grant.title.clone(),
            body: grant.body.clone(),
            attachments: Stack::to_protos(job.stacks.clone()),
            ..SendRequest::default()
        };
        let sent = MailServiceClient::new(self.services.mail.clone()).send(request).await?;
        Ok(Outcome::new("succeeded", sent.into_inner().mail_id))
    }

    pub async fn take_back(&self, job: &Job, item: &Claimed) -> Result<Outcome, Refusal> {
        // Without its mail, an unclaimed gift would be taken from what else the player holds.
        if MailId::parse("mail_id", &item.mail_id).is_err() {
            let detail = "its grant was resolved by a person, so its mail is not known";
            return Ok(Outcome { missing: job.stacks.clone(), ..Outcome::new("failed", detail) });
        }
        if job.cancelled_by.is_some() {
            self.seal_if_unknown(job, item).await?;
        }
        let request = ReclaimRequest {
            op_key: job.op_key(&item.subject),
            uid: item.subject.clone(),
            mail_id: item.mail_id.clone(),
            stacks: Stack::to_protos(job.stacks.clone()),
            reason: "a gift was taken back".to_owned(),
        };
        let missing = Stack::parse_list(
            "missing",
            self.services.ledger().reclaim(request).await?.into_inner().missing,
        )?;
        if missing.is_empty() {
            return Ok(Outcome::new("succeeded", ""));
        }
        let words: Vec<_> =
            missing.iter().map(|Stack(asset, count)| format!("{} {}", count.get(), asset.id())).collect();
        Ok(Outcome { missing, ..Outcome::new("failed", format!("not recovered: {}", words.join(", "))) })
    }

    /// For an item that must not start any more. If its key was used, sending it again only fetches its outcome.
    async fn seal_if_unknown(&self, job: &Job, item: &Claimed) -> Result<(), Refusal> {
        if !item.is_unknown {
            return Ok(());
        }
        let request =
            GetOperationRequest { op_key: job.op_key(&item.subject), caller: String::new(), seal: true };
        match self.services.ledger().get_operation(request).await?.into_inner().state() {
            OperationState::Void => Err(nythros_once::OpError::Void.into()),
            _ => Ok(()),
        }
    }
}
