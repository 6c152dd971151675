//! Mailboxes. A mail only refers to its attachments: they are a parcel in the ledger, which alone
//! decides who is paid.
//!
//! - `store`: the keys and scripts.
//! - `post_office`: sending and claiming, which involve the ledger.

mod error;
mod grpc;
mod post_office;
mod store;

use std::sync::Arc;

use nythros_once::Retention;
use nythros_proto::mail::mail_service_server::MailServiceServer;
use nythros_serving::{ClientConfig, Host, Starting};
use nythros_storage::{Acknowledge, Buckets, RedisConfig, Store};

use crate::{post_office::PostOffice, store::Mailboxes};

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
    redis: RedisConfig,
    #[command(flatten)]
    retention: Retention,
}

pub fn mount(config: Config, host: &mut Host) -> Starting<'_> {
    Box::pin(async move {
        let ledger = config.client.connect("auction-ledger", &config.ledger_service)?;
        let social = config.client.connect("social", &config.social_service)?;
        let store = Store::open(&config.redis, "mail", FORMAT_VERSION, Acknowledge::AfterReplicas).await?;
        let mailboxes = Mailboxes(Buckets::new(&store, "mail", |shard| shard));
        let office = Arc::new(PostOffice { mailboxes, ledger, social, retention: config.retention });
        host.add(MailServiceServer::from_arc(office.clone()));
        host.lifecycle.keep_up("expire mail", move || {
            let office = office.clone();
            async move { office.mailboxes.expire_some().await }
        });
        Ok(())
    })
}
