//! Reading the journal, whole or as one player's history.

use std::sync::LazyLock;

use nythros_proto::ledger as proto;
use nythros_storage::{Script, StreamId, decode};
use nythros_types::{Asset, PlayerId, Refusal, check_length};
use serde::{Deserialize, Serialize};

use crate::Ledger;

pub const MAX_PAGE_ENTRIES: u32 = 1_000;
const MAX_PAGE_BYTES: usize = 1 << 20;
const MAX_REASON_CHARS: usize = 200;

static TRIM: LazyLock<Script> = LazyLock::new(|| Script::freeing(include_str!("../lua/trim.lua")));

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
}

impl Ledger {
    /// Reads on from a position, or from either end. The page is short if its entries are large.
    pub async fn journal_page(
        &self,
        past: Option<StreamId>,
        limit: u32,
        newest_first: bool,
    ) -> Result<Vec<(StreamId, Entry)>, Refusal> {
        let (command, start, end) = if newest_first { ("XREVRANGE", "+", "-") } else { ("XRANGE", "-", "+") };
        let mut range = redis::cmd(command);
        range.arg(&self.keys.journal).arg(past.map_or(start.to_owned(), |past| format!("({past}"))).arg(end);
        let entries: Vec<(StreamId, (String, Vec<u8>))> =
            self.shard.query(range.arg("COUNT").arg(limit)).await?;
        let mut bytes = 0;
        let fitting = entries.into_iter().take_while(|(_, (_, packed))| {
            let fits = bytes < MAX_PAGE_BYTES;
            bytes += packed.len();
            fits
        });
        fitting.map(|(position, (_, packed))| Ok((position, decode(&packed)?))).collect()
    }

    /// Read after a page, it tells whether that page may have had a gap before it.
    pub async fn trimmed_before(&self) -> Result<Option<StreamId>, Refusal> {
        self.shard.query(redis::cmd("GET").arg(&self.keys.trimmed)).await
    }

    pub async fn trim(&self, before: StreamId) -> Result<(), Refusal> {
        self.shard.call(&TRIM, &[&self.keys.journal, &self.keys.trimmed], &(before.to_string(),)).await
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
            let mut entry = entry.describe(position.parse().unwrap_or_default());
            entry.narrow_to(uid.as_str());
            entry
        };
        Ok(proto::ListHistoryResponse { entries: entries.into_iter().map(describe).collect(), next_cursor })
    }
}
