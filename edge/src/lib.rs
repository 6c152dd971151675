//! The WebSocket edges. They bound, decode, route, encode and write; the rules live in the services.
//!
//! - [`frame`] is the one frame type, and [`codec`] its JSON and binary forms.
//! - `listener` accepts, `connection` runs one socket from handshake to close, `reader` and `socket` are
//!   its two directions.
//! - `login` and `routes` turn frames into calls, and `failure` turns refusals back into frames.
//! - `observed` gives each request its span and metrics.
//! - `social_link` and `world_link` are the streams that bring pushes.

pub mod codec;
mod config;
mod connection;
mod failure;
pub mod frame;
mod listener;
mod login;
mod observed;
mod reader;
mod routes;
mod social_link;
mod socket;
mod world_link;

use std::sync::Arc;

use anyhow::Context;
pub use config::{Config, Role};
use nythros_serving::{Upstream, process::Lifecycle};
use nythros_telemetry::{METRICS, metrics::Gauge};

use crate::{codec::Codec, social_link::SocialLink, world_link::Worlds};

/// What all of an edge's connections share.
struct Edge {
    config: Config,
    codec: Codec,
    open_sockets: Gauge,
    social: Upstream,
    ledger: Upstream,
    mail: Upstream,
    quest: Upstream,
    leaderboard: Upstream,
    link: Arc<SocialLink>,
    worlds: Worlds,
}

/// Opens the port, and serves it until the lifecycle is stopping.
pub fn start(config: Config, lifecycle: &Lifecycle) -> anyhow::Result<()> {
    let client = &config.client;
    let codec = if config.service == Role::Map { Codec::Binary } else { Codec::Json };
    let edge = Edge {
        codec,
        open_sockets: METRICS.sockets(config.service.name()),
        social: client.connect("social", &config.social_service)?,
        ledger: client.connect("auction-ledger", &config.ledger_service)?,
        mail: client.connect("mail", &config.mail_service)?,
        quest: client.connect("quest", &config.quest_service)?,
        leaderboard: client.connect("leaderboard", &config.leaderboard_service)?,
        link: Arc::new(SocialLink::new(config.service, codec)),
        worlds: Worlds::new(client.clone()),
        config,
    };
    let listener = nythros_serving::bind(edge.config.address(), "set NYTHROS_LISTEN")?;
    listener::watch_for_dead_peers(&listener).context("cannot set TCP keepalive")?;
    tracing::info!(address = %listener.local_addr()?, role = edge.config.service.name(), "serving WebSocket");
    lifecycle.tasks.spawn(listener::run(listener, Arc::new(edge), lifecycle.clone()));
    Ok(())
}
