//! Maps, and who lives on them.

use std::num::{NonZeroU16, NonZeroU32};

use nythros_types::ChannelId;
use serde::Deserialize;

use crate::{Id, Located};

/// `[x, y]`.
pub type Point = (i16, i16);

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Player {
    pub hp: NonZeroU32,
    pub damage: u32,
    /// 0 leaves revival to `player:revive`.
    pub revive_seconds: u16,
}

impl Default for Player {
    fn default() -> Self {
        Self { hp: const { NonZeroU32::new(100).unwrap() }, damage: 10, revive_seconds: 10 }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Monster {
    pub id: Id,
    pub name: Option<String>,
    pub hp: NonZeroU32,
    #[serde(default)]
    pub damage: u32,
    pub drops: Option<Id>,
    #[serde(default = "seconds::<5>")]
    pub respawn_seconds: NonZeroU16,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Npc {
    pub id: Id,
    pub name: Option<String>,
    /// With a map and a position, players must have it in view to talk to it.
    pub map: Option<Id>,
    pub position: Option<Point>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Map {
    pub id: Id,
    pub name: Option<String>,
    pub channels: Vec<Located<ChannelId>>,
    #[serde(default = "default_soft_capacity")]
    pub soft_capacity: u32,
    #[serde(default)]
    pub capacity: u32,
    #[serde(default)]
    pub view: View,
    #[serde(default)]
    pub start: Point,
    /// Around `start`, where nobody is hit.
    pub safe_radius: Option<u16>,
    #[serde(default)]
    pub pvp: bool,
    #[serde(default = "seconds::<300>")]
    pub drop_seconds: NonZeroU16,
    #[serde(default)]
    pub spawns: Vec<Spawn>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum View {
    /// An entity's own cell of 10 × 10 and the eight around it.
    #[default]
    Grid,
    Whole,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spawn {
    pub id: Id,
    pub monster: Id,
    pub anchor: Point,
    #[serde(default)]
    pub patrol_radius: u16,
}

fn seconds<const SECONDS: u16>() -> NonZeroU16 {
    const { NonZeroU16::new(SECONDS).unwrap() }
}

fn default_soft_capacity() -> u32 {
    200
}
