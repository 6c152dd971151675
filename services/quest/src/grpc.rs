use nythros_once::OpName;
use nythros_proto::{
    access::Role,
    quest::{quest_service_server::QuestService, *},
};
use nythros_serving::{Reply, reply, split};
use nythros_types::{ContentId, PlayerId, Refusal, Stack};
use tonic::Request;

use crate::{error::QuestError, store::Quests};

#[tonic::async_trait]
impl QuestService for Quests {
    async fn report(&self, request: Request<ReportRequest>) -> Reply<ReportResponse> {
        let (caller, request) = split(request)?;
        let (uid, progress) =
            (PlayerId::parse("uid", request.uid)?, nythros_types::Progress::parse_list(request.progress)?);
        if progress.is_empty() {
            return Err(Refusal::invalid("progress must not be empty").into());
        }
        let op = OpName::parse(&caller.name, &request.op_key, self.retention)?
            .request("report", &(&uid, &progress))?;
        // The ledger's keys are random, so it cannot reuse one.
        if !caller.is_only(Role::Service) {
            self.bind(&op).await?;
        }
        reply(ReportResponse { completed_quest_ids: self.count(&op, &uid, &progress).await? })
    }

    async fn list(&self, request: Request<ListRequest>) -> Reply<ListResponse> {
        let states = self.states(&PlayerId::parse("uid", request.into_inner().uid)?).await?;
        reply(ListResponse { quests: self.book.describe(self.book.content.quests.all().iter(), &states) })
    }

    async fn claim(&self, request: Request<ClaimRequest>) -> Reply<ClaimResponse> {
        let (caller, request) = split(request)?;
        let (uid, id) =
            (PlayerId::parse("uid", request.uid)?, ContentId::parse("quest_id", request.quest_id)?);
        let op = OpName::parse(&caller.acting_for(&uid), &request.op_key, self.retention)?
            .request("claim", &(&uid, &id))?;
        self.bind(&op).await?;
        reply(ClaimResponse { rewards: Stack::to_protos(self.reward(&op, &uid, &id).await?) })
    }

    async fn get_chain(&self, request: Request<GetChainRequest>) -> Reply<GetChainResponse> {
        let GetChainRequest { uid, chain_id } = request.into_inner();
        let (uid, content) = (PlayerId::parse("uid", uid)?, &self.book.content);
        let chain =
            content.chains.get(ContentId::parse("chain_id", chain_id)?).ok_or(QuestError::ChainNotFound)?;
        let states = self.states(&uid).await?;
        let quests = self.book.describe(chain.quests.iter().filter_map(|id| content.quests.get(id)), &states);
        let next_quest_id = quests
            .iter()
            .find(|quest| !quest.completed)
            .map(|quest| quest.quest_id.clone())
            .unwrap_or_default();
        reply(GetChainResponse { quests, completed: next_quest_id.is_empty(), next_quest_id })
    }

    async fn reset(&self, request: Request<ResetRequest>) -> Reply<ResetResponse> {
        let ResetRequest { uid, quest_ids } = request.into_inner();
        let uid = PlayerId::parse("uid", uid)?;
        for id in &quest_ids {
            let id = ContentId::parse("each of quest_ids", id)?;
            self.book.content.quests.get(&id).ok_or_else(|| QuestError::QuestNotFound.about(id))?;
        }
        self.forget(&uid, &quest_ids).await?;
        reply(ResetResponse {})
    }

    async fn list_outboxes(&self, _: Request<ListOutboxesRequest>) -> Reply<ListOutboxesResponse> {
        reply(ListOutboxesResponse { outboxes: nythros_once::list_outboxes(&self.outboxes()).await? })
    }

    async fn resolve_parked(&self, request: Request<ResolveParkedRequest>) -> Reply<ResolveParkedResponse> {
        let request = request.into_inner();
        nythros_once::resolve_parked(&self.outboxes(), &request.outbox, &request.id, request.resolution())
            .await?;
        reply(ResolveParkedResponse {})
    }
}
