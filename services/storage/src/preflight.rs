//! What a service checks before it takes its first call.

use std::collections::HashMap;

use anyhow::{Context, anyhow, bail, ensure};
use redis::{ErrorKind, InfoDict, RedisError, aio::MultiplexedConnection};

use crate::{
    Shard,
    address::Mode,
    topology::{Topology, connect, timeouts},
};

const MIN_MAJOR_VERSION: u32 = 7;
const UNSETTLED: &str = "Redis is not ready; if it has no replicas, add one or set NYTHROS_REDIS_REPLICAS=0";

/// How much a Redis must promise about what it has acknowledged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Durability {
    /// Every write is on disk before it is acknowledged
    Always,
    /// A crash of the Redis host can lose the last second or two
    Everysec,
    /// Check nothing, for a managed Redis that hides its settings
    Unchecked,
}

pub async fn check_servers(topology: &Topology, durability: Durability) -> anyhow::Result<()> {
    let unreachable = |at: String, error: RedisError| match error.kind() {
        ErrorKind::AuthenticationFailed => {
            anyhow!("Redis at {at} refused the password; correct it in NYTHROS_REDIS_URL")
        }
        _ => anyhow!("cannot reach Redis at {at} ({error}); start it, or correct NYTHROS_REDIS_URL"),
    };
    topology.refresh().await.map_err(|error| unreachable(topology.address.hosts(), error))?;
    for node in topology.primaries() {
        let at = node.info.addr().to_string();
        let mut connection =
            connect(&node.info, &timeouts()).await.map_err(|error| unreachable(at.clone(), error))?;
        let info: InfoDict = redis::cmd("INFO")
            .query_async(&mut connection)
            .await
            .map_err(|error| unreachable(at.clone(), error))?;
        let version: String = info.get("redis_version").unwrap_or_default();
        let major = version.split('.').next().and_then(|major| major.parse().ok()).unwrap_or(0);
        ensure!(
            major >= MIN_MAJOR_VERSION,
            "Redis at {at} is version {version}; use 7.0 or newer, or Valkey"
        );
        ensure!(
            info.get::<u8>("cluster_enabled") != Some(1) || topology.address.mode == Mode::Cluster,
            "Redis at {at} is a Cluster node; use the scheme redis+cluster in NYTHROS_REDIS_URL"
        );
        check_durability(&mut connection, &at, durability).await?;
    }
    Ok(())
}

async fn check_durability(
    connection: &mut MultiplexedConnection,
    at: &str,
    durability: Durability,
) -> anyhow::Result<()> {
    let mut required = vec![("maxmemory-policy", &["noeviction"][..]), ("appendonly", &["yes"])];
    match durability {
        Durability::Always => {
            required.extend([("appendfsync", &["always"][..]), ("no-appendfsync-on-rewrite", &["no"])])
        }
        Durability::Everysec => required.push(("appendfsync", &["everysec", "always"])),
        Durability::Unchecked => return Ok(()),
    }
    let names: Vec<&str> = required.iter().map(|(name, _)| *name).collect();
    let Ok(settings) =
        redis::cmd("CONFIG").arg("GET").arg(names).query_async::<HashMap<String, String>>(connection).await
    else {
        bail!(
            "Redis at {at} hides its settings; check its persistence yourself and set NYTHROS_REDIS_DURABILITY=unchecked"
        );
    };
    let (mut found, mut wanted) = (Vec::new(), Vec::new());
    for (name, allowed) in required {
        let value = settings.get(name).map_or("unset", String::as_str);
        if !allowed.contains(&value) {
            found.push(format!("`{name} {value}`"));
            wanted.push(format!("`{name} {}`", allowed[0]));
        }
    }
    ensure!(
        found.is_empty(),
        "Redis at {at} could lose data with {}; set {}, or name a weaker mode in NYTHROS_REDIS_DURABILITY",
        found.join(" and "),
        wanted.join(" and "),
    );
    Ok(())
}

pub async fn check_format(shard: &Shard, service: &str, known: u32) -> anyhow::Result<()> {
    let key = shard.key("format");
    let mut stored: Option<String> = shard.query(redis::cmd("GET").arg(&key)).await.context(UNSETTLED)?;
    if stored.is_none() {
        let claim = shard.query(redis::cmd("SET").arg(&key).arg(known).arg("NX").arg("GET")).await;
        stored = claim.context(UNSETTLED)?;
    }
    match stored {
        Some(stored) if stored != known.to_string() => {
            bail!(
                "the {service} data is in format {stored}, and this program knows only {known}; run a release that knows it"
            )
        }
        _ => Ok(()),
    }
}
