//! Accounts, lockouts and one-time scoped tokens.
//!
//! - `accounts`: login names, password checks and the lockout.
//! - `hasher`: argon2, off the async threads and bounded.
//! - `tokens`: tokens, and the session number that voids them.

mod accounts;
mod error;
mod grpc;
mod hasher;
mod tokens;

use std::sync::Arc;

use anyhow::Context;
use nythros_proto::auth::{
    account_service_server::AccountServiceServer, token_service_server::TokenServiceServer,
};
use nythros_serving::{Host, Starting};
use nythros_storage::{Acknowledge, Buckets, RedisConfig, Store};
use nythros_types::Secret;

use crate::{accounts::Accounts, hasher::Hasher, tokens::Tokens};

const FORMAT_VERSION: u32 = 1;

#[derive(Debug, clap::Args)]
pub struct Config {
    /// Accounts to create at start, as uid=password, comma-separated
    #[arg(long, env = "NYTHROS_ACCOUNTS", hide_env_values = true)]
    accounts: Option<Secret>,
    /// Failed logins in a row that lock a name for one address
    #[arg(long, env = "NYTHROS_AUTH_MAX_ATTEMPTS", default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    auth_max_attempts: u32,
    /// Seconds that a lock lasts
    #[arg(long, env = "NYTHROS_AUTH_LOCKOUT_SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..))]
    auth_lockout_seconds: u32,
    /// Seconds for which a token can be spent
    #[arg(long, env = "NYTHROS_TOKEN_SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..=3600))]
    token_seconds: u32,
    /// Passwords hashed at once. Each takes a core and 19 MiB
    #[arg(long, env = "NYTHROS_HASH_CONCURRENCY", default_value_t = 2, value_parser = clap::value_parser!(u16).range(1..=256))]
    hash_concurrency: u16,
    #[command(flatten)]
    redis: RedisConfig,
}

pub fn mount(config: Config, host: &mut Host) -> Starting<'_> {
    Box::pin(async move {
        let seeds = accounts::parse_seeds(config.accounts.as_ref().map_or("", Secret::expose))
            .context("NYTHROS_ACCOUNTS")?;
        let store = Store::open(&config.redis, "auth", FORMAT_VERSION, Acknowledge::AfterReplicas).await?;
        let buckets = Arc::new(Buckets::new(&store, "auth", |shard| shard));

        let accounts = Accounts {
            buckets: buckets.clone(),
            hasher: Hasher::new(config.hash_concurrency.into()).await?,
            max_attempts: config.auth_max_attempts,
            lockout_seconds: config.auth_lockout_seconds,
        };
        accounts.seed(seeds).await.context("cannot store NYTHROS_ACCOUNTS")?;
        host.add(AccountServiceServer::new(accounts));
        host.add(TokenServiceServer::new(Tokens { buckets, life_seconds: config.token_seconds }));
        Ok(())
    })
}
