//! Quests and their chains.

use nythros_types::{Amount, QuestKind};
use serde::Deserialize;

use super::one_of;
use crate::{Id, Located, Reward, Schedule};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Quest {
    pub id: Id,
    pub name: Option<String>,
    pub kind: QuestKind,
    pub target: Id,
    #[serde(default = "one_of")]
    pub required: Amount,
    #[serde(default)]
    pub rewards: Vec<Reward>,
    pub reset: Option<Schedule>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Chain {
    pub id: Id,
    pub name: Option<String>,
    pub quests: Located<Vec<Id>>,
}
