//! The ledger: every unit of money and every item is in exactly one of its places.
//!
//! - `keys` names the places. All are in one shard, so one script commits a change with its journal
//!   entry, its op record and its effects.
//! - `payments`, `equipment`, `market` and `parcels` call those scripts; `lua/books.lua` is the bookkeeping
//!   that they share. `clock` ends what is overdue, and `erasure` removes a player.
//! - `holdings`, `journal` and `supply` read, and `audit` recounts.
//! - `courier` carries effects to other services, and `news` words the pushes.

mod audit;
mod clock;
mod courier;
mod equipment;
mod erasure;
mod error;
mod grpc;
mod holdings;
mod journal;
mod keys;
mod market;
mod news;
mod parcels;
mod payments;
mod supply;

use std::sync::Arc;

use nythros_content::{Content, ContentConfig};
use nythros_once::{Outbox, Retention};
use nythros_proto::{
    auction::auction_service_server::AuctionServiceServer,
    ledger::{inventory_service_server::InventoryServiceServer, ledger_service_server::LedgerServiceServer},
    parcel::parcel_service_server::ParcelServiceServer,
};
use nythros_serving::{ClientConfig, Herald, Host, Starting};
use nythros_storage::{Acknowledge, RedisConfig, Script, Shard, Store};
use nythros_types::{Asset, LetterError};

use crate::{courier::Couriers, error::LedgerError, keys::Keys};

const FORMAT_VERSION: u32 = 1;
/// The caller of changes that time makes. No key's name has a colon.
const CLOCK: &str = "ledger:clock";
const SUPPLY: &str = include_str!("../lua/supply.lua");
const PARCEL: &str = include_str!("../lua/parcel.lua");

#[derive(Debug, clap::Args)]
pub struct Config {
    #[command(flatten)]
    client: ClientConfig,
    /// The mail service, as host:port
    #[arg(long, env = "NYTHROS_MAIL_SERVICE")]
    mail_service: String,
    /// The quest service, as host:port
    #[arg(long, env = "NYTHROS_QUEST_SERVICE")]
    quest_service: String,
    /// The social service, as host:port
    #[arg(long, env = "NYTHROS_SOCIAL_SERVICE")]
    social_service: String,
    #[command(flatten)]
    content: ContentConfig,
    #[command(flatten)]
    redis: RedisConfig,
    #[command(flatten)]
    retention: Retention,
}

#[derive(Clone)]
struct Ledger {
    shard: Shard,
    keys: Arc<Keys>,
    outbox: Arc<Outbox<Couriers>>,
    content: Arc<Content>,
    retention: Retention,
}

impl Ledger {
    /// A script's refusal for minting what the content lacks.
    fn unmintable<'a>(&self, assets: impl IntoIterator<Item = &'a Asset>) -> Option<String> {
        Some(match assets.into_iter().find(|asset| !self.content.has(asset))? {
            Asset::Money(id) => LedgerError::UnknownCurrency.for_script(id),
            Asset::Item(id) => LedgerError::UnknownItem.for_script(id),
        })
    }

    /// A script's refusal for passing between players what may not.
    fn untradable<'a>(&self, assets: impl IntoIterator<Item = &'a Asset>) -> Option<String> {
        let bound = assets.into_iter().find(|asset| !self.content.is_tradable(asset))?;
        Some(LedgerError::NotTradable.for_script(bound.id()))
    }
}

/// A script that changes the books.
fn change_script(includes: &[&str], body: &str) -> Script {
    let refusals = |reason: &str| LedgerError::decode(reason).or_else(|| LetterError::decode(reason));
    let includes =
        [&[include_str!("../lua/mirror.lua"), include_str!("../lua/books.lua")], includes].concat();
    nythros_once::script(&includes, &format!("start_change()\n{body}"), refusals)
}

pub fn mount(config: Config, host: &mut Host) -> Starting<'_> {
    Box::pin(async move {
        let content = config.content.load()?;
        let social = config.client.connect("social", &config.social_service)?;
        let couriers = Couriers {
            mail: config.client.connect("mail", &config.mail_service)?,
            quest: config.client.connect("quest", &config.quest_service)?,
            herald: Herald::start(social.clone()),
            social,
        };
        let shard = Store::open(&config.redis, "ledger", FORMAT_VERSION, Acknowledge::AfterReplicas)
            .await?
            .shard("ledger");
        let outbox = Outbox::start(
            shard.clone(),
            &keys::DESTINATIONS,
            Arc::new(couriers),
            config.retention,
            &host.lifecycle.stopping,
        );
        let ledger = Ledger {
            keys: Arc::new(Keys::new(&outbox)),
            shard,
            outbox,
            content,
            retention: config.retention,
        };

        clock::start(&ledger, &host.lifecycle);
        host.add(LedgerServiceServer::new(ledger.clone()));
        host.add(InventoryServiceServer::new(ledger.clone()));
        host.add(ParcelServiceServer::new(ledger.clone()));
        host.add(AuctionServiceServer::new(ledger));
        Ok(())
    })
}
