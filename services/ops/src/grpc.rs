use futures_util::{StreamExt, future::join_all, stream::BoxStream};
use nythros_proto::{
    access::Role,
    ops::{job_service_server::JobService, record_service_server::RecordService, *},
};
use nythros_serving::{Reply, reply, split};
use nythros_storage::fault;
use nythros_types::{JobId, PlayerId, Refusal, page_size};
use tonic::{Request, Status};

use crate::{Ops, error::OpsError, jobs::STATES, journal::Filter, list, plan::Plan};

const MIN_FINGERPRINT_DIGITS: usize = 12;
const MAX_PAGE_JOBS: u32 = 200;
const MAX_PAGE_ROWS: u32 = 1_000;

pub fn job_id(text: String) -> Result<JobId, Refusal> {
    // A colon could name another of a job's keys.
    JobId::parse("job_id", text)
        .and_then(|id| if id.as_str().contains(':') { Err(OpsError::JobNotFound.into()) } else { Ok(id) })
}

fn cursor<T: std::str::FromStr>(text: &str) -> Result<Option<T>, Refusal> {
    (!text.is_empty()).then(|| text.parse()).transpose().map_err(|_| Refusal::bad_cursor())
}

/// For parsing up to 32 MiB, which would hold up every other call.
async fn off_thread<T: Send + 'static>(
    parse: impl FnOnce() -> Result<T, Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    tokio::task::spawn_blocking(parse).await.map_err(|error| fault("cannot parse", error))?
}

#[tonic::async_trait]
impl JobService for Ops {
    type DownloadStream = BoxStream<'static, Result<DownloadResponse, Status>>;

    async fn submit(&self, request: Request<SubmitRequest>) -> Reply<SubmitResponse> {
        let (caller, SubmitRequest { op_key, plan_json }) = split(request)?;
        let id =
            self.add_job(&caller.name, &op_key, off_thread(move || Plan::parse(&plan_json)).await?).await?;
        reply(SubmitResponse { job: Some(self.job(id.as_str()).await.map_err(Refusal::midway)?) })
    }

    async fn get_job(&self, request: Request<GetJobRequest>) -> Reply<GetJobResponse> {
        reply(GetJobResponse { job: Some(self.job(job_id(request.into_inner().job_id)?.as_str()).await?) })
    }

    async fn list_jobs(&self, request: Request<ListJobsRequest>) -> Reply<ListJobsResponse> {
        let request = request.into_inner();
        let (ids, next_cursor) =
            self.job_ids(cursor(&request.cursor)?, page_size(request.limit, 50, MAX_PAGE_JOBS)?).await?;
        let mut jobs = join_all(ids.iter().map(|id| self.job(id))).await;
        // One may have been dropped since it was listed.
        jobs.retain(|job| !matches!(job, Err(refusal) if refusal.is(OpsError::JobNotFound)));
        reply(ListJobsResponse { jobs: jobs.into_iter().collect::<Result<_, _>>()?, next_cursor })
    }

    async fn list_items(&self, request: Request<ListItemsRequest>) -> Reply<ListItemsResponse> {
        let request = request.into_inner();
        if !STATES.contains(&request.state.as_str()) {
            return Err(Refusal::invalid(format!("state must be one of {}", STATES.join(", "))).into());
        }
        reply(
            self.items(
                &job_id(request.job_id)?,
                &request.state,
                &request.cursor,
                page_size(request.limit, 100, MAX_PAGE_ROWS)?,
            )
            .await?,
        )
    }

    async fn list_events(&self, request: Request<ListEventsRequest>) -> Reply<ListEventsResponse> {
        let request = request.into_inner();
        let job = self.job(job_id(request.job_id)?.as_str()).await?;
        let key = self.shard.key_of("events", job.job_id);
        let (events, next_cursor) = self.events(key, cursor(&request.cursor)?, request.limit).await?;
        reply(ListEventsResponse { events, next_cursor })
    }

    async fn approve(&self, request: Request<ApproveRequest>) -> Reply<ApproveResponse> {
        let (caller, request) = split(request)?;
        if request.fingerprint.len() < MIN_FINGERPRINT_DIGITS {
            return Err(Refusal::invalid(format!(
                "fingerprint must have at least {MIN_FINGERPRINT_DIGITS} digits"
            ))
            .into());
        }
        let id = job_id(request.job_id)?;
        self.approve_job(&id, &caller.name, &request.fingerprint.to_lowercase()).await?;
        reply(ApproveResponse { job: Some(self.job(id.as_str()).await.map_err(Refusal::midway)?) })
    }

    async fn cancel(&self, request: Request<CancelRequest>) -> Reply<CancelResponse> {
        let (caller, request) = split(request)?;
        let id = job_id(request.job_id)?;
        self.cancel_job(&id, &caller.name, caller.has(Role::Administrator)).await?;
        reply(CancelResponse { job: Some(self.job(id.as_str()).await.map_err(Refusal::midway)?) })
    }

    async fn resolve_item(&self, request: Request<ResolveItemRequest>) -> Reply<ResolveItemResponse> {
        let (caller, request) = split(request)?;
        if !["retry", "succeeded", "failed"].contains(&request.resolution.as_str()) {
            return Err(Refusal::invalid("resolution must be retry, succeeded or failed").into());
        }
        self.resolve(&job_id(request.job_id)?, &caller.name, &request.subject, &request.resolution).await?;
        reply(ResolveItemResponse {})
    }

    async fn download(&self, request: Request<DownloadRequest>) -> Reply<Self::DownloadStream> {
        let (caller, request) = split(request)?;
        let chunks = self.open_download(job_id(request.job_id)?, &caller.name).await?;
        reply(chunks.map(|chunk| Ok(DownloadResponse { chunk: chunk?.into() })).boxed())
    }

    async fn read_list(&self, request: Request<ReadListRequest>) -> Reply<ReadListResponse> {
        let ReadListRequest { file, column } = request.into_inner();
        reply(ReadListResponse { uids: off_thread(move || list::read(&file, &column)).await? })
    }
}

#[tonic::async_trait]
impl RecordService for Ops {
    async fn search_journal(&self, request: Request<SearchJournalRequest>) -> Reply<SearchJournalResponse> {
        let SearchJournalRequest {
            uid,
            asset_id,
            caller,
            holder,
            op_key,
            from_ms,
            to_ms,
            cursor: from,
            limit,
        } = request.into_inner();
        if from_ms < 0 || (to_ms != 0 && to_ms <= from_ms) {
            return Err(Refusal::invalid("the period must end after it starts").into());
        }
        if !uid.is_empty() {
            PlayerId::parse("uid", uid.as_str())?;
        }
        let filter = Filter { uid, asset_id, caller, holder, op_key, from_ms, to_ms };
        reply(self.search(&filter, cursor(&from)?, page_size(limit, 50, MAX_PAGE_ROWS)? as usize).await?)
    }

    async fn get_archive(&self, _: Request<GetArchiveRequest>) -> Reply<GetArchiveResponse> {
        reply(self.archive_status().await?)
    }

    async fn list_actions(&self, request: Request<ListActionsRequest>) -> Reply<ListActionsResponse> {
        let (request, key) = (request.into_inner(), self.shard.key("actions"));
        let (actions, next_cursor) = self.events(key, cursor(&request.cursor)?, request.limit).await?;
        reply(ListActionsResponse { actions, next_cursor })
    }
}
