//! With `--split`, passes calls on the usual gRPC port to the service that serves them.

use std::{
    convert::Infallible,
    marker::PhantomData,
    task::{Context, Poll},
};

use futures_util::future::BoxFuture;
use http::{Request, Response};
use nythros_proto::*;
use nythros_serving::{ClientConfig, Host, ServerConfig, Upstream, process::Lifecycle};
use tonic::{Status, body::Body, server::NamedService};

use super::{KEY, Plan};

/// Stands in for the generated server `S`.
struct Forward<S>(Upstream, PhantomData<fn() -> S>);

impl<S> Clone for Forward<S> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<S: NamedService> NamedService for Forward<S> {
    const NAME: &'static str = S::NAME;
}

impl<S> tower::Service<Request<Body>> for Forward<S> {
    type Response = Response<Body>;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Response<Body>, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        let forwarding = self.0.clone().forward(request);
        Box::pin(async { Ok(forwarding.await.unwrap_or_else(Status::into_http)) })
    }
}

pub async fn start(plan: &Plan, lifecycle: &Lifecycle) -> anyhow::Result<()> {
    let mut host = Host::bind(&ServerConfig { listen: plan.grpc, keys: plan.keys.parse()? }, lifecycle)?;
    let client = ClientConfig { key: KEY.parse()? };
    macro_rules! forward {
        ($name:literal: $($package:ident::$module:ident::$server:ident),*) => {
            let upstream = client.connect_plain($name, &plan.addresses($name))?;
            $(host.add(Forward::<$package::$module::$server<()>>(upstream.clone(), PhantomData));)*
        };
    }
    forward!("auth-token": auth::account_service_server::AccountServiceServer, auth::token_service_server::TokenServiceServer);
    forward!("social":
        session::session_service_server::SessionServiceServer, presence::presence_service_server::PresenceServiceServer,
        channel::channel_service_server::ChannelServiceServer, chat::chat_service_server::ChatServiceServer,
        delivery::push_service_server::PushServiceServer, delivery::link_service_server::LinkServiceServer,
        team::team_service_server::TeamServiceServer, guild::guild_service_server::GuildServiceServer,
        friend::friend_service_server::FriendServiceServer, feed::feed_service_server::FeedServiceServer,
        profile::profile_service_server::ProfileServiceServer, moderation::moderation_service_server::ModerationServiceServer
    );
    forward!("auction-ledger":
        ledger::ledger_service_server::LedgerServiceServer, ledger::inventory_service_server::InventoryServiceServer,
        parcel::parcel_service_server::ParcelServiceServer, auction::auction_service_server::AuctionServiceServer
    );
    forward!("mail": mail::mail_service_server::MailServiceServer);
    forward!("quest": quest::quest_service_server::QuestServiceServer);
    forward!("leaderboard": leaderboard::leaderboard_service_server::LeaderboardServiceServer);
    forward!("ops": ops::job_service_server::JobServiceServer, ops::record_service_server::RecordServiceServer);
    forward!("world": world::world_service_server::WorldServiceServer);
    host.start().await
}
