//! Giving a player a channel: reads what `placement` chooses by, and stores the choice.

use nythros_proto::{auth::Claims, session::Assignment};
use nythros_types::{ChannelId, ContentId, PlayerId, Refusal};

use crate::{
    Social,
    error::SocialError,
    placement::{self, Channel, Hints, Place, Status},
};

/// The channel that a player is given.
pub struct Seat {
    map: ContentId,
    pub channel: Channel,
}

impl Seat {
    pub fn place(&self) -> Place {
        Place { map: self.map.clone(), channel: self.channel.id.clone() }
    }

    pub fn assignment(&self) -> Assignment {
        Assignment {
            map_id: self.map.to_string(),
            channel_id: self.channel.id.to_string(),
            ws_address: self.channel.ws_address.clone(),
        }
    }
}

impl Social {
    async fn survey(&self, uid: &PlayerId, map: &ContentId) -> Result<(Vec<Channel>, Hints), Refusal> {
        let arguments = (uid,);
        let (mut channels, hints): (_, Hints) = tokio::try_join!(
            self.live_channels(map),
            self.graph.run(&self.graph.scripts.hints, &[], &arguments)
        )?;
        // A new socket replaces the old one, so the player's own seat is free to them.
        if let Some(own) = hints.own.as_ref().filter(|own| hints.seated && own.map == *map) {
            for channel in channels.iter_mut().filter(|channel| channel.id == own.channel) {
                channel.players = channel.players.saturating_sub(1);
            }
        }
        Ok((channels, hints))
    }

    pub async fn find_seat(&self, uid: &PlayerId, map_id: &str) -> Result<Seat, Refusal> {
        let map = self.listed_map(map_id)?;
        let (channels, hints) = self.survey(uid, &map).await.map_err(|_| SocialError::NoAvailableChannel)?;
        let channel =
            placement::choose(&map, &channels, &hints).ok_or(SocialError::NoAvailableChannel)?.clone();
        Ok(Seat { map, channel })
    }

    /// The channel of `world` that a map token leads to: the one it names, if that is live.
    pub async fn seat_in_world(&self, uid: &PlayerId, claims: &Claims) -> Result<Seat, Refusal> {
        let map = self.listed_map(&claims.map_id).map_err(|_| SocialError::MapMismatch)?;
        let (mut channels, hints) = self.survey(uid, &map).await?;
        if channels.is_empty() {
            return Err(SocialError::NoAvailableChannel.into());
        }
        if let Some(named) = channels.iter().position(|channel| channel.id.as_str() == claims.channel_id) {
            channels = vec![channels.swap_remove(named)];
        }
        channels.retain(|channel| !channel.world_address.is_empty());
        match placement::choose(&map, &channels, &hints) {
            Some(channel) => Ok(Seat { channel: channel.clone(), map }),
            None if channels.is_empty() => Err(SocialError::MapMismatch.into()),
            None if channels.iter().any(|channel| channel.status == Status::Serving) => {
                Err(SocialError::MapFull.into())
            }
            None => Err(SocialError::Draining.into()),
        }
    }

    /// Gives a channel to a player who has none, as one does whose token came from a game server.
    pub async fn place_newcomer(&self, uid: &PlayerId, claims: &Claims) -> Result<(), Refusal> {
        let Ok(map) = self.listed_map(&claims.map_id) else { return Ok(()) };
        let (channels, hints) = self.survey(uid, &map).await?;
        let named = ChannelId::parse("channel_id", &claims.channel_id).ok();
        match named.or_else(|| Some(placement::choose(&map, &channels, &hints)?.id.clone())) {
            Some(channel) if hints.own.is_none() => self.assign(uid, Place { map, channel }, true).await,
            _ => Ok(()),
        }
    }

    pub async fn assign(&self, uid: &PlayerId, place: Place, arrived: bool) -> Result<(), Refusal> {
        self.graph.run(&self.graph.scripts.assign, &[], &(uid, place, arrived)).await
    }
}
