//! Leaderboards, each in a shard of its own.
//!
//! - `store`: scores and ranks. `circle`: a player's friends or guild.
//! - `seasons`: closing them and queueing their rewards, which `courier` mails.

mod circle;
mod courier;
mod error;
mod grpc;
mod seasons;
mod store;

use std::sync::Arc;

use nythros_content::{Board, ContentConfig};
use nythros_once::{Outbox, Retention};
use nythros_proto::leaderboard::leaderboard_service_server::LeaderboardServiceServer;
use nythros_serving::{ClientConfig, Host, Starting};
use nythros_storage::{Acknowledge, Buckets, RedisConfig, Store};

use crate::{courier::Prizes, store::Boards};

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
        let (content, retention) = (config.content.load()?, config.retention);
        let prizes = Arc::new(Prizes(config.client.connect("auction-ledger", &config.ledger_service)?));
        let social = config.client.connect("social", &config.social_service)?;
        let store = Store::open(&config.redis, "boards", FORMAT_VERSION, Acknowledge::AfterReplicas).await?;
        let outbox = |board: &Board| {
            let (shard, stopping) = (store::shard_of(&store, &board.id), &host.lifecycle.stopping);
            (
                (*board.id).clone(),
                Outbox::start(shard, &[seasons::LEDGER], prizes.clone(), retention, stopping),
            )
        };
        let boards = Arc::new(Boards {
            outboxes: content.boards.all().iter().map(outbox).collect(),
            op_bindings: Buckets::new(&store, "boards", |shard| shard),
            registered: Default::default(),
            store,
            content,
            social,
            retention,
        });
        host.add(LeaderboardServiceServer::from_arc(boards.clone()));
        host.lifecycle.keep_up("close seasons", move || boards.clone().tend());
        Ok(())
    })
}
