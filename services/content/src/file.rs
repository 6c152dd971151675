//! The shape of the content file. `docs/content.md` describes each key.

use std::{
    fmt,
    num::{NonZeroU16, NonZeroU32},
    ops::Deref,
};

use nythros_types::{Amount, BoardId, ChannelId, ContentId, QuestKind, Slot};
use serde::{Deserialize, Serialize};

use crate::Schedule;

/// A value and where the file has it.
#[derive(Clone, Debug, Deserialize)]
#[serde(transparent)]
pub struct Located<T>(toml::Spanned<T>);

impl<T> Located<T> {
    pub(crate) fn offset(&self) -> usize {
        self.0.span().start
    }
}

impl<T> Deref for Located<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.get_ref()
    }
}

impl<T: AsRef<str>> AsRef<str> for Located<T> {
    fn as_ref(&self) -> &str {
        self.0.get_ref().as_ref()
    }
}

impl<T: fmt::Display> fmt::Display for Located<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.get_ref().fmt(formatter)
    }
}

pub type Id = Located<ContentId>;

/// `[x, y]`.
pub type Point = (i16, i16);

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

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Market {
    pub fee_percent: Percent,
    pub bid_step_percent: Percent,
    pub listing_seconds: ListingSeconds,
    pub extension_seconds: u16,
    pub mail_sellers: bool,
}

impl Default for Market {
    fn default() -> Self {
        Self {
            fee_percent: Percent(0),
            bid_step_percent: Percent(500),
            listing_seconds: ListingSeconds(48 * 3600),
            extension_seconds: 60,
            mail_sellers: false,
        }
    }
}

/// Kept in hundredths of a percent.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct Percent(u16);

impl TryFrom<f64> for Percent {
    type Error = &'static str;

    fn try_from(percent: f64) -> Result<Self, Self::Error> {
        let hundredths = (percent * 100.0).round();
        let is_valid = (0.0..=100.0).contains(&percent) && hundredths / 100.0 == percent;
        is_valid
            .then_some(Self(hundredths as u16))
            .ok_or("a percentage runs from 0 to 100, with up to two decimals")
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "u32")]
pub struct ListingSeconds(u32);

impl TryFrom<u32> for ListingSeconds {
    type Error = &'static str;

    fn try_from(seconds: u32) -> Result<Self, Self::Error> {
        let is_valid = (1..=30 * 86_400).contains(&seconds);
        is_valid.then_some(Self(seconds)).ok_or("a listing lasts from 1 to 2592000 seconds, which is 30 days")
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Board {
    pub id: Located<BoardId>,
    pub name: Option<String>,
    #[serde(default)]
    pub scoring: Scoring,
    #[serde(default)]
    pub wins: Wins,
    #[serde(default)]
    pub ties: Ties,
    pub season: Option<Schedule>,
    pub keep_seasons: Option<NonZeroU16>,
    #[serde(default)]
    pub rewards: Vec<RankReward>,
}

/// What a reported score does to the player's last.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scoring {
    #[default]
    Replace,
    Best,
    Add,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Wins {
    #[default]
    High,
    Low,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ties {
    /// Descending byte order.
    #[default]
    Uid,
    First,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RankReward {
    /// The first and the last.
    pub ranks: Located<(u32, u32)>,
    pub items: Vec<Reward>,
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

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Player {
    pub hp: NonZeroU32,
    pub damage: u32,
    /// 0 leaves revival to `player:revive`.
    pub revive_seconds: u16,
}

impl Default for Player {
    fn default() -> Self {
        Self { hp: const { NonZeroU32::new(100).unwrap() }, damage: 10, revive_seconds: 10 }
    }
}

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
pub struct Monster {
    pub id: Id,
    pub name: Option<String>,
    pub hp: NonZeroU32,
    #[serde(default)]
    pub damage: u32,
    pub drops: Option<Id>,
    #[serde(default = "seconds::<5>")]
    pub respawn_seconds: NonZeroU16,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Npc {
    pub id: Id,
    pub name: Option<String>,
    /// With a map and a position, players must have it in view to talk to it.
    pub map: Option<Id>,
    pub position: Option<Point>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Map {
    pub id: Id,
    pub name: Option<String>,
    pub channels: Vec<Located<ChannelId>>,
    #[serde(default = "default_soft_capacity")]
    pub soft_capacity: u32,
    #[serde(default)]
    pub capacity: u32,
    #[serde(default)]
    pub view: View,
    #[serde(default)]
    pub start: Point,
    /// Around `start`, where nobody is hit.
    pub safe_radius: Option<u16>,
    #[serde(default)]
    pub pvp: bool,
    #[serde(default = "seconds::<300>")]
    pub drop_seconds: NonZeroU16,
    #[serde(default)]
    pub spawns: Vec<Spawn>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum View {
    /// An entity's own cell of 10 × 10 and the eight around it.
    #[default]
    Grid,
    Whole,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spawn {
    pub id: Id,
    pub monster: Id,
    pub anchor: Point,
    #[serde(default)]
    pub patrol_radius: u16,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Quest {
    pub id: Id,
    pub name: Option<String>,
    pub kind: QuestKind,
    pub target: Id,
    #[serde(default = "one_of")]
    pub required: Amount,
    #[serde(default)]
    pub rewards: Vec<Reward>,
    pub reset: Option<Schedule>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reward {
    /// An item or a currency.
    pub item: Id,
    #[serde(default = "one_of")]
    pub count: Amount,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Chain {
    pub id: Id,
    pub name: Option<String>,
    pub quests: Located<Vec<Id>>,
}

fn yes() -> bool {
    true
}

fn one() -> NonZeroU32 {
    NonZeroU32::MIN
}

fn one_of() -> Amount {
    Amount::ONE
}

fn seconds<const SECONDS: u16>() -> NonZeroU16 {
    const { NonZeroU16::new(SECONDS).unwrap() }
}

fn default_soft_capacity() -> u32 {
    200
}
