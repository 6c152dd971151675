//! The social service. Its data is one shard, so each change and its pushes are one script, and Redis
//! puts all pushes in one order.
//!
//! - `graph`: the keys, and the Lua that the scripts share.
//! - `session`, `presence`, `channels`: logging in, and where players are. `seating` and `placement` pick a channel.
//! - `link`: an edge's stream, its lease and its sockets. `push` and `chat` send through it.
//! - `teams`, `guilds`, `friends`: one script per operation.
//! - `profiles`: display names. `roll`: pages of players. `moderation`: bans and mutes. `erasure`: removing a player.
//! - `filter` screens what players write, with `word_list` and `folding`.
//! - `feed`: what game servers listen to. `sweeper`: dead edges and abandoned teams.

mod channels;
mod chat;
mod erasure;
mod error;
mod feed;
mod filter;
mod folding;
mod friends;
mod graph;
mod guilds;
mod link;
mod moderation;
mod placement;
mod presence;
mod profiles;
mod push;
mod roll;
mod seating;
mod session;
mod sweeper;
mod teams;
mod word_list;

use std::sync::Arc;

use nythros_content::{Content, ContentConfig};
use nythros_proto as proto;
use nythros_serving::{ClientConfig, Host, Starting, Upstream, process::Lifecycle};
use nythros_storage::{Acknowledge, RedisConfig, Store};

use crate::graph::{Graph, Lifetimes};

const FORMAT_VERSION: u32 = 1;

#[derive(Debug, clap::Args)]
pub struct Config {
    #[command(flatten)]
    login: LoginConfig,
    #[command(flatten)]
    lifetimes: Lifetimes,

    #[command(flatten)]
    client: ClientConfig,
    /// The auth-token service, as host:port
    #[arg(long, env = "NYTHROS_AUTH_SERVICE")]
    auth_service: String,
    /// Mails a minute that one player may send. 0 is no limit
    #[arg(long, env = "NYTHROS_PLAYER_MAIL_RATE", default_value_t = 30)]
    player_mail_rate: u16,
    #[command(flatten)]
    chat: chat::ChatConfig,
    #[command(flatten)]
    filter: filter::FilterConfig,
    #[command(flatten)]
    content: ContentConfig,
    #[command(flatten)]
    redis: RedisConfig,
}

#[derive(Debug, clap::Args)]
struct LoginConfig {
    /// Refuse clients that send a lower protocol version, or none
    #[arg(long, env = "NYTHROS_MIN_CLIENT_VERSION")]
    min_client_version: Option<i64>,
    /// The chat edge as clients reach it, such as wss://chat.example.com
    #[arg(long, env = "NYTHROS_CHAT_ADDRESS")]
    chat_address: Option<String>,
    /// The team edge as clients reach it
    #[arg(long, env = "NYTHROS_TEAM_ADDRESS")]
    team_address: Option<String>,
}

struct Social {
    graph: Arc<Graph>,
    content: Arc<Content>,
    auth: Upstream,
    login: LoginConfig,
    player_mail_rate: u16,
    filter: filter::Filter,
    lifecycle: Lifecycle,
}

pub fn mount(config: Config, host: &mut Host) -> Starting<'_> {
    Box::pin(async move {
        let content = config.content.load()?;
        let auth = config.client.connect("auth-token", &config.auth_service)?;
        let filter = filter::Filter::new(config.filter, &content)?;
        let shard = Store::open(&config.redis, "social", FORMAT_VERSION, Acknowledge::AfterPrimary)
            .await?
            .shard("social");
        let graph = Arc::new(Graph::new(shard, config.lifetimes, config.chat));
        let swept = graph.clone();
        host.lifecycle.keep_up("sweep dead edges and teams", move || sweeper::sweep(swept.clone()));

        let social = Arc::new(Social {
            graph,
            content,
            auth,
            login: config.login,
            player_mail_rate: config.player_mail_rate,
            filter,
            lifecycle: host.lifecycle.clone(),
        });
        host.add(proto::session::session_service_server::SessionServiceServer::from_arc(social.clone()));
        host.add(proto::presence::presence_service_server::PresenceServiceServer::from_arc(social.clone()));
        host.add(proto::channel::channel_service_server::ChannelServiceServer::from_arc(social.clone()));
        host.add(proto::delivery::link_service_server::LinkServiceServer::from_arc(social.clone()));
        host.add(proto::delivery::push_service_server::PushServiceServer::from_arc(social.clone()));
        host.add(proto::chat::chat_service_server::ChatServiceServer::from_arc(social.clone()));
        host.add(proto::team::team_service_server::TeamServiceServer::from_arc(social.clone()));
        host.add(proto::guild::guild_service_server::GuildServiceServer::from_arc(social.clone()));
        host.add(proto::friend::friend_service_server::FriendServiceServer::from_arc(social.clone()));
        host.add(proto::profile::profile_service_server::ProfileServiceServer::from_arc(social.clone()));
        host.add(proto::moderation::moderation_service_server::ModerationServiceServer::from_arc(
            social.clone(),
        ));
        host.add(proto::feed::feed_service_server::FeedServiceServer::from_arc(social));
        Ok(())
    })
}
