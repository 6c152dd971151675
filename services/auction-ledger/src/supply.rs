//! What has been minted and burned.

use std::{collections::BTreeMap, sync::LazyLock};

use nythros_storage::{Script, StreamId, fault};
use nythros_types::{Asset, Refusal};

use crate::Ledger;

/// The weight of a total's high part; see `lua/supply.lua`.
const LOW_SPAN: i128 = 1 << 26;

static SNAPSHOT: LazyLock<Script> =
    LazyLock::new(|| Script::reading(&[], include_str!("../lua/snapshot.lua"), |_| None));

#[derive(Default)]
pub struct Turnover {
    pub minted: i128,
    pub burned: i128,
}

/// The totals as of one journal position. There is one for each caller and asset, so the content bounds them.
#[derive(Default)]
pub struct Supply {
    pub position: StreamId,
    pub by_caller: BTreeMap<(String, Asset), Turnover>,
    /// The fields that could not be read.
    pub damaged: Vec<String>,
}

impl Supply {
    fn add(&mut self, field: &str, value: &str) -> Option<()> {
        let [direction, asset, caller, part] = field.split(' ').collect::<Vec<_>>()[..] else { return None };
        let amount = i128::from(value.parse::<i64>().ok()?) * if part == "high" { LOW_SPAN } else { 1 };
        let totals =
            self.by_caller.entry((caller.to_owned(), asset.to_owned().try_into().ok()?)).or_default();
        *(if direction == "minted" { &mut totals.minted } else { &mut totals.burned }) += amount;
        Some(())
    }
}

impl Ledger {
    pub async fn supply(&self) -> Result<Supply, Refusal> {
        let (position, fields): (String, Vec<String>) =
            self.shard.call(&SNAPSHOT, &[&self.keys.journal, &self.keys.supply], &()).await?;
        let position = position.parse().map_err(|error| fault("bad journal position", error))?;
        let mut supply = Supply { position, ..Supply::default() };
        for pair in fields.chunks_exact(2) {
            if supply.add(&pair[0], &pair[1]).is_none() {
                supply.damaged.push(format!("supply {}", pair[0]));
            }
        }
        Ok(supply)
    }
}
