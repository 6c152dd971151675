//! The Redis that `nythros dev` starts: on loopback, with every write on disk before it is acknowledged.

use std::{net::SocketAddr, path::Path};

use anyhow::Context;

use super::children::{Children, Launch, Readiness};

pub async fn start(address: SocketAddr, data_dir: &Path, children: &Children) -> anyhow::Result<()> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let mut candidates = ["redis-server", "valkey-server"]
        .into_iter()
        .flat_map(|name| std::env::split_paths(&path).map(move |dir| dir.join(name)));
    let program = candidates.find(|candidate| candidate.is_file()).context(
        "redis-server is not on PATH; install Redis 7.0 or newer (`make redis` does), or pass --redis-url",
    )?;
    let settings = [
        ("bind", address.ip().to_string()),
        ("port", address.port().to_string()),
        ("dir", std::path::absolute(data_dir)?.display().to_string()),
        ("logfile", "redis.log".to_owned()),
        ("appendonly", "yes".to_owned()),
        ("appendfsync", "always".to_owned()),
        ("maxmemory-policy", "noeviction".to_owned()),
        ("save", String::new()),
    ];
    let arguments = settings.into_iter().flat_map(|(name, value)| [format!("--{name}"), value]).collect();
    let launch = Launch {
        name: "redis",
        address,
        program,
        arguments,
        environment: Vec::new(),
        readiness: Readiness::AnswersPing,
    };
    children
        .start(launch)
        .await
        .map_err(|error| anyhow::anyhow!("{error}; see {}", data_dir.join("redis.log").display()))
}
