//! Stored jobs. The rules are in `lua/`.
//!
//! | Key | Holds |
//! |---|---|
//! | `job:<id>`, `plan:<id>` | a [`Job`]; until it is planned, its whole plan |
//! | `items:<id>`, `job:<id>:<state>`, `due:<id>` | its items, see `lua/job.lua` |
//! | `events:<id>`, `actions` | what happened to it; what operators did |
//! | `jobs`, `active`, `ended` | ids: by creation; those with work to do; by when their record goes, which is never while they need attention |
//! | `files`, `downloads:<id>` | each export's file, by when to look at it next; the holds on one |
//! | `exports-of:<uid>` | the jobs that export a player |

use std::{collections::HashSet, sync::LazyLock};

use nythros_once::OpName;
use nythros_proto::{
    ledger::{GetCatalogRequest, inventory_service_client::InventoryServiceClient},
    ops::{self as proto, Counts},
};
use nythros_storage::{Script, decode};
use nythros_telemetry::METRICS;
use nythros_types::{Asset, JobId, PlayerId, Refusal, Stack, now_ms, random_hex};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    Ops,
    error::OpsError,
    plan::{Attachment, Grant, Plan, Recipients},
};

pub const STATES: [&str; 5] = ["pending", "succeeded", "skipped", "failed", "unknown"];

/// Declares a script that starts with `lua/job.lua`.
macro_rules! job_script {
    ($name:ident, $file:literal) => {
        static $name: std::sync::LazyLock<nythros_storage::Script> = std::sync::LazyLock::new(|| {
            let body = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/lua/", $file));
            nythros_storage::Script::writing(&[$crate::jobs::JOB], body, $crate::error::OpsError::decode)
        });
    };
}
pub(crate) use job_script;

pub const JOB: &str = include_str!("../lua/job.lua");
job_script!(SUBMIT, "submit.lua");
job_script!(APPROVE, "approve.lua");
job_script!(CANCEL, "cancel.lua");
job_script!(RESOLVE, "resolve.lua");
static READ: LazyLock<Script> =
    LazyLock::new(|| Script::reading(&[JOB], include_str!("../lua/read.lua"), OpsError::decode));

/// Times are Unix milliseconds.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Job {
    pub id: String,
    kind: String,
    /// Without a grant's list.
    pub plan: String,
    summary: String,
    fingerprint: String,
    author: String,
    /// In its items' op keys, so that a later job of the same id shares none.
    nonce: String,
    needs_approval: bool,
    uses_keys: bool,
    uid: Option<PlayerId>,
    linked: Option<JobId>,
    pub stacks: Vec<Stack>,
    listed: u32,
    repeats: u32,

    pub state: String,
    /// The fencing number of the latest claim.
    pub fence: u64,
    pub created: i64,
    ended: Option<i64>,
    approver: String,
    approved_until: i64,
    pub cancelled_by: Option<String>,
    unknown_players: u32,
    missing: Vec<Stack>,
    rows: u64,
    file: Option<String>,
    file_bytes: u64,
    file_expires: i64,
}

impl Job {
    pub fn op_key(&self, subject: &str) -> String {
        format!("{}.{}.{subject}", self.id, self.nonce)
    }

    fn describe(self, [pending, succeeded, skipped, failed, unknown]: [u32; 5]) -> proto::Job {
        proto::Job {
            job_id: self.id,
            kind: self.kind,
            state: self.state,
            plan_json: self.plan,
            summary: self.summary,
            fingerprint: self.fingerprint,
            author: self.author,
            created_at_ms: self.created,
            ended_at_ms: self.ended.unwrap_or(0),
            approver: self.approver,
            approved_until_ms: self.approved_until,
            cancelled_by: self.cancelled_by.unwrap_or_default(),
            counts: Some(Counts { pending, succeeded, skipped, failed, unknown }),
            listed: self.listed,
            repeats: self.repeats,
            unknown_players: self.unknown_players,
            stacks: Stack::to_protos(self.stacks),
            linked_job_id: self.linked.map(Into::into).unwrap_or_default(),
            missing: Stack::to_protos(self.missing),
            rows: self.rows,
            file_bytes: if self.file.is_some() && self.file_expires > now_ms() { self.file_bytes } else { 0 },
            file_expires_at_ms: self.file_expires,
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Item {
    detail: String,
    tries: u32,
    stuck: bool,
}

impl Ops {
    /// Runs a script with the keys that `lua/job.lua` names, then those of `own`.
    pub async fn on_job<T: DeserializeOwned>(
        &self,
        script: &Script,
        id: &str,
        own: &[&str],
        arguments: &impl Serialize,
    ) -> Result<T, Refusal> {
        let of_job =
            ["job", "items", "due", "events", "downloads", "plan"].map(|name| self.shard.key_of(name, id));
        let of_all =
            ["active", "ended", "actions", "files"].iter().chain(own).map(|name| self.shard.key(name));
        let keys: Vec<String> = of_job.into_iter().chain(of_all).collect();
        self.shard.call(script, &Vec::from_iter(keys.iter().map(String::as_str)), arguments).await
    }

    pub async fn add_job(&self, author: &str, op_key: &str, mut plan: Plan) -> Result<JobId, Refusal> {
        OpName::parse(author, op_key, self.retention)?;
        let id = JobId::parse(
            "job_id",
            format!("job-{}", &Plan::fingerprint(&format!("{author}/{op_key}"))[..16]),
        )?;
        let (whole, mut refusal) = (plan.to_json(), None);
        let mut job = Job {
            id: id.to_string(),
            kind: plan.kind().to_owned(),
            summary: plan.summary(),
            fingerprint: Plan::fingerprint(&whole),
            author: author.to_owned(),
            nonce: random_hex::<4>(),
            needs_approval: !matches!(plan, Plan::ExportPlayer { .. } | Plan::ExportJournal { .. }),
            uses_keys: matches!(plan, Plan::Grant(_) | Plan::TakeBack { .. }),
            ..Job::default()
        };
        match &mut plan {
            Plan::Grant(Grant { to, attachments, .. }) => {
                match self.stacks_of(attachments).await? {
                    Ok(stacks) => job.stacks = stacks,
                    Err(unknown) => refusal = Some(format!("{} {unknown}", OpsError::UnknownItem.reason())),
                }
                if let Recipients::List(uids) = to {
                    job.listed = uids.len() as u32;
                    job.repeats =
                        job.listed - HashSet::<PlayerId>::from_iter(std::mem::take(uids)).len() as u32;
                }
            }
            Plan::TakeBack { job: grant } => job.linked = Some(grant.clone()),
            Plan::ExportPlayer { uid } | Plan::Erase { uid } => job.uid = Some(uid.clone()),
            Plan::ExportJournal { .. } => {}
        }
        job.plan = plan.to_json();
        let exports = format!("exports-of:{}", job.uid.as_ref().map_or("", PlayerId::as_str));
        self.on_job::<()>(&SUBMIT, id.as_str(), &["jobs", &exports], &(job, whole, refusal)).await?;
        self.work_on(id.clone());
        Ok(id)
    }

    /// The inner error is an id that the content lacks.
    async fn stacks_of(&self, attachments: &[Attachment]) -> Result<Result<Vec<Stack>, String>, Refusal> {
        let mut inventory = InventoryServiceClient::new(self.services.ledger.clone());
        let catalog = inventory.get_catalog(GetCatalogRequest {}).await?.into_inner();
        let stack = |Attachment { item, count }: &Attachment| match item.as_str() {
            id if catalog.currencies.iter().any(|known| known.id == id) => {
                Ok(Stack(Asset::Money(item.clone()), *count))
            }
            id if catalog.items.iter().any(|known| known.id == id) => {
                Ok(Stack(Asset::Item(item.clone()), *count))
            }
            id => Err(id.to_owned()),
        };
        Ok(attachments.iter().map(stack).collect())
    }

    pub async fn job(&self, id: &str) -> Result<proto::Job, Refusal> {
        let (job, counts): (Job, _) = self.on_job(&READ, id, &[], &()).await?;
        Ok(job.describe(counts))
    }

    pub async fn approve_job(&self, id: &JobId, operator: &str, fingerprint: &str) -> Result<(), Refusal> {
        let arguments = (operator, fingerprint, crate::ms(self.timing.approval_seconds));
        self.on_job(&APPROVE, id.as_str(), &[], &arguments).await.map(|()| self.work_on(id.clone()))
    }

    pub async fn cancel_job(
        &self,
        id: &JobId,
        operator: &str,
        is_administrator: bool,
    ) -> Result<(), Refusal> {
        self.on_job(&CANCEL, id.as_str(), &[], &(operator, is_administrator))
            .await
            .map(|()| self.work_on(id.clone()))
    }

    pub async fn resolve(
        &self,
        id: &JobId,
        operator: &str,
        subject: &str,
        resolution: &str,
    ) -> Result<(), Refusal> {
        self.on_job(&RESOLVE, id.as_str(), &[], &(operator, subject, resolution, self.key_life_ms())).await
    }

    pub async fn report_stuck_jobs(self) -> Result<bool, Refusal> {
        let mut count = redis::cmd("ZCOUNT");
        count.arg(self.shard.key("ended")).arg("+inf").arg("+inf");
        let stuck: i64 = self.shard.query(&count).await?;
        METRICS.jobs_needing_attention(stuck);
        Ok(false)
    }

    /// Short of the retention, since a call that is under way must still find its record.
    pub fn key_life_ms(&self) -> i64 {
        self.retention.duration().mul_f32(0.9).as_millis() as i64
    }

    /// Gives ids, newest first, and the next cursor.
    pub async fn job_ids(&self, before: Option<u64>, limit: u32) -> Result<(Vec<String>, String), Refusal> {
        let mut range = redis::cmd("ZRANGE");
        range
            .arg(self.shard.key("jobs"))
            .arg(before.map_or("+inf".to_owned(), |before| format!("({before}")))
            .arg(0);
        let page: Vec<(String, f64)> =
            self.shard.query(range.arg(&["BYSCORE", "REV", "WITHSCORES", "LIMIT", "0"]).arg(limit)).await?;
        let next_cursor =
            page.get(limit as usize - 1).map(|(_, created)| created.to_string()).unwrap_or_default();
        Ok((page.into_iter().map(|(id, _)| id).collect(), next_cursor))
    }

    pub async fn items(
        &self,
        id: &JobId,
        state: &str,
        after: &str,
        limit: u32,
    ) -> Result<proto::ListItemsResponse, Refusal> {
        let (job, _): (Job, [u32; 5]) = self.on_job(&READ, id.as_str(), &[], &()).await?;
        let mut range = redis::cmd("ZRANGE");
        range.arg(self.shard.key_of("job", format!("{id}:{state}"))).arg(format!("({after}")).arg("+");
        let subjects: Vec<String> = self.shard.query(range.arg(&["BYLEX", "LIMIT", "0"]).arg(limit)).await?;
        if subjects.is_empty() {
            return Ok(Default::default());
        }
        let next_cursor = subjects.get(limit as usize - 1).cloned().unwrap_or_default();
        let records: Vec<Vec<u8>> =
            self.shard.query(redis::cmd("HMGET").arg(self.shard.key_of("items", id)).arg(&subjects)).await?;
        let describe = |(subject, packed): (String, Vec<u8>)| {
            let Item { detail, tries, stuck } = decode(&packed)?;
            let op_key = if job.uses_keys { job.op_key(&subject) } else { String::new() };
            Ok::<_, Refusal>(proto::Item { subject, detail, tries, stuck, op_key })
        };
        let items = subjects.into_iter().zip(records).map(describe).collect::<Result<_, _>>()?;
        Ok(proto::ListItemsResponse { items, next_cursor })
    }
}
