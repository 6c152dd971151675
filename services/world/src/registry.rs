//! Keeps the leases on this process's channels, and reports their load.

use std::time::Duration;

use nythros_proto::channel::{
    self as proto, ChannelStatus, HeartbeatRequest, channel_service_client::ChannelServiceClient,
};
use nythros_serving::{Upstream, process::Lifecycle};
use nythros_types::Refusal;
use tokio::sync::oneshot;

use crate::{
    channel::Channel,
    engine::{Inbox, Message},
};

const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(1);
const RETRY_INTERVAL: Duration = Duration::from_millis(200);
const CHANNELS_PER_HEARTBEAT: usize = 1_000;
/// Failures at start are normal while social is starting too.
const FAILURES_BEFORE_WARNING: u32 = 25;

pub struct Registry {
    social: ChannelServiceClient<Upstream>,
    /// The advertised address: whoever has it now, an earlier holder is gone.
    owner: String,
    channels: Vec<proto::Channel>,
}

impl Registry {
    pub fn new(social: Upstream, channels: &[Channel], advertised: String, ws_address: String) -> Self {
        let describe = |channel: &Channel| proto::Channel {
            map_id: channel.map().id.to_string(),
            channel_id: channel.id.to_string(),
            ws_address: ws_address.clone(),
            world_address: advertised.clone(),
            soft_capacity: channel.map().soft_capacity,
            capacity: channel.map().capacity,
            ..proto::Channel::default()
        };
        Self {
            social: ChannelServiceClient::new(social),
            channels: channels.iter().map(describe).collect(),
            owner: advertised,
        }
    }

    pub async fn run(mut self, inbox: Inbox, lifecycle: Lifecycle) {
        let mut failures = 0;
        while !lifecycle.stopping.is_cancelled() {
            let (counts, counted) = oneshot::channel();
            let _ = inbox.send(Message::Count(counts)).await;
            for (channel, players) in self.channels.iter_mut().zip(counted.await.unwrap_or_default()) {
                channel.players = players;
                channel.set_status(if lifecycle.unready.is_cancelled() {
                    ChannelStatus::Draining
                } else {
                    ChannelStatus::Serving
                });
            }
            let mut pause = RETRY_INTERVAL;
            match self.report(false).await {
                Ok(owned) => {
                    failures = 0;
                    // One that stands by asks often, to take over as soon as a lease is given up.
                    if owned.iter().all(|owned| *owned) {
                        pause = HEARTBEAT_INTERVAL;
                    }
                    let _ = inbox.send(Message::Owned(owned)).await;
                }
                Err(cause) => {
                    failures += 1;
                    if failures == FAILURES_BEFORE_WARNING {
                        tracing::warn!(%cause, "cannot register the channels; retrying");
                    }
                }
            }
            let _ = tokio::time::timeout(pause, lifecycle.stopping.cancelled()).await;
        }
        let _ = tokio::time::timeout(HEARTBEAT_INTERVAL, self.report(true)).await;
    }

    async fn report(&mut self, release: bool) -> Result<Vec<bool>, Refusal> {
        let mut owned = Vec::new();
        for channels in self.channels.chunks(CHANNELS_PER_HEARTBEAT) {
            let request =
                HeartbeatRequest { owner: self.owner.clone(), channels: channels.to_vec(), release };
            owned.extend(self.social.heartbeat(request).await?.into_inner().owned);
        }
        Ok(owned)
    }
}
