//! Accounts, lockouts, bans and tokens.
//!
//! - `directory` maps credentials to uids. `credentials` checks each kind, with `passwords` and `jwt`.
//! - `hasher`: argon2, off the async threads and bounded. `seeds`: the accounts of the settings.
//! - `tokens`: one-time scoped tokens. `sessions`: what voids them, resume tokens and bans.

mod credentials;
mod directory;
mod error;
mod grpc;
mod hasher;
mod jwt;
mod passwords;
mod seeds;
mod sessions;
mod tokens;

use std::sync::Arc;

use anyhow::Context;
use clap::{ArgAction, builder::BoolishValueParser};
use nythros_proto::auth::{
    account_service_server::AccountServiceServer, token_service_server::TokenServiceServer,
};
use nythros_serving::{Extension, ExtensionConfig, Host, Starting};
use nythros_storage::{Acknowledge, Buckets, RedisConfig, Store};
use nythros_types::Secret;
use sha2::{Digest, Sha256};

use crate::{directory::Directory, hasher::Hasher, jwt::Issuer, sessions::Sessions, tokens::Tokens};

const FORMAT_VERSION: u32 = 1;

#[derive(Debug, clap::Args)]
pub struct Config {
    /// Accounts to create at start, as uid=password, comma-separated
    #[arg(long, env = "NYTHROS_ACCOUNTS", hide_env_values = true)]
    accounts: Option<Secret>,
    #[command(flatten)]
    rules: Rules,
    /// Seconds for which a token can be spent
    #[arg(long, env = "NYTHROS_TOKEN_SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..=3600))]
    token_seconds: u32,
    /// Seconds for which a resume token outlasts its last use
    #[arg(long, env = "NYTHROS_RESUME_SECONDS", default_value_t = 30 * 86_400, value_parser = clap::value_parser!(u32).range(1..))]
    resume_seconds: u32,
    /// Passwords hashed at once. Each takes a core and 19 MiB
    #[arg(long, env = "NYTHROS_HASH_CONCURRENCY", default_value_t = 2, value_parser = clap::value_parser!(u16).range(1..=256))]
    hash_concurrency: u16,
    /// Your CredentialService, as host:port. Switches login by other credentials on
    #[arg(long, env = "NYTHROS_CREDENTIAL_SERVICE")]
    credential_service: Option<String>,
    #[command(flatten)]
    extension: ExtensionConfig,
    #[command(flatten)]
    jwt: jwt::JwtConfig,
    #[command(flatten)]
    redis: RedisConfig,
}

#[derive(Debug, clap::Args)]
struct Rules {
    /// Failed logins in a row that lock a name for one address
    #[arg(long, env = "NYTHROS_AUTH_MAX_ATTEMPTS", default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    auth_max_attempts: u32,
    /// Seconds that a lock lasts
    #[arg(long, env = "NYTHROS_AUTH_LOCKOUT_SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..))]
    auth_lockout_seconds: u32,
    /// Let players create accounts, by password or as guests
    #[arg(long, env = "NYTHROS_SIGN_UP", default_value_t = true, action = ArgAction::Set, value_parser = BoolishValueParser::new())]
    sign_up: bool,
    /// Sign-ups an hour from one address. 0 is no limit
    #[arg(long, env = "NYTHROS_SIGN_UP_RATE", default_value_t = 100)]
    sign_up_rate: u32,
}

struct Accounts {
    directory: Directory,
    sessions: Sessions,
    hasher: Hasher,
    rules: Rules,
    issuer: Option<Issuer>,
    credential_service: Option<Extension>,
}

/// What is stored in place of a secret.
fn digest(secret: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(secret))
}

fn network_of(address: &str) -> String {
    address.parse().map_or_else(|_| address.to_owned(), |ip| nythros_types::network_of(ip).to_string())
}

pub fn mount(config: Config, host: &mut Host) -> Starting<'_> {
    Box::pin(async move {
        let seeds =
            seeds::parse(config.accounts.as_ref().map_or("", Secret::expose)).context("NYTHROS_ACCOUNTS")?;
        let connect = |address: String| config.extension.connect("NYTHROS_CREDENTIAL_SERVICE", &address);
        let (issuer, credential_service) =
            (Issuer::new(config.jwt)?, config.credential_service.map(connect).transpose()?);
        let store = Store::open(&config.redis, "auth", FORMAT_VERSION, Acknowledge::AfterReplicas).await?;
        let buckets = Arc::new(Buckets::new(&store, "auth", |shard| shard));
        let sessions = Sessions { buckets: buckets.clone(), resume_seconds: config.resume_seconds };
        let accounts = Accounts {
            directory: Directory(buckets.clone()),
            sessions: sessions.clone(),
            hasher: Hasher::new(config.hash_concurrency.into()).await?,
            rules: config.rules,
            issuer,
            credential_service,
        };
        accounts.seed(seeds).await.context("cannot store NYTHROS_ACCOUNTS")?;
        host.add(AccountServiceServer::new(accounts));
        host.add(TokenServiceServer::new(Tokens { buckets, sessions, life_seconds: config.token_seconds }));
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::network_of;

    #[test]
    fn an_ipv6_network_is_one_address() {
        assert_eq!(network_of("2001:db8::1"), network_of("2001:db8::ffff:2"));
        assert_ne!(network_of("2001:db8::1"), network_of("2001:db8:0:1::1"));
        assert_eq!(network_of("::ffff:192.0.2.1"), "192.0.2.1");
    }
}
