//! The ledger: every unit of money and every item is in exactly one of its places.
//!
//! - `keys` names the places. All are in one shard, so one script commits a change with its journal
//!   entry, its op record and its effects.
//! - `holdings`, `market` and `parcels` call those scripts; `lua/books.lua` is the bookkeeping they share.
//! - `journal` reads the journal, `audit` recounts, and `courier` carries effects to other services.

mod audit;
mod courier;
mod error;
mod grpc;
mod holdings;
mod journal;
mod keys;
mod market;
mod parcels;

use std::sync::Arc;

use nythros_content::{Content, ContentConfig};
use nythros_once::{Outbox, Retention};
use nythros_proto::{
    auction::auction_service_server::AuctionServiceServer,
    ledger::{
        inventory_service_server::InventoryServiceServer, ledger_service_server::LedgerServiceServer,
        parcel_service_server::ParcelServiceServer,
    },
};
use nythros_serving::{ClientConfig, Host, Starting};
use nythros_storage::{Acknowledge, RedisConfig, Script, Shard, Store};
use nythros_types::{Asset, Stack};

use crate::{courier::Couriers, error::LedgerError, keys::Keys};

const FORMAT_VERSION: u32 = 1;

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
    /// The refusal for minting what the content lacks. The script gives it, so that a repeat gets its
    /// first outcome even after the content has changed.
    fn unmintable(&self, stacks: &[Stack]) -> Option<String> {
        let Stack(asset, _) = stacks.iter().find(|stack| !self.content.has(&stack.0))?;
        let refusal = match asset {
            Asset::Money(_) => LedgerError::UnknownCurrency,
            Asset::Item(_) => LedgerError::UnknownItem,
        };
        Some(format!("{} {}", refusal.reason(), asset.id()))
    }
}

/// A script that changes the books.
fn change_script(includes: &[&str], body: &str) -> Script {
    nythros_once::script(&[&[include_str!("../lua/books.lua")], includes].concat(), body, LedgerError::decode)
}

pub fn mount(config: Config, host: &mut Host) -> Starting<'_> {
    Box::pin(async move {
        let content = config.content.load()?;
        let couriers = Couriers {
            mail: config.client.connect("mail", &config.mail_service)?,
            quest: config.client.connect("quest", &config.quest_service)?,
            social: config.client.connect("social", &config.social_service)?,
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

        host.add(LedgerServiceServer::new(ledger.clone()));
        host.add(InventoryServiceServer::new(ledger.clone()));
        host.add(ParcelServiceServer::new(ledger.clone()));
        host.add(AuctionServiceServer::new(ledger));
        Ok(())
    })
}
