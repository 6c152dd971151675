//! Op keys and their records.

use nythros_storage::{Refusals, Script, Shard, fault, pack};
use nythros_telemetry::traces;
use nythros_types::{Refusal, random_hex, refusals};
use redis::{FromRedisValue, Value};
use serde::{Serialize, de::DeserializeOwned};
use sha2::{Digest, Sha256};

use crate::{
    Retention,
    outbox::{Entry, News},
};

const MAX_KEY_BYTES: usize = 128;
const FINGERPRINT_BYTES: usize = 16;
const VOID: &[u8] = b"void";

refusals! {
    OpError {
        Reused = (AlreadyExists, "op_key_reused", "this op key was already used with other arguments"),
        Void = (Aborted, "op_key_void", "this op key was sealed as void"),
    }
}

/// A script whose body runs once per op key. The body may call `post` and `tell`.
/// Its op record is its last key.
pub fn script(includes: &[&str], body: &str, refusals: Refusals) -> Script {
    Script::writing_through("once", &[&[include_str!("../lua/once.lua")], includes].concat(), body, refusals)
}

/// An op key, with the caller that it belongs to.
pub struct OpName {
    /// `<caller>/<key>`. No caller's name holds a slash.
    scoped: String,
    life_seconds: u64,
    /// Whether it is random, as the keys that edges and `world` draw are, and so cannot be reused by mistake.
    is_drawn: bool,
}

/// What became of an op key.
pub enum OpState {
    NotFound,
    Applied,
    Refused { reason: String },
    Void,
}

impl OpName {
    pub fn parse(caller: &str, key: &str, retention: Retention) -> Result<Self, Refusal> {
        if !(1..=MAX_KEY_BYTES).contains(&key.len()) || key.contains(char::is_control) {
            return Err(Refusal::invalid(format!(
                "op_key must be 1 to {MAX_KEY_BYTES} bytes of text that is unique to this operation, such as a UUID"
            )));
        }
        if caller.is_empty() || caller.len() > MAX_KEY_BYTES || caller.contains('/') {
            return Err(Refusal::invalid("caller must be the name of a key, or player:<uid>"));
        }
        let transient = key.strip_prefix('~');
        let life = if transient.is_some() { Retention::TRANSIENT } else { retention.duration() };
        let is_drawn = transient
            .is_some_and(|rest| rest.len() == 32 && rest.bytes().all(|byte| byte.is_ascii_hexdigit()));
        Ok(Self { scoped: [caller, "/", key].concat(), life_seconds: life.as_secs(), is_drawn })
    }

    /// A key for a change that its own script keeps from happening twice.
    pub fn drawn_for(caller: &str) -> Self {
        let life_seconds = Retention::TRANSIENT.as_secs();
        Self { scoped: format!("{caller}/~{}", random_hex::<12>()), life_seconds, is_drawn: true }
    }

    /// Ties the key to a request. `request` is what the caller asked for, and nothing that we chose.
    pub fn request(self, kind: &str, request: &impl Serialize) -> Result<Op, Refusal> {
        let digest = Sha256::new().chain_update(kind).chain_update(pack(request)?).finalize();
        let mut fingerprint = [0; FINGERPRINT_BYTES];
        fingerprint.copy_from_slice(&digest[..FINGERPRINT_BYTES]);
        Ok(Op { name: self, fingerprint })
    }

    /// Reads the key's record. With `seal`, an unused key becomes void in the same step.
    pub async fn look_up(&self, shard: &Shard, seal: bool) -> Result<OpState, Refusal> {
        let key = shard.key_of("op", &self.scoped);
        let stored = if seal {
            Some(self.set_if_unused(shard, &key, VOID).await?.unwrap_or_else(|| VOID.to_vec()))
        } else {
            shard.query::<Option<Vec<u8>>>(redis::cmd("GET").arg(&key)).await?
        };
        Ok(match stored.as_deref().map(|stored| stored.get(FINGERPRINT_BYTES..)) {
            None => OpState::NotFound,
            Some(None) => OpState::Void,
            Some(Some([b'-', refused @ ..])) => {
                let refused = String::from_utf8_lossy(refused);
                OpState::Refused { reason: refused.split(' ').next().unwrap_or_default().to_owned() }
            }
            Some(Some(_)) => OpState::Applied,
        })
    }

    async fn set_if_unused(
        &self,
        shard: &Shard,
        key: &str,
        value: &[u8],
    ) -> Result<Option<Vec<u8>>, Refusal> {
        shard
            .query(
                redis::cmd("SET").arg(key).arg(value).arg("NX").arg("GET").arg("EX").arg(self.life_seconds),
            )
            .await
    }
}

/// An op key and the request that it was sent with.
pub struct Op {
    name: OpName,
    fingerprint: [u8; FINGERPRINT_BYTES],
}

impl Op {
    /// `<caller>/<key>`.
    pub fn name(&self) -> &str {
        &self.name.scoped
    }

    /// The op of one part of a request that spans shards. No caller's key holds a line break.
    pub fn part(&self, index: usize) -> Self {
        let name = OpName { scoped: format!("{}\n{index}", self.name.scoped), ..self.name };
        Self { name, fingerprint: self.fingerprint }
    }

    /// Refuses a key that was used for another request. For a service whose records are spread by a
    /// field of the request, where a reuse could land on another shard: `shard` must follow from the name.
    /// A drawn key is spared the round trip.
    pub async fn bind(&self, shard: &Shard) -> Result<(), Refusal> {
        if self.name.is_drawn {
            return Ok(());
        }
        match self.name.set_if_unused(shard, &shard.key_of("bound", self.name()), &self.fingerprint).await? {
            Some(bound) if bound != self.fingerprint => Err(OpError::Reused.into()),
            _ => Ok(()),
        }
    }

    /// Runs a [`script`] that posts no effects.
    pub async fn run<T: DeserializeOwned>(
        &self,
        shard: &Shard,
        script: &Script,
        keys: &[&str],
        arguments: &impl Serialize,
    ) -> Result<T, Refusal> {
        Ok(self.commit(shard, script, keys, arguments).await?.0)
    }

    pub(crate) async fn commit<T: DeserializeOwned>(
        &self,
        shard: &Shard,
        script: &Script,
        keys: &[&str],
        arguments: &impl Serialize,
    ) -> Result<(T, News, Vec<Entry>), Refusal> {
        let record = shard.key_of("op", self.name());
        let keys = [keys, &[&record]].concat();
        let (life, trace) = (self.name.life_seconds.to_string(), traces::traceparent().unwrap_or_default());
        let reply: Vec<Value> = shard
            .eval(script, &keys, arguments, &[&self.fingerprint, life.as_bytes(), trace.as_bytes()])
            .await?;

        let mut reply = reply.into_iter();
        let result = match reply.next() {
            Some(Value::BulkString(outcome)) => match outcome.as_slice() {
                VOID => return Err(OpError::Void.into()),
                b"reused" => return Err(OpError::Reused.into()),
                outcome => script.outcome(outcome)?,
            },
            _ => return Err(fault("unexpected reply from a script", "no outcome")),
        };
        let unexpected = |error| fault("unexpected reply from a script", error);
        let news = News::from_redis_value(reply.next().unwrap_or_default()).map_err(unexpected)?;
        let entries = reply.map(|posted| {
            let (outbox, id, effect, lane, after) = FromRedisValue::from_redis_value(posted)?;
            Ok(Entry { outbox, id, effect, lane, after, trace: trace.clone() })
        });
        let entries: Result<_, redis::ParsingError> = entries.collect();
        Ok((result, news, entries.map_err(unexpected)?))
    }
}
