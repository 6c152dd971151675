//! Leaderboards: a sorted set per board, each in a shard of its own.

mod grpc;
mod store;

use nythros_once::Retention;
use nythros_proto::leaderboard::leaderboard_service_server::LeaderboardServiceServer;
use nythros_serving::{Host, Starting};
use nythros_storage::{Acknowledge, RedisConfig, Store};

const FORMAT_VERSION: u32 = 1;

#[derive(Debug, clap::Args)]
pub struct Config {
    #[command(flatten)]
    redis: RedisConfig,
    #[command(flatten)]
    retention: Retention,
}

pub fn mount(config: Config, host: &mut Host) -> Starting<'_> {
    Box::pin(async move {
        let store = Store::open(&config.redis, "boards", FORMAT_VERSION, Acknowledge::AfterReplicas).await?;
        host.add(LeaderboardServiceServer::new(store::Boards::new(store, config.retention)));
        Ok(())
    })
}
