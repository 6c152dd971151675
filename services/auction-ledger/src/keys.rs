//! The ledger's keys. Besides these, `bag:<uid>` is a hash of item id → count, and `sales:<item id>` is a
//! list of the latest sales.

use nythros_once::Outbox;

use crate::courier::Couriers;

pub const DESTINATIONS: [&str; 3] = ["mail", "quest", "feed"];

pub struct Keys {
    /// Stream of packed entries.
    pub journal: String,
    /// The position before which the journal was trimmed.
    pub trimmed: String,
    /// Hash: `<uid> $<currency>` → amount.
    pub balances: String,
    /// Hash: uid → the position of the last entry in their history.
    pub heads: String,
    /// Hash with a field for each frozen uid, and `*` while the market is paused.
    pub frozen: String,
    /// Set of the uids that ever had a bag, so that the audit scans no keyspace.
    pub bag_owners: String,
    /// Hash: `<minted|burned> <asset> <caller> <high|low>` → a part of the total.
    pub supply: String,
    /// Set of the currencies that were ever minted.
    pub currencies: String,
    /// Hash: mail id → record.
    pub parcels: String,
    /// Sorted set of the mail ids of gifts, by their expiry.
    pub parcel_expiry: String,
    pub mail_outbox: String,
    pub mail_lanes: String,
    /// Hash: listing id → record.
    pub listings: String,
    /// Sorted set; see `market/browsing.rs`.
    pub listing_index: String,
    /// Hash: uid → record.
    pub equipment: String,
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
            trimmed: key("journal-trimmed"),
            balances: key("balances"),
            heads: key("heads"),
            frozen: key("frozen"),
            bag_owners: key("bag-owners"),
            supply: key("supply"),
            currencies: key("currencies"),
            parcels: key("parcels"),
            parcel_expiry: key("parcel-expiry"),
            listings: key("listings"),
            listing_index: key("listing-index"),
            equipment: key("equipment"),
            mail_lanes: Outbox::<Couriers>::lanes(&mail_outbox),
            quest_lanes: Outbox::<Couriers>::lanes(&quest_outbox),
            mail_outbox,
            quest_outbox,
            feed_outbox,
        }
    }

    /// For a script that moves only existing money.
    pub fn for_money(&self) -> [&str; 4] {
        [&self.journal, &self.balances, &self.heads, &self.frozen]
    }

    /// For `books.lua` and `supply.lua`, then a script's own.
    pub fn for_supply<'a>(&'a self, own: &[&'a str]) -> Vec<&'a str> {
        [&self.for_money()[..], &[&self.bag_owners, &self.supply, &self.currencies], own].concat()
    }

    /// For `parcel.lua` too.
    pub fn for_parcels(&self) -> Vec<&str> {
        self.for_supply(&[&self.parcels, &self.parcel_expiry, &self.mail_outbox, &self.mail_lanes])
    }

    /// For `listing.lua` too.
    pub fn for_market(&self) -> Vec<&str> {
        [&self.for_parcels()[..], &[&self.listings, &self.listing_index]].concat()
    }
}
