//! The WebSocket edges. They bound, decode, route, encode and write; the rules live in the services.
//!
//! - [`frame`] is the one frame type, and [`codec`] its JSON and binary forms.
//! - `listener` accepts what `admission` allows, and `connection` runs one socket from `handshake` to close.
//! - `reader` and `socket` are its two directions, and `flusher` writes the pushes of all sockets.
//! - `login` and `routes` turn frames into calls, and `failure` turns refusals back into frames.
//! - `observed` gives each request its span and metrics.
//! - `social_link` and `world_link` are the streams that bring pushes.

mod admission;
pub mod codec;
mod config;
mod connection;
mod failure;
mod flusher;
pub mod frame;
mod handshake;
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
pub use routes::json_line_types;

use crate::{
    admission::Admission, codec::Codec, flusher::Flusher, social_link::SocialLink, world_link::Worlds,
};

/// What all of an edge's connections share.
struct Edge {
    config: Config,
    codec: Codec,
    admission: Admission,
    open_sockets: Gauge,
    auth: Upstream,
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
    let flusher = Flusher::start();
    let edge = Edge {
        codec,
        admission: Admission::new(&config),
        open_sockets: METRICS.sockets(config.service.name()),
        auth: client.connect("auth-token", &config.auth_service)?,
        social: client.connect("social", &config.social_service)?,
        ledger: client.connect("auction-ledger", &config.ledger_service)?,
        mail: client.connect("mail", &config.mail_service)?,
        quest: client.connect("quest", &config.quest_service)?,
        leaderboard: client.connect("leaderboard", &config.leaderboard_service)?,
        link: Arc::new(SocialLink::new(config.service, codec, flusher.clone())),
        worlds: Worlds::new(client.clone(), flusher),
        config,
    };
    let listener = nythros_serving::bind(edge.config.address(), "set NYTHROS_LISTEN")?;
    listener::watch_for_dead_peers(&listener).context("cannot set TCP keepalive")?;
    tracing::info!(address = %listener.local_addr()?, role = edge.config.service.name(), "serving WebSocket");
    let edge = Arc::new(edge);
    lifecycle.tasks.spawn(listener::run(listener, edge.clone(), lifecycle.clone()));
    lifecycle.spawn(async move { edge.admission.keep_forgetting().await });
    Ok(())
}
