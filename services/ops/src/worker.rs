//! Claims a batch of a job's items, does them while it renews their lease, and commits what became of them.

use std::{
    sync::atomic::{AtomicU64, Ordering},
    time::Duration,
};

use futures_util::future::join_all;
use nythros_types::{JobId, Refusal, Stack, refusal::NOT_DONE};
use serde::{Deserialize, Serialize};

use crate::{
    Ops,
    error::OpsError,
    jobs::{Job, job_script},
    ms,
    plan::Plan,
};

const BATCH_ITEMS: u32 = 500;
/// Bounds the memory of exports.
const JOBS_AT_ONCE: usize = 4;
const RENEW_INTERVAL: Duration = Duration::from_millis(500);

job_script!(CLAIM, "claim.lua");
job_script!(RENEW, "renew.lua");
job_script!(COMMIT, "commit.lua");

/// As `claim.lua` lists it.
#[derive(Deserialize)]
pub struct Claimed {
    pub subject: String,
    /// An earlier try may have gone through.
    pub is_unknown: bool,
    /// For a take-back, the grant's mail.
    pub mail_id: String,
}

#[derive(Default, Serialize)]
pub struct Outcome {
    /// The item's new state. "pending" says that this try did nothing.
    pub state: &'static str,
    pub detail: String,
    pub missing: Vec<Stack>,
    /// An export's file, its bytes and its rows.
    pub file: Option<(String, u64, u64)>,
}

impl Outcome {
    pub fn new(state: &'static str, detail: impl ToString) -> Self {
        Self { state, detail: detail.to_string(), ..Self::default() }
    }
}

/// For a call under the item's op key.
impl From<Refusal> for Outcome {
    fn from(refusal: Refusal) -> Self {
        match &*refusal.reason {
            "op_key_void" => Self::new("skipped", "cancelled"),
            NOT_DONE => Self::new("pending", refusal),
            _ if refusal.is_verdict() => Self::new("failed", refusal),
            _ => Self::new("unknown", refusal),
        }
    }
}

impl Ops {
    pub async fn take_up_jobs(self) -> Result<bool, Refusal> {
        let active: Vec<String> =
            self.shard.query(redis::cmd("SMEMBERS").arg(self.shard.key("active"))).await?;
        let mut waiting =
            active.into_iter().filter_map(|id| JobId::parse("job_id", id).ok()).collect::<Vec<_>>();
        // Another start each time, so that jobs which only back off cannot keep the places.
        let turn = nythros_types::now_ms() as usize / 1_000 % waiting.len().max(1);
        waiting.rotate_left(turn);
        waiting.into_iter().for_each(|id| self.work_on(id));
        Ok(false)
    }

    /// Works on the job until nothing of it is due, if this copy has room.
    pub fn work_on(&self, id: JobId) {
        let mut working_on = self.working_on.lock();
        if working_on.len() == JOBS_AT_ONCE || !working_on.insert(id.clone()) {
            return;
        }
        let ops = self.clone();
        self.lifecycle.spawn(async move {
            let mut outcome = Ok(true);
            while outcome == Ok(true) {
                outcome = ops.work_once(&id).await;
            }
            if let Err(cause) = outcome {
                tracing::warn!(job = %id, %cause, "a batch was left to be claimed again");
            }
            ops.working_on.lock().remove(&id);
        });
    }

    /// Says whether anything was due.
    async fn work_once(&self, id: &JobId) -> Result<bool, Refusal> {
        let arguments = (BATCH_ITEMS, ms(self.timing.lease_seconds), self.key_life_ms());
        let Some((job, batch)) =
            self.on_job::<Option<(Job, Vec<Claimed>)>>(&CLAIM, id.as_str(), &[], &arguments).await?
        else {
            return Ok(false);
        };
        if !batch.is_empty() {
            let rows = AtomicU64::new(0);
            tokio::select! {
                biased;
                done = self.work(&job, &batch, &rows) => done?,
                lost = self.keep_lease(&job, &batch, &rows) => return Err(lost),
            }
        }
        Ok(true)
    }

    async fn work(&self, job: &Job, batch: &[Claimed], rows: &AtomicU64) -> Result<(), Refusal> {
        if job.state == "planning" {
            return self.plan_items(job).await;
        }
        let plan = &Plan::stored(&job.plan)?;
        let outcomes = match plan {
            Plan::Grant(grant) => self.grant(job, grant, batch).await,
            Plan::TakeBack { .. } => {
                let results = join_all(batch.iter().map(|item| self.take_back(job, item))).await;
                results.into_iter().map(|result| result.unwrap_or_else(Outcome::from)).collect()
            }
            Plan::Erase { uid } => vec![self.erase(uid).await],
            Plan::ExportPlayer { .. } | Plan::ExportJournal { .. } => {
                vec![self.export(job, plan, rows).await]
            }
        };
        let outcomes: Vec<_> = batch.iter().map(|item| &item.subject).zip(outcomes).collect();
        self.on_job(&COMMIT, &job.id, &[], &(job.fence, outcomes, ms(self.timing.export_seconds))).await
    }

    /// Returns once the lease is lost.
    async fn keep_lease(&self, job: &Job, batch: &[Claimed], rows: &AtomicU64) -> Refusal {
        let subjects: Vec<&String> = batch.iter().map(|item| &item.subject).collect();
        loop {
            tokio::time::sleep(RENEW_INTERVAL).await;
            let arguments =
                (job.fence, &subjects, ms(self.timing.lease_seconds), rows.load(Ordering::Relaxed));
            match self.on_job::<()>(&RENEW, &job.id, &[], &arguments).await {
                Err(refusal) if refusal.is(OpsError::LeaseLost) => return refusal,
                _ => {}
            }
        }
    }
}
