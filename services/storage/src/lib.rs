//! Redis access for the services.
//!
//! A [`Store`] is one service's Redis. A [`Shard`] is a group of keys that share a hash tag, and so can
//! be changed by one [`Script`]. Errors are [`Refusal`]s that tell "not done" from "outcome unknown".
//!
//! - `address` parses the URL, and `topology` finds the primary of a single Redis, Sentinel or Cluster.
//! - `batch` merges what is waiting. `node` sends it as one pipeline, and waits for replicas behind it.
//! - `preflight` refuses a Redis that could lose data, or data of an unknown format.

mod address;
mod batch;
mod node;
mod preflight;
mod script;
mod shard;
mod stream_id;
mod subscription;
mod topology;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Context;
use nythros_types::{Refusal, Secret};
pub use preflight::Durability;
pub use script::{Refusals, Script, decode, pack};
pub use shard::{Buckets, Shard};
pub use stream_id::StreamId;
pub use subscription::Subscription;
use topology::Topology;

const START_RETRY_PAUSE: Duration = Duration::from_secs(1);

/// Where a service keeps its data.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Redis")]
pub struct RedisConfig {
    /// redis://host:port, redis+sentinel://host:port,host:port/name or redis+cluster://host:port,host:port;
    /// rediss for TLS, and :password@ before the hosts
    #[arg(long, env = "NYTHROS_REDIS_URL", hide_env_values = true)]
    pub redis_url: Secret,
    /// Prefix of every key. Realms on one Redis share nothing
    #[arg(long, env = "NYTHROS_REALM", default_value = "nythros", value_parser = parse_realm)]
    pub realm: String,
    /// The weakest Redis persistence to accept
    #[arg(long, env = "NYTHROS_REDIS_DURABILITY", default_value = "always")]
    pub redis_durability: Durability,
    /// Replicas that must hold a write before it is acknowledged [default: 1 on Sentinel and Cluster, else 0]
    #[arg(long, env = "NYTHROS_REDIS_REPLICAS")]
    pub redis_replicas: Option<u8>,
    /// Seconds to keep trying at start, while Redis is not yet up
    #[arg(long, env = "NYTHROS_REDIS_WAIT_SECONDS", default_value_t = 0)]
    pub redis_wait_seconds: u16,
}

fn parse_realm(text: &str) -> Result<String, String> {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
    if (1..=32).contains(&text.len()) && text.bytes().all(allowed) {
        Ok(text.to_owned())
    } else {
        Err("use 1 to 32 letters, digits, _ or -".to_owned())
    }
}

/// Whether a service's replies wait for replicas.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Acknowledge {
    AfterReplicas,
    AfterPrimary,
}

/// One service's Redis.
#[derive(Clone)]
pub struct Store {
    realm: Arc<str>,
    topology: Arc<Topology>,
}

impl Store {
    /// Connects, and checks that the server is durable and holds `service`'s data in the given format.
    pub async fn open(
        config: &RedisConfig,
        service: &str,
        format: u32,
        acknowledge: Acknowledge,
    ) -> anyhow::Result<Self> {
        let address: address::Address = config.redis_url.expose().parse().context("NYTHROS_REDIS_URL")?;
        let replicas = match acknowledge {
            Acknowledge::AfterReplicas => config.redis_replicas.unwrap_or(address.default_replicas()),
            Acknowledge::AfterPrimary => 0,
        };
        let store = Self {
            realm: config.realm.as_str().into(),
            topology: Arc::new(Topology::new(address, replicas)),
        };
        let deadline = Instant::now() + Duration::from_secs(config.redis_wait_seconds.into());
        let check = async || {
            preflight::check_servers(&store.topology, config.redis_durability).await?;
            preflight::check_format(&store.shard(service), service, format).await
        };
        while let Err(error) = check().await {
            if Instant::now() >= deadline {
                return Err(error);
            }
            tracing::warn!("waiting: {error:#}");
            tokio::time::sleep(START_RETRY_PAUSE).await;
        }
        Ok(store)
    }

    /// The keys `<realm>:{<realm>.<tag>}:…`. The realm is in the hash tag so that realms spread over a Cluster.
    pub fn shard(&self, tag: &str) -> Shard {
        Shard::new(self.topology.clone(), &self.realm, tag)
    }
}

/// Logs a fault of our own, and gives the refusal that hides it from the caller.
pub fn fault(what: &str, cause: impl std::fmt::Display) -> Refusal {
    tracing::error!(%cause, "{what}");
    Refusal::internal()
}
