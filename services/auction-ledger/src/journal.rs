//! Reading the journal.

use nythros_storage::{StreamId, decode};
use nythros_types::{Asset, PlayerId, Refusal};
use serde::Deserialize;

use crate::Ledger;

pub const MAX_PAGE_ENTRIES: u32 = 1_000;

/// Stored as a list of these fields. New ones go at the end.
#[derive(Deserialize)]
pub struct Entry {
    pub kind: String,
    /// `<caller>/<op key>`.
    pub op_name: String,
    pub uid: PlayerId,
    pub movements: Vec<Movement>,
}

#[derive(Deserialize)]
pub struct Movement {
    pub place: String,
    pub holder: String,
    pub asset: Asset,
    pub change: i64,
    pub after: i64,
}

impl Ledger {
    pub async fn journal_after(
        &self,
        position: StreamId,
        limit: u32,
    ) -> Result<Vec<(StreamId, Entry)>, Refusal> {
        let entries: Vec<(StreamId, (String, Vec<u8>))> = self
            .shard
            .query(
                redis::cmd("XRANGE")
                    .arg(&self.keys.journal)
                    .arg(format!("({position}"))
                    .arg("+")
                    .arg("COUNT")
                    .arg(limit),
            )
            .await?;
        entries.into_iter().map(|(position, (_, packed))| Ok((position, decode(&packed)?))).collect()
    }
}
