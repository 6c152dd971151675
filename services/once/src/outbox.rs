//! Effects on other services: a Redis Stream per destination, in the shard of the change that queued them.

use std::{
    sync::{Arc, LazyLock},
    time::Duration,
};

use futures_util::{StreamExt, future::join_all, stream};
use nythros_storage::{Script, Shard, StreamId, decode};
use nythros_telemetry::{METRICS, Span, traces::SpanKind};
use nythros_types::{Refusal, now_ms};
use redis::Value;
use serde::{Serialize, de::DeserializeOwned};
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use crate::{Op, Retention};

/// How long a reply waits for its effects, so that whoever sees the reply can read them.
const INLINE_WAIT: Duration = Duration::from_secs(1);
const SWEEP_INTERVAL: Duration = Duration::from_secs(1);
/// Younger entries are left to the copy that queued them.
const SWEEP_AGE_MS: i64 = 1_000;
const SWEEP_PAGE: usize = 256;
const SWEEP_CONCURRENCY: usize = 32;
/// How far back one delivery follows its lane. The sweep takes what is further behind.
const MAX_LANE_DEPTH: usize = 32;

/// The cause of an entry that was parked for its age.
const UNACKNOWLEDGED: &str = "not acknowledged within the op retention";

static SETTLE: LazyLock<Script> =
    LazyLock::new(|| Script::freeing(include_str!("../lua/settle.lua")).joint(0));

/// What a script passed to `tell`.
pub type News = Vec<Vec<u8>>;

/// Carries one service's effects to the others. The receiver must treat a repeat as harmless.
pub trait Courier: Send + Sync + 'static {
    type Effect: DeserializeOwned + Send;

    fn deliver(&self, effect: Self::Effect) -> impl Future<Output = Result<(), Refusal>> + Send;

    /// Tells players of a change that was just made. Best effort.
    fn announce(&self, _news: News) -> Result<(), Refusal> {
        Ok(())
    }
}

pub(crate) struct Entry {
    /// The key of its stream.
    pub outbox: String,
    pub id: String,
    pub effect: Vec<u8>,
    pub lane: String,
    /// The entry before it in its lane, if that was still waiting.
    pub after: String,
    /// The `traceparent` of the change, or empty.
    pub trace: String,
}

impl Entry {
    fn age(&self) -> Duration {
        let queued_ms = self.id.parse::<StreamId>().unwrap_or_default().ms;
        Duration::from_millis((now_ms() - queued_ms).max(0) as u64)
    }
}

pub(crate) fn parked_key(outbox_key: &str) -> String {
    format!("{outbox_key}:parked")
}

/// The outboxes of one shard.
pub struct Outbox<C> {
    pub shard: Shard,
    /// One for each destination.
    pub(crate) keys: Vec<String>,
    courier: Arc<C>,
    retention: Retention,
}

impl<C: Courier> Outbox<C> {
    /// Starts retrying what is waiting for each destination. One that is down holds up no other.
    pub fn start(
        shard: Shard,
        destinations: &[&str],
        courier: Arc<C>,
        retention: Retention,
        stopping: &CancellationToken,
    ) -> Arc<Self> {
        let keys = destinations.iter().map(|destination| shard.key_of("outbox", destination)).collect();
        let outbox = Arc::new(Self { shard, keys, courier, retention });
        for key in &outbox.keys {
            let sweeping = outbox.clone().sweep_forever(key.clone());
            tokio::spawn(stopping.clone().run_until_cancelled_owned(sweeping));
        }
        outbox
    }

    /// The key that scripts pass to `post`.
    pub fn key(&self, destination: &str) -> String {
        self.shard.key_of("outbox", destination)
    }

    /// The key of the lanes of the outbox with this key.
    pub fn lanes(outbox_key: &str) -> String {
        format!("{outbox_key}:lanes")
    }

    /// Runs a script once, and delivers what it posts. Slow effects finish after the reply.
    pub async fn commit<T: DeserializeOwned>(
        self: &Arc<Self>,
        op: &Op,
        script: &Script,
        keys: &[&str],
        arguments: &impl Serialize,
    ) -> Result<T, Refusal> {
        let (result, news, entries) = op.commit(&self.shard, script, keys, arguments).await?;
        if !entries.is_empty() {
            let (delivered, wait) = oneshot::channel();
            tokio::spawn(Box::pin(self.clone().deliver_fresh(entries, delivered)));
            let _ = tokio::time::timeout(INLINE_WAIT, wait).await;
        }
        if !news.is_empty() {
            // A fault here is logged where it arises, and does not undo the change.
            let _ = self.courier.announce(news);
        }
        Ok(result)
    }

    /// Drops `delivered` once each entry has been tried.
    async fn deliver_fresh(self: Arc<Self>, entries: Vec<Entry>, delivered: oneshot::Sender<()>) {
        let outcomes = join_all(entries.iter().map(|entry| self.deliver_in_order(entry))).await;
        drop(delivered);
        let settled =
            entries.iter().zip(outcomes).filter_map(|(entry, outcome)| Some((entry, outcome.ok()?)));
        join_all(settled.map(|(entry, cause)| self.settle(entry, cause))).await;
    }

    /// Delivers what is ahead of the entry in its lane, then the entry. `Ok(Some(cause))` means "park it".
    async fn deliver_in_order(&self, entry: &Entry) -> Result<Option<String>, Refusal> {
        let mut ahead: Vec<Entry> = Vec::new();
        loop {
            let after = &ahead.last().unwrap_or(entry).after;
            if after.is_empty() {
                break;
            }
            match self.read(&entry.outbox, after, after).await?.pop() {
                Some(_) if ahead.len() == MAX_LANE_DEPTH => {
                    return Err(Refusal::not_done("its lane is behind"));
                }
                Some(earlier) => ahead.push(earlier),
                None => break,
            }
        }
        for earlier in ahead.iter().rev() {
            self.settle(earlier, self.deliver(earlier).await?).await?;
        }
        self.deliver(entry).await
    }

    async fn deliver(&self, entry: &Entry) -> Result<Option<String>, Refusal> {
        // Near the end of the receiver's record of an earlier try, another try could apply twice.
        if entry.age() > self.retention.duration().mul_f32(0.95) {
            return Ok(Some(UNACKNOWLEDGED.to_owned()));
        }
        let span = Span::start("outbox", SpanKind::Consumer, &entry.trace);
        span.set("messaging.destination.name", &entry.outbox);
        let delivered = span.over(self.courier.deliver(decode(&entry.effect)?)).await;
        span.conclude(delivered.as_ref().map_or_else(|refusal| &*refusal.reason, |()| "ok"));
        match delivered {
            Ok(()) => Ok(None),
            Err(refusal) if refusal.is_verdict() => Ok(Some(refusal.to_string())),
            Err(failure) => Err(failure),
        }
    }

    async fn settle(&self, entry: &Entry, park_because: Option<String>) -> Result<(), Refusal> {
        if park_because.is_none() && entry.lane.is_empty() {
            return self.shard.query(redis::cmd("XDEL").arg(&entry.outbox).arg(&entry.id)).await;
        }
        if let Some(cause) = &park_because {
            tracing::error!(outbox = entry.outbox, entry = entry.id, cause, "parked an outbox entry");
        }
        let (lanes, parked) = (Self::lanes(&entry.outbox), parked_key(&entry.outbox));
        self.shard
            .call(&SETTLE, &[&entry.outbox, &lanes, &parked], &(&entry.id, &entry.lane, park_because))
            .await
    }

    async fn read(&self, outbox: &str, first: &str, last: &str) -> Result<Vec<Entry>, Refusal> {
        type Fields = (Value, Vec<u8>, Value, String, Value, String, Value, String);
        let entries: Vec<(String, Fields)> = self
            .shard
            .query(redis::cmd("XRANGE").arg(outbox).arg(first).arg(last).arg("COUNT").arg(SWEEP_PAGE))
            .await?;
        let entry = |(id, (_, effect, _, lane, _, after, _, trace))| Entry {
            outbox: outbox.to_owned(),
            id,
            effect,
            lane,
            after,
            trace,
        };
        Ok(entries.into_iter().map(entry).collect())
    }

    async fn sweep_forever(self: Arc<Self>, outbox: String) {
        let mut failing = false;
        loop {
            tokio::time::sleep(SWEEP_INTERVAL).await;
            let outcome = self.sweep(&outbox).await;
            if let (Err(cause), false) = (&outcome, failing) {
                tracing::warn!(outbox, %cause, "cannot deliver an outbox; retrying");
            }
            failing = outcome.is_err();
        }
    }

    async fn sweep(&self, outbox: &str) -> Result<(), Refusal> {
        let last = (now_ms() - SWEEP_AGE_MS).to_string();
        let mut first = "-".to_owned();
        let mut outcome = Ok(());
        loop {
            let page = self.read(outbox, &first, &last).await?;
            if first == "-" {
                let parked = self.shard.query(redis::cmd("XLEN").arg(parked_key(outbox))).await?;
                METRICS.outbox(outbox, page.first().map(Entry::age).unwrap_or_default(), parked);
            }
            let Some(end) = page.last() else { return outcome };
            first = format!("({}", end.id);
            let size = page.len();
            let failures: Vec<Refusal> = stream::iter(page)
                .map(|entry| async move { self.settle(&entry, self.deliver_in_order(&entry).await?).await })
                .buffer_unordered(SWEEP_CONCURRENCY)
                .filter_map(|delivery| std::future::ready(delivery.err()))
                .collect()
                .await;
            // A whole page of failures means that the destination is down.
            let down = failures.len() == size;
            outcome = failures.into_iter().next().map_or(outcome, Err);
            if down {
                return outcome;
            }
        }
    }
}
