//! Finding the primary that holds a hash slot.
//!
//! The client library's own Cluster connection re-sends commands after a dropped connection and cannot
//! keep `WAIT` on the connection that wrote, so routing is done here over plain connections.

use std::{
    ops::RangeInclusive,
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::RwLock;
use redis::{
    AsyncConnectionConfig, Client, ConnectionInfo, ErrorKind, FromRedisValue, RedisError, RedisResult, Value,
    aio::MultiplexedConnection,
};

use crate::{
    address::{Address, Mode},
    node::Node,
};

pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(1);
pub const RESPONSE_TIMEOUT: Duration = Duration::from_secs(2);
const MIN_REFRESH_INTERVAL: Duration = Duration::from_millis(100);
const LAST_SLOT: u16 = 16383;

type Routes = Vec<(RangeInclusive<u16>, Arc<Node>)>;

pub struct Topology {
    pub address: Address,
    replicas: u8,
    routes: RwLock<Routes>,
    last_refresh: tokio::sync::Mutex<Option<(Instant, RedisResult<()>)>>,
}

impl Topology {
    pub fn new(address: Address, replicas: u8) -> Self {
        Self { address, replicas, routes: RwLock::default(), last_refresh: tokio::sync::Mutex::default() }
    }

    pub fn node_for(&self, slot: u16) -> Option<Arc<Node>> {
        self.routes.read().iter().find(|(slots, _)| slots.contains(&slot)).map(|(_, node)| node.clone())
    }

    pub fn primaries(&self) -> Vec<Arc<Node>> {
        self.routes.read().iter().map(|(_, node)| node.clone()).collect()
    }

    /// Asks the seeds where the primaries are now. Callers that arrive together share one answer.
    pub async fn refresh(&self) -> RedisResult<()> {
        let mut last = self.last_refresh.lock().await;
        if let Some((at, outcome)) = &*last
            && at.elapsed() < MIN_REFRESH_INTERVAL
        {
            return outcome.clone();
        }
        let outcome = self.discover().await.map(|found| self.adopt(found));
        *last = Some((Instant::now(), outcome.clone()));
        outcome
    }

    fn adopt(&self, found: Vec<(RangeInclusive<u16>, ConnectionInfo)>) {
        let mut known = self.primaries();
        let mut routes = Routes::new();
        for (slots, info) in found {
            let node =
                known.iter().find(|node| node.info.addr() == info.addr()).cloned().unwrap_or_else(|| {
                    known.push(Node::start(info, self.replicas));
                    known[known.len() - 1].clone()
                });
            routes.push((slots, node));
        }
        *self.routes.write() = routes;
    }

    async fn discover(&self) -> RedisResult<Vec<(RangeInclusive<u16>, ConnectionInfo)>> {
        let mut sources = self.address.seeds.clone();
        if self.address.mode == Mode::Cluster {
            sources.extend(self.primaries().iter().map(|node| node.info.clone()));
        }
        // All are asked at once, so that a frozen seed costs no time.
        let mut answers = tokio::task::JoinSet::new();
        for source in sources {
            match &self.address.mode {
                Mode::Single => return Ok(vec![(0..=LAST_SLOT, source)]),
                Mode::Sentinel { name } => answers.spawn(ask_sentinel(source, name.clone())),
                Mode::Cluster => answers.spawn(ask_cluster(source)),
            };
        }
        let mut failure = RedisError::from((ErrorKind::Io, "no seed answered"));
        while let Some(Ok(answer)) = answers.join_next().await {
            match answer {
                Ok(found) => {
                    return Ok(found
                        .into_iter()
                        .map(|(slots, host, port)| (slots, self.address.node(host, port)))
                        .collect());
                }
                Err(error) => failure = error,
            }
        }
        Err(failure)
    }
}

pub fn timeouts() -> AsyncConnectionConfig {
    AsyncConnectionConfig::new()
        .set_connection_timeout(Some(CONNECT_TIMEOUT))
        .set_response_timeout(Some(RESPONSE_TIMEOUT))
}

pub async fn connect(
    info: &ConnectionInfo,
    config: &AsyncConnectionConfig,
) -> RedisResult<MultiplexedConnection> {
    Client::open(info.clone())?.get_multiplexed_async_connection_with_config(config).await
}

type Primaries = Vec<(RangeInclusive<u16>, String, u16)>;

async fn ask_sentinel(sentinel: ConnectionInfo, name: String) -> RedisResult<Primaries> {
    let mut connection = connect(&sentinel, &timeouts()).await?;
    let primary: Option<(String, u16)> =
        redis::cmd("SENTINEL").arg("GET-MASTER-ADDR-BY-NAME").arg(&name).query_async(&mut connection).await?;
    let (host, port) =
        primary.ok_or((ErrorKind::MasterNameNotFoundBySentinel, "Sentinel knows no primary named", name))?;
    Ok(vec![(0..=LAST_SLOT, host, port)])
}

async fn ask_cluster(seed: ConnectionInfo) -> RedisResult<Primaries> {
    let mut connection = connect(&seed, &timeouts()).await?;
    let ranges: Vec<Vec<Value>> = redis::cmd("CLUSTER").arg("SLOTS").query_async(&mut connection).await?;
    let mut primaries = Primaries::new();
    for range in ranges {
        if let [first, last, Value::Array(primary), ..] = range.as_slice()
            && let [host, port, ..] = primary.as_slice()
        {
            let slots = u16::from_redis_value_ref(first)?..=u16::from_redis_value_ref(last)?;
            primaries.push((slots, String::from_redis_value_ref(host)?, u16::from_redis_value_ref(port)?));
        }
    }
    if primaries.is_empty() {
        return Err((ErrorKind::Io, "the Cluster has no slots assigned").into());
    }
    Ok(primaries)
}
