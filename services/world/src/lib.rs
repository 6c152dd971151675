//! The reference game server. It keeps positions, hit points and drops in memory, and everything else
//! behind the same public API that a studio's own server would use.
//!
//! - `channel`: the rules of one running map. It does no I/O, and is given the tick and the dice.
//! - `engine`: the one task that owns the channels, and ticks them.
//! - `errands`: calls to other services. They run beside the tick, in order for each player.
//! - `registry` keeps the channels' leases, `feed` listens for kicks and equipment, and `grpc` serves edges.

mod channel;
mod engine;
mod errands;
mod feed;
mod frames;
mod grpc;
mod registry;

use anyhow::ensure;
use nythros_content::ContentConfig;
use nythros_proto::world::world_service_server::WorldServiceServer;
use nythros_serving::{ClientConfig, Host, Starting};

use crate::{channel::Channel, engine::Engine, errands::Services, registry::Registry};

#[derive(Debug, clap::Args)]
pub struct Config {
    /// The map edge as clients reach it, such as wss://map.example.com
    #[arg(long, env = "NYTHROS_MAP_ADDRESS")]
    map_address: String,
    /// This process as map edges reach it, as host:port [default: the address it listens on]
    #[arg(long, env = "NYTHROS_ADVERTISE")]
    advertise: Option<String>,
    /// The channels to run, as map or map#channel, comma-separated [default: all]. Copies that name the
    /// same channel stand by for each other
    #[arg(long, env = "NYTHROS_CHANNELS", value_delimiter = ',')]
    channels: Vec<String>,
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
}

pub fn mount(config: Config, host: &mut Host) -> Starting<'_> {
    Box::pin(async move {
        let content = config.content.load()?;
        let all = content
            .maps
            .all()
            .iter()
            .enumerate()
            .flat_map(|(index, map)| map.channels.iter().map(move |id| (index, map, id)));
        let is_named = |name: &str, map: &str, id: &str| {
            name.trim().split_once('#').map_or(name.trim() == map, |named| named == (map, id))
        };
        for name in &config.channels {
            let exists = all.clone().any(|(_, map, id)| is_named(name, map.id.as_str(), id.as_str()));
            ensure!(exists, "NYTHROS_CHANNELS names {name:?}, which the content does not have");
        }
        let channels: Vec<Channel> = all
            .filter(|(_, map, id)| {
                config.channels.is_empty()
                    || config.channels.iter().any(|name| is_named(name, map.id.as_str(), id.as_str()))
            })
            .map(|(map, _, id)| Channel::new(content.clone(), map, (**id).clone()))
            .collect();
        ensure!(
            config.advertise.is_some() || !host.address.ip().is_unspecified(),
            "edges cannot dial {}; set NYTHROS_ADVERTISE to this process's host:port",
            host.address
        );

        let services = Services {
            ledger: config.client.connect("auction-ledger", &config.ledger_service)?,
            social: config.client.connect("social", &config.social_service)?,
        };
        let advertised = config.advertise.unwrap_or_else(|| host.address.to_string());
        let registry = Registry::new(services.social.clone(), &channels, advertised, config.map_address);
        let (engine, inbox) = Engine::new(channels, services.clone());

        let lifecycle = &host.lifecycle;
        lifecycle.tasks.spawn(engine.run(lifecycle.clone()));
        lifecycle.tasks.spawn(registry.run(inbox.clone(), lifecycle.clone()));
        lifecycle.spawn(feed::listen(services.social, inbox.clone()));
        host.add(WorldServiceServer::new(grpc::Links::new(inbox, host.lifecycle.clone())));
        Ok(())
    })
}
