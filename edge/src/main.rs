use clap::Parser;
use nythros_serving::process::{self, ProcessConfig};

/// A WebSocket edge that speaks the Nythros client protocol
#[derive(Parser)]
struct Settings {
    #[command(flatten)]
    edge: nythros_edge::Config,
    #[command(flatten)]
    process: ProcessConfig,
}

fn main() -> std::process::ExitCode {
    let Settings { edge, process } = process::settings("nythros-edge");
    process::serve(&format!("nythros-edge-{}", edge.service.name()), &process, async |lifecycle| {
        nythros_edge::start(edge, lifecycle)
    })
}
