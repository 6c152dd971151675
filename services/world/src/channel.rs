//! One running copy of a map.
//!
//! `view` knows who sees whom. `players`, `movement`, `combat`, `monsters` and `loot` hold the rules.

mod combat;
mod loot;
mod monsters;
mod movement;
mod players;
#[cfg(test)]
mod tests;
mod view;

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
};

use nythros_content::{Content, Map};
use nythros_types::ChannelId;
pub use players::Vitals;
use rand::rngs::SmallRng;
use view::{Key, View};

use crate::{
    errands::Errand,
    frames::{Client, Frames},
};

pub const TICKS_PER_SECOND: u64 = 20;

/// What the rules are given, and where their consequences go.
pub struct Turn {
    pub tick: u64,
    pub dice: SmallRng,
    pub frames: Frames,
    pub errands: Vec<Errand>,
}

pub struct Channel {
    pub id: ChannelId,
    content: Arc<Content>,
    map_index: usize,
    view: View,
    players: HashMap<Client, players::Player>,
    monsters: Vec<monsters::Monster>,
    drops: HashMap<String, loot::Drop>,
    /// In the order they lapse.
    drop_expiries: VecDeque<(u64, String)>,
    drops_made: u64,
}

impl Channel {
    pub fn new(content: Arc<Content>, map_index: usize, id: ChannelId) -> Self {
        let map = &content.maps.all()[map_index];
        let mut view = View::new(map.view);
        let monsters = monsters::Monster::all_of(&content, map, &mut view);
        Self {
            id,
            content,
            map_index,
            view,
            players: HashMap::new(),
            monsters,
            drops: HashMap::new(),
            drop_expiries: VecDeque::new(),
            drops_made: 0,
        }
    }

    pub fn map(&self) -> &Map {
        &self.content.maps.all()[self.map_index]
    }

    pub fn clients(&self) -> impl ExactSizeIterator<Item = Client> {
        self.players.keys().copied()
    }

    pub fn tick(&mut self, turn: &mut Turn) {
        self.tick_monsters(turn);
        self.revive_the_due(turn);
        self.expire_drops(turn);
        self.view.publish_moves(&mut turn.frames);
    }

    fn in_sight(&self, of: Key, other: Key) -> bool {
        self.view.sees(self.view.position(of), self.view.position(other))
    }
}
