use std::collections::HashMap;

use futures_util::future::join_all;
use nythros_once::OpName;
use nythros_proto::{
    access::Role,
    quest::{quest_service_server::QuestService, *},
};
use nythros_serving::{Reply, reply, split};
use nythros_types::{ContentId, PlayerId, Refusal, Stack, now_ms};
use tonic::Request;

use crate::{error::QuestError, store::Quests};

const MAX_REPORTS: usize = 1_000;
const MAX_EVENTS: usize = 10_000;

type Report = (PlayerId, Vec<nythros_types::Progress>);

fn parse_report(uid: String, progress: Vec<Progress>) -> Result<Report, Refusal> {
    let report = (PlayerId::parse("uid", uid)?, nythros_types::Progress::parse_list(progress)?);
    if report.1.is_empty() { Err(Refusal::invalid("progress must not be empty")) } else { Ok(report) }
}

#[tonic::async_trait]
impl QuestService for Quests {
    async fn report(&self, request: Request<ReportRequest>) -> Reply<ReportResponse> {
        let (caller, request) = split(request)?;
        let (uid, progress) = parse_report(request.uid, request.progress)?;
        let op = OpName::parse(&caller.name, &request.op_key, self.retention)?
            .request("report", &(&uid, &progress))?;
        // The ledger's keys are random, so it cannot reuse one.
        if !caller.is_only(Role::Service) {
            self.bind(&op).await?;
        }
        reply(ReportResponse { completed_quest_ids: self.count(&op, &uid, &progress).await? })
    }

    async fn report_many(&self, request: Request<ReportManyRequest>) -> Reply<ReportManyResponse> {
        let (caller, ReportManyRequest { op_key, reports }) = split(request)?;
        let events: usize = reports.iter().map(|report| report.progress.len()).sum();
        if !(1..=MAX_REPORTS).contains(&reports.len()) || events > MAX_EVENTS {
            let limits =
                format!("reports must hold 1 to {MAX_REPORTS} entries, and {MAX_EVENTS} events in all");
            return Err(Refusal::invalid(limits).into());
        }
        let reports = reports.into_iter().map(|report| parse_report(report.uid, report.progress));
        let reports: Vec<Report> = reports.collect::<Result<_, _>>()?;
        let op = OpName::parse(&caller.name, &op_key, self.retention)?.request("report_many", &reports)?;
        self.bind(&op).await?;

        let mut turns = HashMap::<&PlayerId, Vec<usize>>::new();
        reports.iter().enumerate().for_each(|(index, (uid, _))| turns.entry(uid).or_default().push(index));
        let (op, reports) = (&op, &reports);
        let counted = join_all(turns.iter().map(|(uid, indexes)| async move {
            let mut completed = Vec::new();
            for &index in indexes {
                completed.push((index, self.count(&op.part(index), uid, &reports[index].1).await?));
            }
            Ok::<_, Refusal>(completed)
        }));
        let mut results = vec![ReportResponse::default(); reports.len()];
        for outcome in counted.await {
            for (index, completed) in outcome.map_err(Refusal::midway)? {
                results[index].completed_quest_ids = completed;
            }
        }
        reply(ReportManyResponse { results })
    }

    async fn list(&self, request: Request<ListRequest>) -> Reply<ListResponse> {
        let states = self.states(&PlayerId::parse("uid", request.into_inner().uid)?).await?;
        reply(ListResponse {
            quests: self.book.describe(self.book.content.quests.all().iter(), states, now_ms()),
        })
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
        let quests =
            self.book.describe(chain.quests.iter().filter_map(|id| content.quests.get(id)), states, now_ms());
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
