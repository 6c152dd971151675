//! Reading the journal, whole or as one player's history.

use std::sync::LazyLock;

use nythros_proto::ledger as proto;
use nythros_storage::{Script, StreamId, decode};
use nythros_types::{Asset, PlayerId, Refusal, check_length};
use serde::{Deserialize, Serialize};

use crate::Ledger;

pub const MAX_PAGE_ENTRIES: u32 = 1_000;
const MAX_REASON_CHARS: usize = 200;

static HISTORY: LazyLock<Script> = LazyLock::new(|| {
    Script::reading(&[], include_str!("../lua/history.lua"), |_| Some(Refusal::bad_cursor()))
});

/// Why a change was made, in its caller's words.
#[derive(Serialize)]
pub struct Reason(String);

impl Reason {
    pub fn parse(text: String) -> Result<Self, Refusal> {
        check_length("reason", &text, MAX_REASON_CHARS).map(|()| Self(text))
    }
}

/// Stored as a list of these fields. New ones go at the end.
#[derive(Deserialize)]
pub struct Entry {
    pub kind: String,
    /// `<caller>/<op key>`.
    pub op_name: String,
    pub uid: String,
    pub movements: Vec<Movement>,
    pub reason: String,
    pub players: Vec<String>,
    /// For each player, the position of their entry before this one, or an empty string.
    pub previous: Vec<String>,
}

#[derive(Deserialize)]
pub struct Movement {
    pub place: String,
    pub holder: String,
    pub asset: Asset,
    pub change: i64,
    pub after: i64,
}

impl Movement {
    /// The player who holds the place, unless it is an escrow.
    pub fn player(&self) -> Option<&str> {
        matches!(&*self.place, "balance" | "bag" | "equipment").then_some(&self.holder)
    }
}

impl Entry {
    pub fn describe(self, position: StreamId) -> proto::JournalEntry {
        let (caller, op_key) = self.op_name.split_once('/').unwrap_or_default();
        let movement = |Movement { place, holder, asset, change, after }| {
            let (item_id, currency) = asset.into_fields();
            proto::Movement { place, holder, item_id, currency, change, after }
        };
        proto::JournalEntry {
            position: position.to_string(),
            time_ms: position.ms,
            kind: self.kind,
            caller: caller.to_owned(),
            op_key: op_key.to_owned(),
            movements: self.movements.into_iter().map(movement).collect(),
            uid: self.uid,
            reason: self.reason,
            players: self.players,
        }
    }

    /// Without what is another player's business.
    fn describe_to(mut self, uid: &str, position: StreamId) -> proto::JournalEntry {
        self.movements.retain(|moved| moved.player().is_none_or(|player| player == uid));
        let mut entry = self.describe(position);
        if entry.caller.strip_prefix("player:").is_some_and(|caller| caller != uid) {
            entry.op_key.clear();
        }
        entry
    }
}

impl Ledger {
    pub async fn journal_after(
        &self,
        position: StreamId,
        limit: u32,
    ) -> Result<Vec<(StreamId, Entry)>, Refusal> {
        let mut range = redis::cmd("XRANGE");
        range.arg(&self.keys.journal).arg(format!("({position}")).arg("+").arg("COUNT").arg(limit);
        let entries: Vec<(StreamId, (String, Vec<u8>))> = self.shard.query(&range).await?;
        entries.into_iter().map(|(position, (_, packed))| Ok((position, decode(&packed)?))).collect()
    }

    pub async fn history(
        &self,
        uid: &PlayerId,
        start: Option<StreamId>,
        limit: u32,
    ) -> Result<proto::ListHistoryResponse, Refusal> {
        let arguments = (uid, start.map(|start| start.to_string()), limit);
        let (entries, next_cursor): (Vec<(String, Entry)>, _) =
            self.shard.call(&HISTORY, &[&self.keys.journal, &self.keys.heads], &arguments).await?;
        let describe = |(position, entry): (String, Entry)| {
            entry.describe_to(uid.as_str(), position.parse().unwrap_or_default())
        };
        Ok(proto::ListHistoryResponse { entries: entries.into_iter().map(describe).collect(), next_cursor })
    }
}
