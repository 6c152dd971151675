//! Reading the market. One sorted set, with all scores equal, holds every order of the listings, so a page is
//! one range of it. `index_members` in `lua/listing.lua` writes the members:
//!
//! | Member | Order |
//! |---|---|
//! | `$<currency> <scope> <unit price><listed at><id>` | by price |
//! | `e <scope> <ends at><id>` | by ending |
//!
//! Each number is a big-endian double, whose bytes sort as its value does.

use nythros_proto::auction as proto;
use nythros_storage::decode;
use nythros_types::{ContentId, PlayerId, Refusal, now_ms};

use super::{Listing, PAUSED};
use crate::Ledger;

const NUMBER_BYTES: usize = 8;
const MAX_CURSOR_BYTES: usize = 256;
/// Above the first byte of every number.
const PAST_ALL: u8 = 0xff;

pub enum Scope {
    All,
    Item(ContentId),
    Category(ContentId),
    Seller(PlayerId),
    Bidder(PlayerId),
}

/// One order of some of the listings.
pub struct View {
    prefix: String,
    is_by_end: bool,
    descending: bool,
}

impl View {
    /// By the price in this currency, or without one by ending.
    pub fn new(scope: Scope, currency: Option<ContentId>, descending: bool) -> Self {
        let scope = match scope {
            Scope::All => "*".to_owned(),
            Scope::Item(id) => format!("i:{id}"),
            Scope::Category(id) => format!("c:{id}"),
            Scope::Seller(uid) => format!("s:{uid}"),
            Scope::Bidder(uid) => format!("b:{uid}"),
        };
        let order = currency.as_ref().map_or("e".to_owned(), |currency| format!("${currency}"));
        Self { prefix: format!("{order} {scope} "), is_by_end: currency.is_none(), descending }
    }

    fn bound(&self, rest: &[u8]) -> Vec<u8> {
        [b"(", self.prefix.as_bytes(), rest].concat()
    }

    fn id_in(&self, member: &[u8]) -> String {
        let start = self.prefix.len() + NUMBER_BYTES * if self.is_by_end { 1 } else { 2 };
        String::from_utf8_lossy(member.get(start..).unwrap_or_default()).into_owned()
    }
}

impl Ledger {
    /// Gives the listings and the next cursor. With `open_only`, those that wait to be ended are left out.
    pub async fn page(
        &self,
        view: &View,
        open_only: bool,
        cursor: &str,
        limit: u32,
    ) -> Result<(Vec<proto::Listing>, String), Refusal> {
        let cursor = hex::decode(cursor).ok().filter(|cursor| cursor.len() <= MAX_CURSOR_BYTES);
        let (cursor, now) = (cursor.ok_or_else(Refusal::bad_cursor)?, now_ms());
        let low = if open_only && view.is_by_end { (now as f64).to_be_bytes().to_vec() } else { Vec::new() };
        let (from, to) = match (view.descending, cursor.is_empty()) {
            (false, _) => (cursor.max(low), vec![PAST_ALL]),
            (true, true) => (vec![PAST_ALL], low),
            (true, false) => (cursor, low),
        };
        let mut members = self.index_range(view, &from, &to, limit + 1).await?;
        let is_last = members.len() <= limit as usize;
        members.truncate(limit as usize);
        let Some(last) = members.last() else { return Ok(Default::default()) };
        let next_cursor = if is_last { String::new() } else { hex::encode(&last[view.prefix.len()..]) };
        let ids: Vec<String> = members.iter().map(|member| view.id_in(member)).collect();
        let records: Vec<Option<Vec<u8>>> =
            self.shard.popular_read(redis::cmd("HMGET").arg(&self.keys.listings).arg(&ids)).await?;
        let mut listings = Vec::with_capacity(ids.len());
        // One that has no record was sold between the two reads.
        for (id, packed) in ids.into_iter().zip(records).filter_map(|(id, packed)| Some((id, packed?))) {
            listings.push(decode::<Listing>(&packed)?.describe(id));
        }
        listings.retain(|listing| !open_only || listing.ends_at_ms > now);
        Ok((listings, next_cursor))
    }

    pub async fn is_paused(&self) -> Result<bool, Refusal> {
        self.shard.popular_read(redis::cmd("HEXISTS").arg(&self.keys.frozen).arg(PAUSED)).await
    }

    /// The ids of listings whose time is up.
    pub async fn overdue_listings(&self, limit: u32) -> Result<Vec<String>, Refusal> {
        let view = View::new(Scope::All, None, false);
        let members = self.index_range(&view, &[], &(now_ms() as f64).to_be_bytes(), limit).await?;
        Ok(members.iter().map(|member| view.id_in(member)).collect())
    }

    pub async fn sales(&self, item: &ContentId, limit: u32) -> Result<Vec<proto::Sale>, Refusal> {
        let mut range = redis::cmd("LRANGE");
        range.arg(self.shard.key_of("sales", item)).arg(0).arg(limit - 1);
        let describe = |packed: &Vec<u8>| {
            decode(packed).map(|(sold_at_ms, count, price, currency)| proto::Sale {
                sold_at_ms,
                count,
                price,
                currency,
            })
        };
        self.shard.popular_read::<Vec<Vec<u8>>>(&range).await?.iter().map(describe).collect()
    }

    async fn index_range(
        &self,
        view: &View,
        from: &[u8],
        to: &[u8],
        limit: u32,
    ) -> Result<Vec<Vec<u8>>, Refusal> {
        let mut range = redis::cmd("ZRANGE");
        range.arg(&self.keys.listing_index).arg(view.bound(from)).arg(view.bound(to)).arg("BYLEX");
        self.shard
            .popular_read(range.arg(view.descending.then_some("REV")).arg("LIMIT").arg(0).arg(limit))
            .await
    }
}
