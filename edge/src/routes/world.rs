//! Requests that the world answers, with its next tick.

use nythros_proto::world::{Move, command::Action};
use nythros_types::Refusal;

use super::Answer;
use crate::{failure::Style, frame::Fields, world_link::WorldSeat};

/// Longer than any entity's id.
const MAX_ID_CHARS: usize = 128;

pub fn action(kind: &str, fields: &Fields) -> Option<(Style, Result<Action, Refusal>)> {
    let id = |key| fields.filled_text(key).map(|id| id.chars().take(MAX_ID_CHARS).collect());
    let step = || {
        Ok(Move { dx: fields.optional_int("dx")?.unwrap_or(0), dy: fields.optional_int("dy")?.unwrap_or(0) })
    };
    Some(match kind {
        "move" => (Style::Coded("error"), step().map(Action::Move)),
        "attack" => (Style::Combat, id("targetId").map(Action::Attack)),
        "pickup" => (Style::Combat, id("dropId").map(Action::Pickup)),
        "quest:talk" => (Style::Quest, id("npcId").map(Action::Talk)),
        "player:revive" => (Style::Coded("error"), Ok(Action::Revive(true))),
        _ => return None,
    })
}

pub async fn forward(
    seat: &mut WorldSeat,
    action: Result<Action, Refusal>,
    request_id: Option<String>,
) -> Answer {
    seat.command(action?, request_id).await;
    Ok(None)
}
