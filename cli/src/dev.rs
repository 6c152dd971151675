//! `nythros dev`: the whole backend on loopback.
//!
//! `plan` lays out the components and their settings. `together` runs them in this process and `split`
//! as their own binaries, behind the one gRPC port of `front`. `redis` and `children` run the processes, and
//! `web` serves the pages. `help` explains the settings.

mod children;
mod front;
pub mod help;
mod plan;
mod redis;
mod split;
mod together;
mod web;

use std::{
    fs::{self, File},
    path::PathBuf,
    time::Duration,
};

use anstream::println;
use anyhow::{Context, bail};
use children::Children;
use nythros_content::{Content, ContentConfig};
use nythros_edge::Role;
use nythros_proto::channel::{ListChannelsRequest, channel_service_client::ChannelServiceClient};
use nythros_serving::{
    ClientConfig,
    process::{self, Lifecycle},
};
use nythros_types::Secret;
use plan::Plan;

pub const GRPC_PORT: u16 = 18290;
/// The key that has every role.
pub const KEY: &str = "dev";
/// Two, so that one can approve the other's job. Each is its own secret.
const OPERATOR_KEYS: [&str; 2] = ["operator-1", "operator-2"];
const START_DEADLINE: Duration = Duration::from_secs(60);
const POLL_INTERVAL: Duration = Duration::from_millis(25);

pub fn port_offset() -> clap::builder::RangedI64ValueParser<u16> {
    clap::value_parser!(u16).range(..=i64::from(u16::MAX - GRPC_PORT))
}

#[derive(clap::Args)]
pub struct Options {
    /// Where Redis keeps its data, and processes.json is written
    #[arg(long, env = "NYTHROS_DATA_DIR", default_value = ".nythros")]
    data_dir: PathBuf,
    /// Added to every port, to run beside another copy
    #[arg(long, env = "NYTHROS_PORT_OFFSET", default_value_t = 0, value_parser = port_offset())]
    port_offset: u16,
    /// Use this Redis instead of starting one
    #[arg(long, env = "NYTHROS_REDIS_URL", hide_env_values = true)]
    redis_url: Option<Secret>,
    /// Run the separate binaries, and restart any that dies
    #[arg(long, env = "NYTHROS_SPLIT", value_parser = clap::builder::BoolishValueParser::new())]
    split: bool,
    /// With --split, the copies of each edge
    #[arg(long, env = "NYTHROS_EDGE_COPIES", default_value_t = 2, value_parser = clap::value_parser!(u8).range(1..=16))]
    edge_copies: u8,
    /// With --split, the copies of each service but the world
    #[arg(long, env = "NYTHROS_SERVICE_COPIES", default_value_t = 2, value_parser = clap::value_parser!(u8).range(1..=16))]
    service_copies: u8,
    /// Accounts to create, as uid=password, comma-separated [default: 1001, 1002 and 1003, password `secret`]
    #[arg(long, env = "NYTHROS_ACCOUNTS", hide_env_values = true)]
    accounts: Option<Secret>,
    /// More keys to accept beside `dev`, as name:role:secret, comma-separated
    #[arg(long, env = "NYTHROS_KEYS", hide_env_values = true)]
    keys: Option<Secret>,
    /// Which logs to write, such as `info`
    #[arg(long, env = "NYTHROS_LOG", default_value = "warn", value_parser = nythros_telemetry::logs::parse_filter)]
    pub log: String,
    #[command(flatten)]
    content: ContentConfig,
}

/// What is running, in the order it is stopped.
struct Stack {
    edges: Lifecycle,
    services: Lifecycle,
    children: Children,
}

pub async fn run(options: Options) -> anyhow::Result<()> {
    let terminated = process::termination()?;
    let content = options.content.load()?;
    let _lock = lock_data_dir(&options)?;
    let plan = Plan::new(&options)?;
    let stack = Stack {
        edges: Lifecycle::default(),
        services: Lifecycle::default(),
        children: Children::new(options.data_dir.join("processes.json")),
    };

    let serving = async {
        start(&options, &plan, &stack, &content).await?;
        stack.edges.ready.cancel();
        announce(&options, &plan);
        std::future::pending().await
    };
    let outcome = tokio::select! {
        outcome = serving => outcome,
        () = terminated => Ok(()),
    };
    stack.edges.stop().await;
    stack.services.stop().await;
    stack.children.stop().await;
    outcome
}

fn lock_data_dir(options: &Options) -> anyhow::Result<File> {
    let dir = &options.data_dir;
    let lock = fs::create_dir_all(dir).and_then(|()| File::create(dir.join("lock")));
    let lock =
        lock.with_context(|| format!("cannot write to {}; choose another --data-dir", dir.display()))?;
    if lock.try_lock().is_err() {
        bail!(
            "another `nythros dev` is using {}; stop it, or pass another --data-dir and --port-offset",
            dir.display()
        );
    }
    Ok(lock)
}

async fn start(options: &Options, plan: &Plan, stack: &Stack, content: &Content) -> anyhow::Result<()> {
    nythros_serving::admin::start(plan.admin, &stack.edges, web::pages(plan))?;
    // In the form of Prometheus's file-based discovery.
    let targets: Vec<_> = plan
        .components
        .iter()
        .filter_map(|component| component.admin)
        .chain((!options.split).then_some(plan.admin))
        .collect();
    fs::write(
        options.data_dir.join("metrics-targets.json"),
        serde_json::json!([{"targets": targets}]).to_string(),
    )?;
    if let Some(address) = plan.own_redis {
        redis::start(address, &options.data_dir, &stack.children).await?;
    }
    if options.split {
        split::start(plan, stack, &options.log).await?;
    } else {
        together::start(plan, stack).await?;
    }

    // A login needs a channel, and the world registers its own a moment after it starts.
    let mut registry = ChannelServiceClient::new(
        ClientConfig { key: KEY.parse()? }.connect("social", &plan.grpc.to_string())?,
    );
    let registered = async {
        while content.maps.all().iter().any(|map| !map.channels.is_empty()) {
            let listed = registry
                .list_channels(ListChannelsRequest::default())
                .await
                .map(|listed| listed.into_inner().channels);
            if listed.is_ok_and(|channels| {
                channels.iter().any(|channel| channel.world_address == plan.world.to_string())
            }) {
                break;
            }
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    };
    tokio::time::timeout(START_DEADLINE, registered)
        .await
        .context("the world got no channel; stop any other server that runs this realm")
}

fn announce(options: &Options, plan: &Plan) {
    for role in Role::ALL {
        println!("{:8} ws://{}", role.name(), plan.edge(role));
    }
    println!("{:8} {} (key: {KEY})", "grpc", plan.grpc);
    println!("{:8} http://{}/playground/", "play", plan.admin);
    println!("{:8} http://{}/console/ (keys: {})", "console", plan.admin, OPERATOR_KEYS.join(", "));
    println!("{:8} http://{}/metrics", "metrics", plan.admin);
    if let Some(address) = plan.own_redis {
        println!("{:8} {address} (data: {})", "redis", options.data_dir.display());
    }
    if options.accounts.is_none() {
        println!("{:8} 1001, 1002, 1003 (password: secret)", "accounts");
    }
    println!("nythros ready");
}
