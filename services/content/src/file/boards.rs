//! Leaderboards.

use std::num::NonZeroU16;

use nythros_types::BoardId;
use serde::{Deserialize, Serialize};

use crate::{Located, Reward, Schedule};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Board {
    pub id: Located<BoardId>,
    pub name: Option<String>,
    #[serde(default)]
    pub scoring: Scoring,
    #[serde(default)]
    pub wins: Wins,
    #[serde(default)]
    pub ties: Ties,
    pub season: Option<Schedule>,
    pub keep_seasons: Option<NonZeroU16>,
    #[serde(default)]
    pub rewards: Vec<RankReward>,
}

/// What a reported score does to the player's last.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scoring {
    #[default]
    Replace,
    Best,
    Add,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Wins {
    #[default]
    High,
    Low,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ties {
    /// Descending byte order.
    #[default]
    Uid,
    First,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RankReward {
    /// The first and the last.
    pub ranks: Located<(u32, u32)>,
    pub items: Vec<Reward>,
}
