//! The benchmark. docs/performance.md gives its method.
//!
//! - `run` times a workload, `usage` reads the server's CPU and memory, and `report` prints the rows.
//! - `ours`, `nakama` and `nats` reach each system.
//! - `chat`, `calls`, `sockets` and `crowd` are the headline workloads, and `overload` the one that is meant to be refused.
//! - `scenes` lists every other request, and `stage` plays them.

mod calls;
mod chat;
mod conversation;
mod crowd;
mod nakama;
mod nats;
mod options;
mod ours;
mod overload;
mod report;
mod run;
mod scenes;
mod sockets;
mod stage;
mod usage;

use clap::Parser;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use options::Options;
use run::Bench;

fn main() -> anyhow::Result<()> {
    let bench = Bench::new(Options::parse());
    bench.options.check()?;
    let (_, open_files) = getrlimit(Resource::RLIMIT_NOFILE)?;
    setrlimit(Resource::RLIMIT_NOFILE, open_files, open_files)?;

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    tokio::task::LocalSet::new().block_on(&runtime, async {
        // First, while a peer's heap has no slack from other workloads to hide the sockets in.
        sockets::idle(&bench).await;
        chat::all(&bench).await;
        calls::all(&bench).await;
        crowd::moving(&bench).await;
        sockets::reconnecting(&bench).await;
        overload::run(&bench).await;
        for scene in scenes::all(&bench.options) {
            stage::play(&bench, &scene).await;
        }
    });
    report::publish(&bench.rows.borrow(), &bench.options)
}
