//! The `nythros` command.

mod audit;
mod check_content;
mod dev;
mod jobs;
mod journal;
mod outbox;
mod period;
mod remote;

use std::{path::PathBuf, process::ExitCode};

use clap::Parser;
use nythros_serving::process::{self, ProcessConfig};
use nythros_telemetry::logs::LogFormat;

/// The social and economy backend of an online game
#[derive(Parser)]
enum Command {
    /// Run Redis, every service and the four edges on this machine
    #[command(
        after_help = "The services and edges also read their own NYTHROS_* variables, which --help explains.",
        after_long_help = dev::help::variables()
    )]
    Dev(dev::Options),
    /// Recount every currency and item, and check that minted minus burned equals held
    Audit(remote::Remote),
    /// List the effects that wait in the outboxes of auction-ledger, quest and leaderboard, or resolve a parked one
    Outbox(outbox::Options),
    /// Mail items or money to everyone or to a list, once a second operator approves
    Grant(jobs::Grant),
    /// Save a player's data, or the journal, as a ZIP of JSON and CSV
    Export(jobs::Export),
    /// Remove a player from every service, once a second operator approves
    Erase(jobs::Erase),
    /// List the latest jobs, or show, approve, cancel or take back one
    Jobs(jobs::Options),
    /// Search the journal and its archive, newest first
    Journal(journal::Options),
    /// Check a content file, and name the line of each problem
    CheckContent {
        /// The content file, in TOML
        file: PathBuf,
    },
}

fn main() -> ExitCode {
    let command: Command = process::settings("nythros");
    let (log, threads) = match &command {
        Command::Dev(options) => (
            options.log.clone(),
            std::thread::available_parallelism().map_or(2, |cores| cores.get().clamp(2, 8) as u16),
        ),
        _ => ("warn".to_owned(), 1),
    };
    process::run(
        "nythros",
        &ProcessConfig { log, log_format: LogFormat::Text, threads, unready_seconds: 0, admin_listen: None },
        Box::pin(async {
            match command {
                Command::Dev(options) => dev::run(options).await,
                Command::Audit(remote) => audit::run(remote).await,
                Command::Outbox(options) => outbox::run(options).await,
                Command::Grant(grant) => grant.run().await,
                Command::Export(export) => export.run().await,
                Command::Erase(erase) => erase.run().await,
                Command::Jobs(options) => jobs::run(options).await,
                Command::Journal(options) => journal::run(options).await,
                Command::CheckContent { file } => check_content::run(&file),
            }
        }),
    )
}
