//! Pages of players, as `lua/roll.lua` returns them.

use nythros_proto::profile as proto;
use nythros_types::{PlayerId, Refusal, page_size};
use serde::Deserialize;

use crate::Social;

const DEFAULT_PAGE_PLAYERS: u32 = 100;
const MAX_PAGE_PLAYERS: u32 = 1_000;

/// The uids, their cards, and the next cursor.
#[derive(Deserialize)]
pub struct Roll(String, String, String);

impl From<Roll> for proto::Roll {
    fn from(Roll(uids, cards, next_cursor): Roll) -> Self {
        let (names, online) =
            cards.split_terminator('\n').map(|card| (name_on(card), card.starts_with('1'))).unzip();
        Self { uids: uids.split_terminator('\n').map(String::from).collect(), names, online, next_cursor }
    }
}

pub fn name_on(card: &str) -> String {
    card.get(1..).unwrap_or_default().to_owned()
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    ByUid,
    ByArrival,
}

impl Order {
    pub fn check_cursor(self, cursor: &str) -> Result<(), Refusal> {
        let is_valid = match self {
            Self::ByUid => PlayerId::parse("cursor", cursor).is_ok(),
            Self::ByArrival => cursor.parse::<u64>().is_ok(),
        };
        if is_valid || cursor.is_empty() { Ok(()) } else { Err(Refusal::bad_cursor()) }
    }
}

pub fn players_per_page(limit: u32) -> Result<u32, Refusal> {
    page_size(limit, DEFAULT_PAGE_PLAYERS, MAX_PAGE_PLAYERS)
}

impl Social {
    /// Reads from the player's own set of this name.
    pub async fn read_roll(
        &self,
        set: &str,
        uid: String,
        order: Order,
        cursor: &str,
        limit: u32,
    ) -> Result<proto::Roll, Refusal> {
        let key = self.graph.shard.key_of(set, PlayerId::parse("uid", uid)?);
        order.check_cursor(cursor)?;
        let roll: Roll =
            self.graph.run(&self.graph.scripts.list, &[key], &(cursor, limit, order == Order::ByUid)).await?;
        Ok(roll.into())
    }
}
