//! Stored progress: `progress:<uid>`, a hash of quest id → state, in the bucket of the uid.

use std::{
    collections::HashMap,
    sync::{Arc, LazyLock},
};

use nythros_once::{Op, Outbox, Retention};
use nythros_storage::{Buckets, Script, Shard, decode};
use nythros_types::{ContentId, PlayerId, Progress, Refusal, Stack, now_ms, random_hex};

use crate::{
    book::{QuestBook, States},
    courier::{Effect, Paymaster},
    error::QuestError,
};

/// The outbox's one destination.
pub const LEDGER: &str = "ledger";

static REPORT: LazyLock<Script> = LazyLock::new(|| script(include_str!("../lua/report.lua")));
static CLAIM: LazyLock<Script> = LazyLock::new(|| script(include_str!("../lua/claim.lua")));

fn script(body: &str) -> Script {
    nythros_once::script(&[include_str!("../lua/progress.lua")], body, QuestError::decode)
}

pub struct Quests {
    pub book: QuestBook,
    pub buckets: Buckets<Arc<Outbox<Paymaster>>>,
    pub retention: Retention,
}

impl Quests {
    pub async fn bind(&self, op: &Op) -> Result<(), Refusal> {
        op.bind(&self.buckets.of(op.name()).shard).await
    }

    pub fn outboxes(&self) -> Vec<&Outbox<Paymaster>> {
        self.buckets.iter().map(Arc::as_ref).collect()
    }

    pub async fn states(&self, uid: &PlayerId) -> Result<States, Refusal> {
        let (shard, key) = self.locate(uid);
        let packed: HashMap<String, Vec<u8>> = shard.query(redis::cmd("HGETALL").arg(key)).await?;
        packed.into_iter().map(|(id, state)| Ok((id, decode(&state)?))).collect()
    }

    /// Gives the quests that this completed.
    pub async fn count(
        &self,
        op: &Op,
        uid: &PlayerId,
        progress: &[Progress],
    ) -> Result<Vec<String>, Refusal> {
        let now = now_ms();
        let (events, chains, periods) = self.book.plan(progress, now);
        self.buckets
            .of(uid)
            .commit(op, &REPORT, &[&self.locate(uid).1], &(uid, now, events, chains, periods))
            .await
    }

    pub async fn reward(&self, op: &Op, uid: &PlayerId, id: &ContentId) -> Result<Vec<Stack>, Refusal> {
        let quest = self.book.content.quests.get(id);
        let rewards = quest.map(|quest| self.book.content.stacks(&quest.rewards)).unwrap_or_default();
        // Drawn afresh, since a reset lets the same player earn the same quest again.
        let op_key = format!("{id}:{}", random_hex::<16>());
        let payment = Effect::Pay { op_key, uid: uid.clone(), quest: id.clone(), rewards };
        let (outbox, now) = (self.buckets.of(uid), now_ms());
        let arguments = (id, quest.map(|quest| quest.required), self.book.period(id, now), now, payment);
        outbox.commit(op, &CLAIM, &[&self.locate(uid).1, &outbox.key(LEDGER)], &arguments).await
    }

    /// Forgets the named quests, or all if none is named.
    pub async fn forget(&self, uid: &PlayerId, quest_ids: &[String]) -> Result<(), Refusal> {
        let (shard, key) = self.locate(uid);
        shard
            .query(redis::cmd(if quest_ids.is_empty() { "DEL" } else { "HDEL" }).arg(key).arg(quest_ids))
            .await
    }

    fn locate(&self, uid: &PlayerId) -> (&Shard, String) {
        let shard = &self.buckets.of(uid).shard;
        (shard, shard.key_of("progress", uid))
    }
}
