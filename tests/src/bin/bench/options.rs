use std::{path::PathBuf, time::Duration};

use anyhow::ensure;
use nythros_tests::SERVICES;
use tonic::codegen::http::uri::Authority;

/// Measures server CPU per operation. A lost or wrong reply or delivery fails the run
#[derive(clap::Parser)]
pub struct Options {
    /// Run only the workloads whose names hold one of these words, comma-separated
    #[arg(long, value_delimiter = ',')]
    pub only: Vec<String>,
    /// Seconds for each run
    #[arg(long, default_value = "3", value_parser = seconds)]
    pub seconds: Duration,
    /// Runs of each headline workload. The one with the median CPU is shown
    #[arg(long, default_value_t = 3, value_parser = at_least::<1>)]
    pub runs: usize,
    /// Seeds the choice of wallets, scores and amounts
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
    /// Also write the rows as JSON
    #[arg(long)]
    pub json: Option<PathBuf>,
    /// Also draw the ratios to Nakama as SVG
    #[arg(long)]
    pub chart: Option<PathBuf>,

    /// Players who chat, befriend or move
    #[arg(long, default_value_t = 1_000, value_parser = at_least::<64>, help_heading = "Sizes")]
    pub players: usize,
    /// Calls in flight
    #[arg(long, default_value_t = 64, value_parser = at_least::<1>, help_heading = "Sizes")]
    pub concurrency: usize,
    /// Sockets that idle or reconnect
    #[arg(long, default_value_t = 10_000, value_parser = at_least::<1>, help_heading = "Sizes")]
    pub sockets: usize,
    /// Wallets between which money is transferred
    #[arg(long, default_value_t = 10_000, value_parser = at_least::<2>, help_heading = "Sizes")]
    pub wallets: usize,
    /// Scores on the headline board. The other boards have a hundredth and ten times as many
    #[arg(long, default_value_t = 100_000, value_parser = at_least::<1_000>, help_heading = "Sizes")]
    pub scores: usize,
    /// Friends or guild members in the large rows, which have ten times as many mails
    #[arg(long, default_value_t = 1_000, value_parser = at_least::<11>, help_heading = "Sizes")]
    pub large: usize,

    /// Your services, instead of a realm of the benchmark's own: one host:port, or service=host:port for each
    #[arg(long, value_delimiter = ',', requires_all = ["chat_edge", "map_edge", "key"])]
    #[arg(value_parser = service_address, help_heading = "Your deployment")]
    pub grpc: Vec<String>,
    /// Its chat edges, as host:port
    #[arg(long, value_delimiter = ',', requires = "grpc", help_heading = "Your deployment")]
    pub chat_edge: Vec<String>,
    /// Its map edges, as host:port
    #[arg(long, value_delimiter = ',', requires = "grpc", help_heading = "Your deployment")]
    pub map_edge: Vec<String>,
    /// An operator's key
    #[arg(long, env = "NYTHROS_KEY", hide_env_values = true, help_heading = "Your deployment")]
    pub key: Option<String>,
    /// If it runs on this host: the processes whose CPU and memory count, with their descendants
    #[arg(long, value_delimiter = ',', requires = "grpc", help_heading = "Your deployment")]
    pub pids: Vec<i32>,

    /// A Nakama with for_nakama.lua loaded, as the host:port of its sockets. Its gRPC port is one lower
    #[arg(long, help_heading = "Peers")]
    pub nakama: Option<std::net::SocketAddr>,
    /// The port of its PostgreSQL on this host, whose CPU counts too
    #[arg(long, default_value_t = 5432, help_heading = "Peers")]
    pub postgres_port: u16,
    /// A nats-server, as the host:port of its WebSocket listener
    #[arg(long, help_heading = "Peers")]
    pub nats: Option<std::net::SocketAddr>,
}

impl Options {
    /// Where `--grpc` says that a service is.
    pub fn address_of(&self, service: &str) -> Option<&str> {
        let named = self.grpc.iter().find_map(|entry| entry.strip_prefix(service)?.strip_prefix('='));
        named.or_else(|| self.grpc.iter().map(String::as_str).find(|entry| !entry.contains('=')))
    }

    pub fn check(&self) -> anyhow::Result<()> {
        let services = SERVICES.into_iter().map(|(service, _)| service);
        let missing: Vec<&str> = services.filter(|service| self.address_of(service).is_none()).collect();
        ensure!(
            self.grpc.is_empty() || missing.is_empty(),
            "--grpc has no address for {}; add service=host:port for each, or one host:port for all",
            missing.join(", ")
        );
        Ok(())
    }
}

fn service_address(text: &str) -> Result<String, &'static str> {
    let address = text.split_once('=').map_or(text, |(_, address)| address);
    let has_port = address.parse::<Authority>().is_ok_and(|address| address.port_u16().is_some());
    has_port.then(|| text.to_owned()).ok_or("expected host:port, or service=host:port")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.01..=3600.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number from 0.01 to 3600")
}

fn at_least<const MIN: usize>(text: &str) -> Result<usize, String> {
    text.parse().ok().filter(|size| *size >= MIN).ok_or(format!("expected a whole number of at least {MIN}"))
}
