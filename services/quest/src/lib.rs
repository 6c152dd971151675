//! Quest progress, chains and rewards.
//!
//! - `book`: the quests of the content, indexed by what they count. It does no I/O.
//! - `store`: each player's progress, and its scripts.
//! - `courier`: pays a claimed reward through the ledger, and pushes progress.

mod book;
mod courier;
mod error;
mod grpc;
mod store;

use std::sync::Arc;

use nythros_content::ContentConfig;
use nythros_once::{Outbox, Retention};
use nythros_proto::quest::quest_service_server::QuestServiceServer;
use nythros_serving::{ClientConfig, Herald, Host, Starting};
use nythros_storage::{Acknowledge, Buckets, RedisConfig, Store};

use crate::{book::QuestBook, courier::Paymaster, store::Quests};

const FORMAT_VERSION: u32 = 1;

#[derive(Debug, clap::Args)]
pub struct Config {
    #[command(flatten)]
    client: ClientConfig,
    /// The auction-ledger service, as host:port
    #[arg(long, env = "NYTHROS_LEDGER_SERVICE")]
    ledger_service: String,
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

pub fn mount(config: Config, host: &mut Host) -> Starting<'_> {
    Box::pin(async move {
        let book = QuestBook::new(config.content.load()?);
        let paymaster = Arc::new(Paymaster {
            ledger: config.client.connect("auction-ledger", &config.ledger_service)?,
            herald: Herald::start(config.client.connect("social", &config.social_service)?),
        });
        let store = Store::open(&config.redis, "quest", FORMAT_VERSION, Acknowledge::AfterReplicas).await?;
        let buckets = Buckets::new(&store, "quest", |shard| {
            Outbox::start(
                shard,
                &[store::LEDGER],
                paymaster.clone(),
                config.retention,
                &host.lifecycle.stopping,
            )
        });
        host.add(QuestServiceServer::new(Quests { book, buckets, retention: config.retention }));
        Ok(())
    })
}
