//! The `nythros` command.

mod audit;
mod check_content;
mod dev;
mod outbox;
mod remote;

use std::{path::PathBuf, process::ExitCode};

use clap::Parser;
use nythros_serving::process::{self, ProcessConfig};
use nythros_telemetry::logs::LogFormat;

/// The social and economy backend of an online game
#[derive(Parser)]
enum Command {
    /// Run Redis, every service and the four edges on this machine
    Dev(dev::Options),
    /// Recount every currency and item, and check that minted minus burned equals held
    Audit(remote::Remote),
    /// List the effects that wait in the outboxes of auction-ledger, quest and leaderboard, or resolve a parked one
    Outbox(outbox::Options),
    /// Check a content file, and name the line of each problem
    CheckContent { file: PathBuf },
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
                Command::CheckContent { file } => check_content::run(&file),
            }
        }),
    )
}
