use nythros_once::OpName;
use nythros_proto::ledger::{parcel_service_server::ParcelService, *};
use nythros_serving::{Reply, reply};
use nythros_types::{Letter, MailId, PlayerId, Refusal, Stack};
use tonic::Request;

use crate::Ledger;

#[tonic::async_trait]
impl ParcelService for Ledger {
    async fn send_parcel(&self, request: Request<SendParcelRequest>) -> Reply<SendParcelResponse> {
        let request = request.into_inner();
        let name = OpName::parse(&request.caller, &request.op_key, self.retention)?;
        let to = PlayerId::parse("to_uid", request.to_uid)?;
        let letter = Letter::parse(&request.from_uid, request.title, request.body)?;
        let contents = Stack::parse_list("contents", request.contents)?;
        if contents.is_empty() {
            return Err(Refusal::invalid("contents must not be empty").into());
        }
        reply(SendParcelResponse { mail_id: self.pack_parcel(name, to, letter, contents).await?.into() })
    }

    async fn claim_parcel(&self, request: Request<ClaimParcelRequest>) -> Reply<ClaimParcelResponse> {
        let request = request.into_inner();
        let name = OpName::parse(&request.caller, &request.op_key, self.retention)?;
        let (uid, id) = (PlayerId::parse("uid", request.uid)?, MailId::parse("mail_id", request.mail_id)?);
        reply(ClaimParcelResponse { contents: Stack::to_protos(self.open_parcel(name, &uid, &id).await?) })
    }
}
