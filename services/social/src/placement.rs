//! Choosing a channel.

use std::cmp::Reverse;

use nythros_types::{ChannelId, ContentId};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Serving,
    Draining,
    Stopping,
}

/// A channel of a known map, as registered.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Channel {
    pub id: ChannelId,
    pub ws_address: String,
    pub world_address: String,
    pub players: u32,
    pub soft_capacity: u32,
    pub capacity: u32,
    pub status: Status,
}

impl Channel {
    pub fn admits(&self) -> bool {
        self.status == Status::Serving && self.is_below(self.capacity)
    }

    fn is_below(&self, limit: u32) -> bool {
        limit == 0 || self.players < limit
    }
}

/// Names a channel.
#[derive(Clone, Serialize, Deserialize)]
pub struct Place {
    pub map: ContentId,
    pub channel: ChannelId,
}

/// Where a player was, and where their team-mates are.
#[derive(Default, Deserialize)]
pub struct Hints {
    pub own: Option<Place>,
    /// They have a map socket there, so the channel's count includes them.
    pub seated: bool,
    pub mates: Vec<Place>,
}

/// The former channel, then a team-mate's, then the fullest below its soft capacity so that players
/// meet, then the emptiest. A tie goes to the first in `channels`.
pub fn choose<'a>(map: &ContentId, channels: &'a [Channel], hints: &Hints) -> Option<&'a Channel> {
    let open = || channels.iter().filter(|channel| channel.admits());
    let mut preferred = hints.own.iter().chain(&hints.mates).filter(|place| place.map == *map);
    preferred
        .find_map(|place| open().find(|channel| channel.id == place.channel))
        .or_else(|| {
            open()
                .filter(|channel| channel.is_below(channel.soft_capacity))
                .min_by_key(|channel| Reverse(channel.players))
        })
        .or_else(|| open().min_by_key(|channel| channel.players))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn place(map: &str, channel: &str) -> Place {
        Place {
            map: ContentId::parse("map", map).unwrap(),
            channel: ChannelId::parse("channel", channel).unwrap(),
        }
    }

    /// Channels a, b, c… with these counts, a soft capacity of 10 and a capacity of 20.
    fn chosen(players: &[u32], hints: &Hints) -> Option<String> {
        let channel = |(players, id): (&u32, char)| Channel {
            id: place("m", &id.to_string()).channel,
            ws_address: String::new(),
            world_address: String::new(),
            players: *players,
            soft_capacity: 10,
            capacity: 20,
            status: Status::Serving,
        };
        let channels: Vec<_> = players.iter().zip('a'..).map(channel).collect();
        choose(&place("m", "a").map, &channels, hints).map(|channel| channel.id.to_string())
    }

    #[test]
    fn newcomers_fill_a_channel_and_then_spread() {
        let none = Hints::default();
        assert_eq!(chosen(&[0, 0], &none).unwrap(), "a");
        assert_eq!(chosen(&[2, 9, 10], &none).unwrap(), "b");
        assert_eq!(chosen(&[15, 12, 20], &none).unwrap(), "b");
        assert_eq!(chosen(&[20, 20], &none), None);
    }

    #[test]
    fn the_former_channel_outranks_a_team_mates_while_it_has_room() {
        let hints = Hints {
            own: Some(place("m", "b")),
            seated: false,
            mates: vec![place("other", "a"), place("m", "c")],
        };
        assert_eq!(chosen(&[5, 19, 15], &hints).unwrap(), "b");
        assert_eq!(chosen(&[5, 20, 15], &hints).unwrap(), "c");
    }
}
