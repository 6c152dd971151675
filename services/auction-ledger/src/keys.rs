//! The ledger's keys.

use nythros_once::Outbox;
use nythros_types::PlayerId;

use crate::{Ledger, courier::Couriers};

pub const DESTINATIONS: [&str; 3] = ["mail", "quest", "feed"];

pub struct Keys {
    /// Stream of packed entries.
    pub journal: String,
    /// Hash: `<uid> $<currency>` → amount. One hash, so that a script can pay a player whom only a listing names.
    pub balances: String,
    /// Set of the uids that ever had a bag, so that the audit scans no keyspace.
    pub bag_owners: String,
    /// Hash: `<minted|burned> <asset> <caller> <high|low>` → a part of the total.
    pub supply: String,
    /// Hash: uid → record.
    pub equipment: String,
    /// Hash: listing id → record.
    pub listings: String,
    /// Sorted set of `<seller> <listing id>`, for ranges by seller.
    pub listings_by_seller: String,
    /// Hash: mail id → record.
    pub parcels: String,
    pub mail_outbox: String,
    pub mail_lanes: String,
    pub quest_outbox: String,
    pub quest_lanes: String,
    pub feed_outbox: String,
}

impl Keys {
    pub fn new(outbox: &Outbox<Couriers>) -> Self {
        let key = |name| outbox.shard.key(name);
        let [mail_outbox, quest_outbox, feed_outbox] =
            DESTINATIONS.map(|destination| outbox.key(destination));
        Self {
            journal: key("journal"),
            balances: key("balances"),
            bag_owners: key("bag-owners"),
            supply: key("supply"),
            equipment: key("equipment"),
            listings: key("listings"),
            listings_by_seller: key("listings-by-seller"),
            parcels: key("parcels"),
            mail_lanes: Outbox::<Couriers>::lanes(&mail_outbox),
            quest_lanes: Outbox::<Couriers>::lanes(&quest_outbox),
            mail_outbox,
            quest_outbox,
            feed_outbox,
        }
    }

    /// The five keys that `books.lua` expects first, then a script's own.
    pub fn books<'a>(&'a self, bag: &'a str, own: &[&'a str]) -> Vec<&'a str> {
        [&[&self.journal, &self.balances, bag, &self.bag_owners, &self.supply], own].concat()
    }
}

impl Ledger {
    /// Hash: item id → count.
    pub fn bag_key(&self, uid: &PlayerId) -> String {
        self.shard.key_of("bag", uid)
    }
}
