//! Currencies and items, and how they are dropped and rewarded.

use std::num::NonZeroU32;

use nythros_types::{Amount, ContentId, Slot};
use serde::Deserialize;

use super::{Id, one_of};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Currency {
    pub id: Id,
    pub name: Option<String>,
    #[serde(default = "yes")]
    pub tradable: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Item {
    pub id: Id,
    pub name: Option<String>,
    pub category: Option<ContentId>,
    #[serde(default = "yes")]
    pub tradable: bool,
    /// Makes it equipment.
    pub slot: Option<Slot>,
    #[serde(default)]
    pub max_hp: u32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DropTable {
    pub id: Id,
    #[serde(default)]
    pub no_drop_weight: u32,
    pub rows: Vec<DropRow>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DropRow {
    /// An item or a currency.
    pub item: Id,
    #[serde(default = "one")]
    pub weight: NonZeroU32,
    #[serde(default = "one_of")]
    pub min_count: Amount,
    /// Defaults to `min_count`.
    pub max_count: Option<Amount>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reward {
    /// An item or a currency.
    pub item: Id,
    #[serde(default = "one_of")]
    pub count: Amount,
}

fn yes() -> bool {
    true
}

fn one() -> NonZeroU32 {
    NonZeroU32::MIN
}
