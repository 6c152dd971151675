//! `nythros jobs`, and what the commands that submit one share.

mod plans;
mod report;

use std::{
    io::Write,
    path::{Path, PathBuf},
    time::Duration,
};

use anstream::println;
use anyhow::{Context, ensure};
use nythros_proto::ops::{job_service_client::JobServiceClient, *};
use nythros_serving::{Upstream, settle};
use nythros_types::{Refusal, random_hex};
pub use plans::{Erase, Export, Grant};
use tonic::Code;

use crate::remote::Remote;

const POLL_INTERVAL: Duration = Duration::from_millis(200);
/// How long a watch outlasts a service that does not answer.
const MAX_MISSED_POLLS: u32 = 50;
/// The uids of the largest list.
const MAX_REPLY_BYTES: usize = 64 << 20;

#[derive(clap::Args)]
pub struct Options {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    remote: Remote,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show a job, and follow it while it runs
    Show {
        /// The job's id
        job: String,
    },
    /// Approve another operator's job, and follow it
    Approve {
        /// The job's id
        job: String,
        /// The job's fingerprint, or at least its first 12 digits
        fingerprint: String,
    },
    /// Stop what has not started, and keep what has happened
    Cancel {
        /// The job's id
        job: String,
    },
    /// Submit a job that takes a grant back
    TakeBack {
        /// The id of the grant's job
        job: String,
        #[command(flatten)]
        key: Key,
    },
    /// List a job's items of one state
    Items {
        /// The job's id
        job: String,
        /// The state of the items to list
        #[arg(value_parser = ["pending", "succeeded", "skipped", "failed", "unknown"])]
        state: String,
    },
    /// Settle an item that is stuck: send it again, or record what the journal shows
    Resolve {
        /// The job's id
        job: String,
        /// The item's player
        uid: String,
        /// `retry` sends it again under the same op key. The others record what became of it
        #[arg(value_parser = ["retry", "succeeded", "failed"])]
        resolution: String,
    },
    /// Save an export's ZIP
    Download {
        /// The job's id
        job: String,
        /// Where to save it [default: <job>.zip]
        #[arg(long, short)]
        output: Option<PathBuf>,
    },
    /// Submit a plan that is written as JSON
    Submit {
        /// The plan, in the format that docs/support.md gives
        file: PathBuf,
        #[command(flatten)]
        key: Key,
    },
}

#[derive(clap::Args)]
pub struct Key {
    /// Names the job, such as by a ticket, so that running the command again finds it [default: a random key]
    #[arg(long)]
    op_key: Option<String>,
}

pub async fn run(Options { action, remote }: Options) -> anyhow::Result<()> {
    let mut desk = Desk::new(remote)?;
    let explain = |status| desk.remote.explain(status);
    match action {
        None => {
            report::list(
                &desk.jobs.list_jobs(ListJobsRequest::default()).await.map_err(explain)?.into_inner().jobs,
            );
            Ok(())
        }
        Some(Action::Show { job }) => desk.follow(&job).await.map(drop),
        Some(Action::Approve { job, fingerprint }) => {
            desk.jobs.approve(ApproveRequest { job_id: job.clone(), fingerprint }).await.map_err(explain)?;
            desk.follow(&job).await.and_then(report::verdict)
        }
        Some(Action::Cancel { job }) => {
            desk.jobs.cancel(CancelRequest { job_id: job.clone() }).await.map_err(explain)?;
            desk.follow(&job).await.map(drop)
        }
        Some(Action::TakeBack { job, key }) => {
            desk.submit(key, serde_json::json!({"take_back": {"job": job}})).await.map(drop)
        }
        Some(Action::Items { job, state }) => {
            let mut request = ListItemsRequest { job_id: job, state, cursor: String::new(), limit: 1_000 };
            loop {
                let page = desk.jobs.list_items(request.clone()).await.map_err(explain)?.into_inner();
                request.cursor = page.next_cursor;
                // A reader such as `head` may have had enough.
                if report::items(&page.items).is_err() || request.cursor.is_empty() {
                    return Ok(());
                }
            }
        }
        Some(Action::Resolve { job, uid, resolution }) => {
            desk.jobs
                .resolve_item(ResolveItemRequest { job_id: job.clone(), subject: uid, resolution })
                .await
                .map_err(explain)?;
            desk.follow(&job).await.map(drop)
        }
        Some(Action::Download { job, output }) => {
            desk.download(&desk.read(&job).await.map_err(explain)?, output).await
        }
        Some(Action::Submit { file, key }) => {
            let plan =
                std::fs::read_to_string(&file).with_context(|| format!("cannot read {}", file.display()))?;
            desk.submit_json(key, plan.trim_start_matches('\u{feff}').to_owned()).await.map(drop)
        }
    }
}

/// An operator's line to the job engine.
pub struct Desk {
    jobs: JobServiceClient<Upstream>,
    remote: Remote,
}

impl Desk {
    fn new(remote: Remote) -> anyhow::Result<Self> {
        Ok(Self {
            jobs: JobServiceClient::new(remote.connect("ops")?).max_decoding_message_size(MAX_REPLY_BYTES),
            remote,
        })
    }

    async fn submit(&self, key: Key, mut plan: serde_json::Value) -> anyhow::Result<Job> {
        plan["format"] = 1.into();
        self.submit_json(key, plan.to_string()).await
    }

    async fn submit_json(&self, key: Key, plan_json: String) -> anyhow::Result<Job> {
        let request = SubmitRequest { op_key: key.op_key.unwrap_or_else(random_hex::<16>), plan_json };
        let submitted = settle(|| async { self.jobs.clone().submit(request.clone()).await }).await;
        self.follow(
            &submitted.map_err(|refusal| self.remote.explain(refusal.into()))?.job.unwrap_or_default().job_id,
        )
        .await
    }

    async fn read(&self, id: &str) -> Result<Job, tonic::Status> {
        Ok(self
            .jobs
            .clone()
            .get_job(GetJobRequest { job_id: id.to_owned() })
            .await?
            .into_inner()
            .job
            .unwrap_or_default())
    }

    /// Shows progress until the job ends or waits for a person, and then the job.
    async fn follow(&self, id: &str) -> anyhow::Result<Job> {
        let (bar, mut missed) = (report::bar(), None);
        loop {
            match self.read(id).await {
                Ok(job) if matches!(&*job.state, "planning" | "running" | "cancelling") => {
                    report::progress(&bar, &job);
                    missed = Some(0);
                }
                Ok(job) => {
                    bar.finish_and_clear();
                    report::job(&job);
                    return Ok(job);
                }
                Err(status) => match (Refusal::from(status.clone()).code, missed) {
                    (Code::Unavailable, Some(count @ ..MAX_MISSED_POLLS)) => missed = Some(count + 1),
                    _ => return Err(self.remote.explain(status)),
                },
            }
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    }

    /// The file gets its name only once it is whole.
    async fn download(&self, job: &Job, output: Option<PathBuf>) -> anyhow::Result<()> {
        let (output, explain) = (output.unwrap_or_else(|| format!("{}.zip", job.job_id).into()), |status| {
            self.remote.explain(status)
        });
        let mut chunks = self
            .jobs
            .clone()
            .download(DownloadRequest { job_id: job.job_id.clone() })
            .await
            .map_err(explain)?
            .into_inner();
        let cannot_write = || format!("cannot write {}", output.display());
        let folder = output.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        let (mut file, bar) =
            (tempfile::NamedTempFile::new_in(folder).with_context(cannot_write)?, report::bar());
        bar.set_length(job.file_bytes);
        bar.set_message("bytes");
        while let Some(DownloadResponse { chunk }) = chunks.message().await.map_err(explain)? {
            file.write_all(&chunk).with_context(cannot_write)?;
            bar.inc(chunk.len() as u64);
        }
        ensure!(
            bar.position() == job.file_bytes,
            "the download broke off; run `nythros jobs download {}`",
            job.job_id
        );
        bar.finish_and_clear();
        file.persist(&output).with_context(cannot_write)?;
        println!("saved {} ({} bytes)", output.display(), job.file_bytes);
        Ok(())
    }
}
