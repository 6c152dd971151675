//! Keys that share a hash tag, and the commands and scripts that run on them.

use std::{sync::Arc, time::Duration};

use nythros_telemetry::{METRICS, Span, metrics::Queue, traces::SpanKind};
use nythros_types::Refusal;
use redis::{Cmd, FromRedisValue, Value, aio::MultiplexedConnection};
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    Script, Store, Subscription,
    batch::{Request, Turn, outcome_of},
    fault,
    node::{Node, NodeError},
    script::{Sharing, decode, pack_arguments},
    topology::{self, Topology},
};

const SCAN_PAGE: usize = 1_000;
const CLUSTER_SLOTS: u16 = 16384;
/// How often a command that certainly did not run is routed again.
const MAX_REROUTES: u32 = 2;
const REROUTE_PAUSE: Duration = Duration::from_millis(110);

#[derive(Clone)]
pub struct Shard {
    topology: Arc<Topology>,
    prefix: Arc<str>,
    fence: Arc<str>,
    slot: u16,
}

impl Shard {
    pub(crate) fn new(topology: Arc<Topology>, realm: &str, tag: &str) -> Self {
        let tag = format!("{realm}.{tag}");
        let prefix = format!("{realm}:{{{tag}}}:");
        let slot = crc16::State::<crc16::XMODEM>::calculate(tag.as_bytes()) % CLUSTER_SLOTS;
        Self { topology, fence: format!("{prefix}fence").into(), prefix: prefix.into(), slot }
    }

    pub fn key(&self, name: &str) -> String {
        [&self.prefix, name].concat()
    }

    /// The key `<name>:<id>`. The id comes last, so no id can reach another kind of key.
    pub fn key_of(&self, name: &str, id: impl AsRef<str>) -> String {
        [&self.prefix, name, ":", id.as_ref()].concat()
    }

    /// Runs one command on this shard's keys.
    pub async fn query<T: FromRedisValue>(&self, command: &Cmd) -> Result<T, Refusal> {
        convert(self.send(|| Request::Alone(command.clone())).await.map_err(refusal)?)
    }

    /// The same for a read that many callers make alike. Those who wait together share one.
    pub async fn popular_read<T: FromRedisValue>(&self, command: &Cmd) -> Result<T, Refusal> {
        convert(self.send(|| Request::Popular(command.clone())).await.map_err(refusal)?)
    }

    /// Runs a script with a tuple of arguments, and decodes what it returns or refuses.
    pub async fn call<T: DeserializeOwned>(
        &self,
        script: &Script,
        keys: &[&str],
        arguments: &impl Serialize,
    ) -> Result<T, Refusal> {
        let reply: Vec<u8> = self.eval(script, keys, arguments, &[]).await?;
        script.outcome(&reply)
    }

    /// Runs a script and gives its raw reply. `extra` becomes `ARGV[2]` onwards.
    pub async fn eval<T: FromRedisValue>(
        &self,
        script: &Script,
        keys: &[&str],
        arguments: &impl Serialize,
        extra: &[&[u8]],
    ) -> Result<T, Refusal> {
        let arguments = pack_arguments(arguments)?;
        let command = |verb: &str, code: &str| {
            let mut command =
                Cmd::with_capacity(4 + keys.len() + extra.len(), 256 + 80 * keys.len() + arguments.len());
            command.arg(verb).arg(code).arg(keys.len()).arg(keys).arg(&arguments).arg(extra);
            command
        };
        let turn = |own_keys| Turn::new(script.hash.clone(), keys, own_keys, &arguments, extra);
        let by_hash = || match script.sharing {
            Sharing::Nothing => Request::Alone(command("EVALSHA", &script.hash)),
            Sharing::ReplyOfEqualRead => Request::Popular(command("EVALSHA", &script.hash)),
            Sharing::Run { own_keys } => Request::Turn(turn(own_keys)),
        };
        let reply = match self.send(by_hash).await {
            Err(NodeError::Server(error)) if error.code() == "NOSCRIPT" => {
                let by_source = || match script.sharing {
                    Sharing::Run { own_keys } => Turn::command("EVAL", &script.source(), &[turn(own_keys)]),
                    _ => command("EVAL", &script.source()),
                };
                match (script.sharing, self.send(|| Request::Alone(by_source())).await) {
                    (Sharing::Run { .. }, Ok(Value::Array(mut only))) => {
                        outcome_of(only.pop().unwrap_or_default())
                    }
                    (_, reply) => reply,
                }
            }
            reply => reply,
        };
        convert(reply.map_err(refusal)?)
    }

    /// Reads one field of a hash that holds MessagePack records.
    pub async fn record<T: DeserializeOwned>(
        &self,
        key: &str,
        field: impl AsRef<str>,
    ) -> Result<Option<T>, Refusal> {
        let packed: Option<Vec<u8>> = self.query(redis::cmd("HGET").arg(key).arg(field.as_ref())).await?;
        packed.map(|packed| decode(&packed)).transpose()
    }

    /// Reads a page of a hash, for background work that must see all of it. A field may come twice. Also gives
    /// the next cursor, which like the first is empty at the end.
    pub async fn scan<T: FromRedisValue>(
        &self,
        key: &str,
        cursor: &str,
    ) -> Result<(Vec<(String, T)>, String), Refusal> {
        self.scan_by(redis::cmd("HSCAN").arg(key), cursor, &[]).await
    }

    /// The same for the members of a set.
    pub async fn scan_set(&self, key: &str, cursor: &str) -> Result<(Vec<String>, String), Refusal> {
        self.scan_by(redis::cmd("SSCAN").arg(key), cursor, &[]).await
    }

    /// The same for the shard's own keys.
    pub async fn scan_keys(&self, cursor: &str) -> Result<(Vec<String>, String), Refusal> {
        self.scan_by(&mut redis::cmd("SCAN"), cursor, &["MATCH", &self.key("*")]).await
    }

    async fn scan_by<T: FromRedisValue>(
        &self,
        command: &mut Cmd,
        cursor: &str,
        options: &[&str],
    ) -> Result<(Vec<T>, String), Refusal> {
        let cursor: u64 =
            if cursor.is_empty() { 0 } else { cursor.parse().map_err(|_| Refusal::bad_cursor())? };
        let (next, page): (u64, _) =
            self.query(command.arg(cursor).arg(options).arg("COUNT").arg(SCAN_PAGE)).await?;
        Ok((page, if next == 0 { String::new() } else { next.to_string() }))
    }

    /// A connection of the caller's own, for commands that block for up to `patience`.
    pub async fn dedicated(&self, patience: Duration) -> Result<MultiplexedConnection, Refusal> {
        let config = topology::timeouts().set_response_timeout(Some(patience + topology::RESPONSE_TIMEOUT));
        topology::connect(&self.current_primary().await?.info, &config).await.map_err(unreachable)
    }

    /// Listens to sharded Pub/Sub channels, which are named like this shard's keys.
    pub async fn subscribe(&self, channels: &[&str]) -> Result<Subscription, Refusal> {
        Subscription::open(&self.current_primary().await?.info, channels).await.map_err(unreachable)
    }

    async fn current_primary(&self) -> Result<Arc<Node>, Refusal> {
        let _ = self.topology.refresh().await;
        self.topology.node_for(self.slot).ok_or_else(|| unreachable("no primary holds the slot"))
    }

    async fn send(&self, request: impl Fn() -> Request) -> Result<Value, NodeError> {
        let span = Span::step("redis", SpanKind::Client);
        span.set("db.system.name", "redis");
        span.set("db.namespace", &self.prefix);
        let mut reroutes = 0;
        loop {
            let node = self.topology.node_for(self.slot);
            let error = match &node {
                Some(node) => match node.send(request(), self.fence.clone()).await {
                    Ok(value) => return Ok(value),
                    Err(error) => error,
                },
                None => NodeError::Unreachable("no primary holds the slot".to_owned()),
            };
            let misrouted = match &error {
                NodeError::Server(error) => matches!(error.code(), "MOVED" | "ASK" | "TRYAGAIN" | "READONLY"),
                NodeError::Unreachable(_) | NodeError::Unknown(_) | NodeError::Unreplicated => false,
                NodeError::Full => return Err(error),
            };
            if !misrouted && matches!(error, NodeError::Server(_)) {
                return Err(error);
            }
            if misrouted && reroutes > 0 {
                Box::pin(tokio::time::sleep(REROUTE_PAUSE)).await;
            }
            // Boxed, since every call would otherwise carry and copy its many kilobytes.
            let _ = Box::pin(self.topology.refresh()).await;
            let moved = self.topology.node_for(self.slot).map(|now| Arc::as_ptr(&now).addr())
                != node.map(|then| Arc::as_ptr(&then).addr());
            let retry = misrouted || (moved && matches!(error, NodeError::Unreachable(_)));
            if !retry || reroutes == MAX_REROUTES {
                return Err(error);
            }
            reroutes += 1;
        }
    }
}

fn convert<T: FromRedisValue>(value: Value) -> Result<T, Refusal> {
    T::from_redis_value(value).map_err(|error| fault("unexpected reply from Redis", error))
}

fn unreachable(cause: impl std::fmt::Display) -> Refusal {
    tracing::debug!(%cause, "Redis is unreachable");
    Refusal::not_done("storage is unreachable")
}

fn refusal(error: NodeError) -> Refusal {
    match error {
        NodeError::Full => {
            METRICS.dropped(Queue::Redis);
            Refusal::not_done("storage is overloaded")
        }
        NodeError::Unreachable(cause) => unreachable(cause),
        NodeError::Unknown(cause) => {
            tracing::debug!(cause, "Redis did not answer");
            Refusal::outcome_unknown("storage did not answer")
        }
        NodeError::Unreplicated => Refusal::outcome_unknown("too few storage replicas answered"),
        NodeError::Server(error) => match error.code() {
            // Redis gives these before it runs anything, scripts included.
            "OOM" | "LOADING" | "BUSY" | "MISCONF" | "NOREPLICAS" | "MASTERDOWN" | "CLUSTERDOWN"
            | "READONLY" | "MOVED" | "ASK" | "TRYAGAIN" => {
                Refusal::not_done(format!("storage refused the call ({})", error.code()))
            }
            _ => fault("Redis refused a command", error),
        },
    }
}

/// A service's data, spread by id over a fixed number of shards.
pub struct Buckets<T = Shard>(Vec<T>);

/// Part of the stored format: changing it moves every player.
const BUCKET_COUNT: u32 = 32;

impl<T> Buckets<T> {
    pub fn new(store: &Store, service: &str, wrap: impl Fn(Shard) -> T) -> Self {
        Self((0..BUCKET_COUNT).map(|index| wrap(store.shard(&format!("{service}.{index}")))).collect())
    }

    pub fn of(&self, id: impl AsRef<str>) -> &T {
        &self.0[(crc32fast::hash(id.as_ref().as_bytes()) % BUCKET_COUNT) as usize]
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.0.iter()
    }
}
