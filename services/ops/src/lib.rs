//! Support's tools. It reaches the other services only through their APIs.
//!
//! - `plan` is what a job is to do, and `list` reads a file of players for one. `jobs` stores them, and `events`
//!   what happens.
//! - `worker` claims items under a lease. `planning` makes them, and `grants`, `erasure` and `export` do them.
//! - `files` is the folder or bucket. `downloads` reads exports from it, and `janitor` deletes what has had its time.
//! - `archive` copies the journal there, and `journal` reads both.
//! - `console` serves the web console.

mod archive;
mod console;
mod downloads;
mod erasure;
mod error;
mod events;
mod export;
mod files;
mod grants;
mod grpc;
mod janitor;
mod jobs;
mod journal;
mod list;
mod plan;
mod planning;
mod services;
mod worker;

use std::{collections::HashSet, net::SocketAddr, sync::Arc};

use nythros_once::Retention;
use nythros_proto::ops::{job_service_server::JobServiceServer, record_service_server::RecordServiceServer};
use nythros_serving::{Host, Starting, process::Lifecycle};
use nythros_storage::{Acknowledge, RedisConfig, Shard, Store};
use nythros_types::JobId;
use parking_lot::Mutex;

use crate::{files::Files, services::Services};

const FORMAT_VERSION: u32 = 1;
/// Of a plan or a list.
const MAX_INPUT_BYTES: usize = 32 << 20;

#[derive(Debug, clap::Args)]
pub struct Config {
    /// The address to serve the console on, over HTTP
    #[arg(long, env = "NYTHROS_CONSOLE_LISTEN", default_value = "127.0.0.1:18280")]
    console_listen: SocketAddr,
    /// Where exports and the journal's archive go: a folder, or s3://bucket/prefix with the AWS_* variables
    #[arg(long, env = "NYTHROS_FILES", default_value = "nythros-files")]
    files: String,
    #[command(flatten)]
    timing: Timing,
    #[command(flatten)]
    services: services::Addresses,
    #[command(flatten)]
    redis: RedisConfig,
    #[command(flatten)]
    retention: Retention,
}

#[derive(Clone, Copy, Debug, clap::Args)]
struct Timing {
    /// Seconds for which an approval holds
    #[arg(long, env = "NYTHROS_APPROVAL_SECONDS", default_value_t = 3_600, value_parser = clap::value_parser!(u32).range(1..))]
    approval_seconds: u32,
    /// Seconds after which a silent worker's items go to another
    #[arg(long, env = "NYTHROS_LEASE_SECONDS", default_value_t = 10, value_parser = clap::value_parser!(u32).range(2..))]
    lease_seconds: u32,
    /// Seconds for which an export's file is kept
    #[arg(long, env = "NYTHROS_EXPORT_SECONDS", default_value_t = 7 * 86_400, value_parser = clap::value_parser!(u32).range(1..))]
    export_seconds: u32,
    /// Seconds after which a journal entry is archived
    #[arg(long, env = "NYTHROS_ARCHIVE_SECONDS", default_value_t = 60)]
    archive_seconds: u32,
    /// Seconds for which an archived entry stays in Redis, where players read their history
    #[arg(long, env = "NYTHROS_JOURNAL_SECONDS", default_value_t = 90 * 86_400)]
    journal_seconds: u32,
    /// The most archived entries that stay there
    #[arg(long, env = "NYTHROS_JOURNAL_ENTRIES", default_value_t = 2_000_000)]
    journal_entries: u64,
}

#[derive(Clone)]
struct Ops(Arc<Shared>);

struct Shared {
    shard: Shard,
    services: Services,
    files: Files,
    timing: Timing,
    retention: Retention,
    lifecycle: Lifecycle,
    /// The jobs that this copy is working on.
    working_on: Mutex<HashSet<JobId>>,
}

impl std::ops::Deref for Ops {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

impl Ops {
    fn job_service(&self) -> JobServiceServer<Self> {
        // With room for the rest of the request, so that a list just past its limit gets our own refusal.
        JobServiceServer::new(self.clone()).max_decoding_message_size(MAX_INPUT_BYTES + (1 << 20))
    }
}

fn ms(seconds: u32) -> i64 {
    1_000 * i64::from(seconds)
}

pub fn mount(config: Config, host: &mut Host) -> Starting<'_> {
    Box::pin(async move {
        let services = Services::connect(&config.services)?;
        let shard =
            Store::open(&config.redis, "ops", FORMAT_VERSION, Acknowledge::AfterReplicas).await?.shard("ops");
        let ops = Ops(Arc::new(Shared {
            files: Files::open(&config.files, &config.redis.realm, &shard).await?,
            shard,
            services,
            timing: config.timing,
            retention: config.retention,
            lifecycle: host.lifecycle.clone(),
            working_on: Mutex::default(),
        }));
        console::start(config.console_listen, ops.clone(), host.keys.clone())?;
        host.add(ops.job_service());
        host.add(RecordServiceServer::new(ops.clone()));
        let [for_jobs, for_metric, for_archive, for_janitor] = [ops.clone(), ops.clone(), ops.clone(), ops];
        host.lifecycle.keep_up("find jobs", move || for_jobs.clone().take_up_jobs());
        host.lifecycle.keep_up("count stuck jobs", move || for_metric.clone().report_stuck_jobs());
        host.lifecycle.keep_up("archive the journal", move || for_archive.clone().archive_some());
        host.lifecycle.keep_up("delete old files and jobs", move || for_janitor.clone().tidy());
        Ok(())
    })
}
