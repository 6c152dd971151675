//! The shape of the content file. `docs/content.md` describes each key.

mod boards;
mod goods;
mod market;
mod quests;
mod world;

pub use boards::*;
pub use goods::*;
pub use market::*;
use nythros_types::{Amount, ContentId};
pub use quests::*;
use serde::Deserialize;
pub use world::*;

use crate::Located;

pub type Id = Located<ContentId>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct File {
    pub player: Player,
    pub currency: Vec<Currency>,
    pub item: Vec<Item>,
    pub drop_table: Vec<DropTable>,
    pub monster: Vec<Monster>,
    pub npc: Vec<Npc>,
    pub map: Vec<Map>,
    pub quest: Vec<Quest>,
    pub chain: Vec<Chain>,
    pub board: Vec<Board>,
    pub market: Market,
    pub filter: Filter,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Filter {
    pub words: Vec<Located<String>>,
    pub action: FilterAction,
}

/// What becomes of a text that has a listed word.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FilterAction {
    #[default]
    Mask,
    Refuse,
}

fn one_of() -> Amount {
    Amount::ONE
}
