//! Selling, buying and bidding. The rules are in `lua/listing.lua` and the scripts that include it.

mod browsing;

use std::sync::LazyLock;

pub use browsing::{Scope, View};
use nythros_content::{ListingSeconds, Percent};
use nythros_once::{Op, OpName};
use nythros_proto::auction as proto;
use nythros_storage::Script;
use nythros_types::{Amount, Asset, AuctionId, ContentId, MailId, PlayerId, Refusal};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{CLOCK, Ledger, PARCEL, SUPPLY, change_script, error::LedgerError, journal::Reason};

/// The field of `frozen` that pauses the market. It is no uid.
pub const PAUSED: &str = "*";

static SELL: LazyLock<Script> = LazyLock::new(|| market_script(include_str!("../lua/sell.lua")).joint(1));
static BUY: LazyLock<Script> = LazyLock::new(|| market_script(include_str!("../lua/buy.lua")).joint(1));
static BID: LazyLock<Script> = LazyLock::new(|| market_script(include_str!("../lua/bid.lua")).joint(1));
static CANCEL: LazyLock<Script> = LazyLock::new(|| market_script(include_str!("../lua/cancel.lua")));
static TAKE_DOWN: LazyLock<Script> = LazyLock::new(|| market_script(include_str!("../lua/take_down.lua")));
static END: LazyLock<Script> = LazyLock::new(|| market_script(include_str!("../lua/end_listing.lua")));

pub fn market_script(body: &str) -> Script {
    change_script(&[SUPPLY, PARCEL, include_str!("../lua/listing.lua")], &format!("start_trade(...)\n{body}"))
}

/// What a seller asks for.
#[derive(Serialize)]
pub struct Offer {
    pub seller: PlayerId,
    pub item: ContentId,
    pub count: Amount,
    pub currency: ContentId,
    pub price: Option<Amount>,
    pub min_bid: Option<Amount>,
}

#[derive(Deserialize)]
pub struct Listing {
    seller: String,
    pub item: ContentId,
    pub count: i64,
    pub currency: ContentId,
    price: Option<i64>,
    listed: i64,
    ends: i64,
    min_bid: Option<i64>,
    pub bid: Option<i64>,
    bidder: Option<String>,
}

impl Listing {
    pub fn describe(self, auction_id: String) -> proto::Listing {
        proto::Listing {
            auction_id,
            seller_uid: self.seller,
            item_id: self.item.into(),
            count: self.count,
            price: self.price.unwrap_or(0),
            currency: self.currency.into(),
            listed_at_ms: self.listed,
            ends_at_ms: self.ends,
            bid: self.bid.unwrap_or(0),
            bidder_uid: self.bidder.unwrap_or_default(),
            min_bid: self.min_bid.unwrap_or(0),
        }
    }
}

#[derive(Serialize)]
struct Rules {
    fee: Percent,
    step: Percent,
    extension: u16,
    mail_sellers: bool,
}

/// A purchase or a bid: by whom, on what, in which currency and for how much.
pub type Tender = (PlayerId, AuctionId, ContentId, Amount);

impl Ledger {
    pub async fn listing(&self, id: &AuctionId) -> Result<Listing, Refusal> {
        self.shard.record(&self.keys.listings, id).await?.ok_or(LedgerError::NoListing.into())
    }

    pub async fn list(
        &self,
        name: OpName,
        offer: Offer,
        seconds: Option<ListingSeconds>,
    ) -> Result<AuctionId, Refusal> {
        let op = name.request("sell", &(&offer, seconds))?;
        let (lot, money) = (Asset::Item(offer.item.clone()), Asset::Money(offer.currency.clone()));
        let refusal = self.unmintable([&money]).or_else(|| self.untradable([&lot, &money]));
        let category = self.content.items.get(&offer.item).and_then(|item| item.category.as_ref());
        let seconds = seconds.unwrap_or(self.content.market.listing_seconds);
        self.on_market(&op, &SELL, (AuctionId::random(), offer, category, seconds, refusal)).await
    }

    pub async fn purchase(&self, name: OpName, tender: Tender) -> Result<MailId, Refusal> {
        self.on_market(&name.request("buy", &tender)?, &BUY, tender).await
    }

    /// Gives the listing's end and no mail id, or if it bought the lot, 0 and the mail id.
    pub async fn place_bid(&self, name: OpName, tender: Tender) -> Result<(i64, String), Refusal> {
        self.on_market(&name.request("bid", &tender)?, &BID, tender).await
    }

    pub async fn unlist(&self, name: OpName, seller: &PlayerId, id: &AuctionId) -> Result<MailId, Refusal> {
        self.on_market(&name.request("cancel", &(seller, id))?, &CANCEL, (seller, id)).await
    }

    pub async fn remove_listing(
        &self,
        name: OpName,
        id: &AuctionId,
        confiscate: bool,
        reason: Reason,
    ) -> Result<(), Refusal> {
        let arguments = (id, confiscate, reason);
        self.on_market(&name.request("take_down", &arguments)?, &TAKE_DOWN, arguments).await
    }

    /// Says whether this call ended it.
    pub async fn end_listing(&self, id: &str) -> Result<bool, Refusal> {
        self.on_market(&OpName::drawn_for(CLOCK).request("end", &id)?, &END, (id,)).await
    }

    pub async fn on_market<T: DeserializeOwned>(
        &self,
        op: &Op,
        script: &Script,
        arguments: impl Serialize,
    ) -> Result<T, Refusal> {
        let market = &self.content.market;
        let rules = Rules {
            fee: market.fee_percent,
            step: market.bid_step_percent,
            extension: market.extension_seconds,
            mail_sellers: market.mail_sellers,
        };
        self.outbox.commit(op, script, &self.keys.for_market(), &(MailId::random(), rules, arguments)).await
    }
}
