//! The channel registry.

use std::collections::BTreeMap;

use nythros_proto::channel::{self as proto, channel_service_server::ChannelService, *};
use nythros_serving::{Reply, reply};
use nythros_types::{ChannelId, ContentId, Refusal, check_length};
use tonic::Request;

use crate::{
    Social,
    error::SocialError,
    placement::{Channel, Status},
};

const MAX_REPORTED_CHANNELS: usize = 1_000;
const MAX_ADDRESS_CHARS: usize = 300;

impl Social {
    pub fn listed_map(&self, map_id: &str) -> Result<ContentId, Refusal> {
        match self.content.maps.get(map_id) {
            Some(map) => Ok((*map.id).clone()),
            None if map_id.is_empty() => Err(Refusal::invalid("map_id must be the id of a map")),
            None => Err(SocialError::UnknownMap.about(map_id)),
        }
    }

    pub async fn live_channels(&self, map: &ContentId) -> Result<Vec<Channel>, Refusal> {
        self.graph.run(&self.graph.scripts.live_channels, &self.channels_key(map), &()).await
    }

    fn channels_key(&self, map: &ContentId) -> [String; 1] {
        [self.graph.shard.key_of("channels", map)]
    }
}

#[tonic::async_trait]
impl ChannelService for Social {
    async fn heartbeat(&self, request: Request<HeartbeatRequest>) -> Reply<HeartbeatResponse> {
        let HeartbeatRequest { owner, channels, release } = request.into_inner();
        check_length("owner", &owner, MAX_ADDRESS_CHARS)?;
        if owner.is_empty() || channels.len() > MAX_REPORTED_CHANNELS {
            return Err(Refusal::invalid(format!(
                "give an owner, and at most {MAX_REPORTED_CHANNELS} channels"
            ))
            .into());
        }
        let mut owned = vec![false; channels.len()];
        let mut by_map: BTreeMap<ContentId, (Vec<usize>, Vec<Channel>)> = BTreeMap::new();
        for (position, channel) in channels.into_iter().enumerate() {
            let (positions, channels) = by_map.entry(self.listed_map(&channel.map_id)?).or_default();
            positions.push(position);
            channels.push(parse_channel(channel)?);
        }
        for (map, (positions, channels)) in by_map {
            let held: Vec<bool> = self
                .graph
                .run(&self.graph.scripts.heartbeat, &self.channels_key(&map), &(&owner, channels, release))
                .await?;
            positions.into_iter().zip(held).for_each(|(position, held)| owned[position] = held);
        }
        reply(HeartbeatResponse { owned })
    }

    async fn list_channels(&self, request: Request<ListChannelsRequest>) -> Reply<ListChannelsResponse> {
        let maps = match request.into_inner().map_id.as_str() {
            "" => self.content.maps.all().iter().map(|map| (*map.id).clone()).collect(),
            map_id => vec![self.listed_map(map_id)?],
        };
        let mut channels = Vec::new();
        for map in maps {
            channels
                .extend(self.live_channels(&map).await?.into_iter().map(|channel| describe(&map, channel)));
        }
        reply(ListChannelsResponse { channels })
    }

    async fn set_status(&self, request: Request<SetStatusRequest>) -> Reply<SetStatusResponse> {
        let request = request.into_inner();
        let status = parse_status(request.status())
            .ok_or_else(|| Refusal::invalid("status must be serving, draining or stopping"))?;
        let (map, id) =
            (self.listed_map(&request.map_id)?, ChannelId::parse("channel_id", request.channel_id)?);
        self.graph.run::<()>(&self.graph.scripts.set_status, &self.channels_key(&map), &(id, status)).await?;
        reply(SetStatusResponse {})
    }
}

fn parse_status(status: ChannelStatus) -> Option<Status> {
    match status {
        ChannelStatus::Unspecified => None,
        ChannelStatus::Serving => Some(Status::Serving),
        ChannelStatus::Draining => Some(Status::Draining),
        ChannelStatus::Stopping => Some(Status::Stopping),
    }
}

fn parse_channel(channel: proto::Channel) -> Result<Channel, Refusal> {
    check_length("ws_address", &channel.ws_address, MAX_ADDRESS_CHARS)?;
    check_length("world_address", &channel.world_address, MAX_ADDRESS_CHARS)?;
    let status = parse_status(channel.status()).unwrap_or(Status::Serving);
    let proto::Channel { channel_id, ws_address, world_address, players, soft_capacity, capacity, .. } =
        channel;
    Ok(Channel {
        id: ChannelId::parse("channel_id", channel_id)?,
        ws_address,
        world_address,
        players,
        soft_capacity,
        capacity,
        status,
    })
}

fn describe(map: &ContentId, channel: Channel) -> proto::Channel {
    let Channel { id, ws_address, world_address, players, soft_capacity, capacity, status } = channel;
    let status = match status {
        Status::Serving => ChannelStatus::Serving,
        Status::Draining => ChannelStatus::Draining,
        Status::Stopping => ChannelStatus::Stopping,
    };
    proto::Channel {
        map_id: map.to_string(),
        channel_id: id.into(),
        ws_address,
        world_address,
        players,
        soft_capacity,
        capacity,
        status: status.into(),
    }
}
