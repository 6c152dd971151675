//! Listings.

use std::sync::LazyLock;

use nythros_once::{Op, OpName};
use nythros_storage::Script;
use nythros_types::{Amount, Asset, AuctionId, ContentId, MailId, PlayerId, Refusal, Stack};
use serde::{Deserialize, Serialize};

use crate::{Ledger, change_script, error::LedgerError, parcels::PARCEL};

const MAX_LISTINGS_PER_SELLER: u32 = 1_000;
const CLOSING: &[&str] = &[PARCEL, include_str!("../lua/listing.lua")];

static SELL: LazyLock<Script> = LazyLock::new(|| change_script(&[], include_str!("../lua/sell.lua")));
static BUY: LazyLock<Script> = LazyLock::new(|| change_script(CLOSING, include_str!("../lua/buy.lua")));
static CANCEL: LazyLock<Script> = LazyLock::new(|| change_script(CLOSING, include_str!("../lua/cancel.lua")));

#[derive(Serialize, Deserialize)]
pub struct Listing {
    pub seller: PlayerId,
    pub item: ContentId,
    pub count: Amount,
    pub price: Amount,
    pub currency: ContentId,
    /// Unix milliseconds, set by the script.
    #[serde(skip_serializing)]
    pub listed: i64,
}

impl Ledger {
    pub async fn listing(&self, id: &AuctionId) -> Result<Listing, Refusal> {
        self.shard.record(&self.keys.listings, id).await?.ok_or(LedgerError::NoListing.into())
    }

    pub async fn list(&self, name: OpName, listing: &Listing) -> Result<AuctionId, Refusal> {
        let Listing { seller, item, count, price, currency, .. } = listing;
        let op = name.request("sell", &(seller, item, count, price, currency))?;
        let refusal = self.unmintable(&[Stack(Asset::Money(currency.clone()), *price)]);
        let bag = self.bag_key(seller);
        let keys = self.keys.books(&bag, &[&self.keys.listings, &self.keys.listings_by_seller]);
        op.run(&self.shard, &SELL, &keys, &(AuctionId::random(), listing, MAX_LISTINGS_PER_SELLER, refusal))
            .await
    }

    pub async fn purchase(
        &self,
        name: OpName,
        buyer: &PlayerId,
        id: &AuctionId,
        currency: &ContentId,
        price: Amount,
    ) -> Result<MailId, Refusal> {
        let op = name.request("buy", &(buyer, id, currency, price))?;
        self.close(&op, &BUY, buyer, &(buyer, id, currency, price, MailId::random())).await
    }

    pub async fn take_down(
        &self,
        name: OpName,
        seller: &PlayerId,
        id: &AuctionId,
    ) -> Result<MailId, Refusal> {
        self.close(&name.request("cancel", &(seller, id))?, &CANCEL, seller, &(seller, id, MailId::random()))
            .await
    }

    async fn close(
        &self,
        op: &Op,
        script: &Script,
        uid: &PlayerId,
        arguments: &impl Serialize,
    ) -> Result<MailId, Refusal> {
        let (bag, keys) = (self.bag_key(uid), &self.keys);
        let keys = keys.books(
            &bag,
            &[&keys.listings, &keys.listings_by_seller, &keys.parcels, &keys.mail_outbox, &keys.mail_lanes],
        );
        self.outbox.commit(op, script, &keys, arguments).await
    }
}
