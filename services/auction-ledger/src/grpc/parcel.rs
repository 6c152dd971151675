use std::collections::HashSet;

use nythros_once::OpName;
use nythros_proto::parcel::{parcel_service_server::ParcelService, *};
use nythros_serving::{Reply, reply, split};
use nythros_types::{ContentId, Letter, LetterError, MailId, PlayerId, Refusal, Stack};
use tonic::Request;

use crate::{Ledger, courier::ParcelMail};

const MAX_OFFERED_PARCELS: usize = 1_000;

#[tonic::async_trait]
impl ParcelService for Ledger {
    async fn mint(&self, request: Request<MintRequest>) -> Reply<MintResponse> {
        let (service, MintRequest { op_key, caller, shipment, expires_in_seconds }) = split(request)?;
        let is_reward = caller.is_empty();
        let name = OpName::parse(if is_reward { &service.name } else { &caller }, &op_key, self.retention)?;
        let mail_id =
            self.mint_parcel(name, parse_shipment(shipment)?, expires_in_seconds, is_reward).await?;
        reply(MintResponse { mail_id: mail_id.into() })
    }

    async fn pack(&self, request: Request<PackRequest>) -> Reply<PackResponse> {
        let PackRequest { op_key, caller, mut shipment, refusal } = request.into_inner();
        // Clients know money as an item with the currency's id.
        for stack in shipment.iter_mut().flat_map(|shipment| &mut shipment.contents) {
            if ContentId::parse("item_id", &stack.item_id).is_ok_and(|id| self.content.has_currency(&id)) {
                stack.currency = std::mem::take(&mut stack.item_id);
            }
        }
        let (name, mut mail) = (OpName::parse(&caller, &op_key, self.retention)?, parse_shipment(shipment)?);
        mail.letter.by_player = true;
        if !refusal.is_empty() && LetterError::decode(&refusal).is_none() {
            return Err(Refusal::invalid("refusal must be a reason for refusing a letter").into());
        }
        let refusal = Some(refusal).filter(|refusal| !refusal.is_empty());
        reply(PackResponse { mail_id: self.pack_parcel(name, mail, refusal).await?.into() })
    }

    async fn claim(&self, request: Request<ClaimRequest>) -> Reply<ClaimResponse> {
        let request = request.into_inner();
        let name = OpName::parse(&request.caller, &request.op_key, self.retention)?;
        let (uid, id) = (PlayerId::parse("uid", request.uid)?, MailId::parse("mail_id", request.mail_id)?);
        reply(ClaimResponse { contents: Stack::to_protos(self.open_parcel(name, &uid, &id).await?) })
    }

    async fn claim_many(&self, request: Request<ClaimManyRequest>) -> Reply<ClaimManyResponse> {
        let ClaimManyRequest { op_key, caller, uid, mail_ids } = request.into_inner();
        let name = OpName::parse(&caller, &op_key, self.retention)?;
        if mail_ids.len() > MAX_OFFERED_PARCELS
            || HashSet::<&String>::from_iter(&mail_ids).len() < mail_ids.len()
        {
            return Err(Refusal::invalid(format!(
                "mail_ids may hold up to {MAX_OFFERED_PARCELS} different ids"
            ))
            .into());
        }
        let ids: Result<Vec<_>, _> =
            mail_ids.into_iter().map(|id| MailId::parse("each of mail_ids", id)).collect();
        reply(self.open_parcels(name, &PlayerId::parse("uid", uid)?, &ids?).await?)
    }
}

fn parse_shipment(shipment: Option<Shipment>) -> Result<ParcelMail, Refusal> {
    let Shipment { to_uid, from_uid, title, body, contents } = shipment.unwrap_or_default();
    let (to, letter) = (PlayerId::parse("to_uid", to_uid)?, Letter::parse(&from_uid, title, body)?);
    let attachments = Stack::parse_list("contents", contents)?;
    if attachments.is_empty() {
        return Err(Refusal::invalid("contents must not be empty"));
    }
    Ok(ParcelMail { id: MailId::random(), to, letter, attachments, sent: 0, expires: None })
}
