//! Whom a player is ranked among, as social knows it.

use nythros_proto::{
    friend::{ListRequest, friend_service_client::FriendServiceClient},
    guild::{GetGuildRequest, guild_service_client::GuildServiceClient},
    leaderboard::Circle,
    presence::{GetPresenceRequest, presence_service_client::PresenceServiceClient},
};
use nythros_serving::Upstream;
use nythros_types::Refusal;

use crate::error::BoardError;

/// The player is one of them.
pub async fn members(social: &Upstream, circle: Circle, uid: String) -> Result<Vec<String>, Refusal> {
    match circle {
        Circle::Unspecified => Err(Refusal::invalid("circle must be CIRCLE_FRIENDS or CIRCLE_GUILD")),
        Circle::Friends => {
            let request = ListRequest { uid: uid.clone(), ..ListRequest::default() };
            let mut uids = FriendServiceClient::new(social.clone()).list(request).await?.into_inner().uids;
            uids.push(uid);
            Ok(uids)
        }
        Circle::Guild => {
            let mut presence = PresenceServiceClient::new(social.clone());
            let player = presence
                .get_presence(GetPresenceRequest { uids: vec![uid] })
                .await?
                .into_inner()
                .players
                .pop();
            let guild_id = player.map(|player| player.guild_id).filter(|id| !id.is_empty());
            let request = GetGuildRequest { guild_id: guild_id.ok_or(BoardError::NotInGuild)? };
            Ok(GuildServiceClient::new(social.clone()).get_guild(request).await?.into_inner().members)
        }
    }
}
