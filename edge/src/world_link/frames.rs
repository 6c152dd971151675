//! The world's events as frames of the map line.

use nythros_proto::world::{self as proto, Position, Sighting, event::Event};

use crate::{
    failure::{combat_error, error, result},
    frame::{Frame, Value},
    routes::item_added,
};

/// `None` for an event that is meant for the edge itself.
pub fn of(proto::Event { request_id, event }: &proto::Event) -> Option<Frame> {
    let frame = match event.clone()? {
        Event::Admitted(_) | Event::Dismissed(_) | Event::Synced(_) => return None,
        Event::Entered(seen) => sighting("entity_enter", seen),
        Event::Left(seen) => sighting("entity_leave", seen),
        Event::Moved(seen) => sighting("entity_moved", seen),
        Event::MonsterSpawned(seen) => Frame::new("monster:spawned")
            .with("id", seen.id)
            .with("typeId", seen.kind)
            .with("position", seen.position),
        Event::DropSpawned(seen) => {
            let Position { x, y } = seen.position.unwrap_or_default();
            Frame::new("drop:spawned")
                .with("dropId", seen.id)
                .with("itemId", seen.kind)
                .with("x", x)
                .with("y", y)
        }
        Event::DropRemoved(id) => Frame::new("drop:removed").with("dropId", id),
        Event::Hit(hit) => Frame::new("combat:hit")
            .with("attackerId", hit.attacker_id)
            .with("targetId", hit.target_id)
            .with("damage", hit.damage)
            .with("hp", hit.hp),
        Event::Died(id) => Frame::new("entity_dead").with("id", id),
        Event::Stats(stats) => {
            Frame::new("player:stats").with("id", stats.id).with("hp", stats.hp).with("maxHp", stats.max_hp)
        }
        Event::ItemAdded(stack) => item_added(&stack),
        Event::Revived(position) => Frame::new("player:revive").with("code", "ok").with("position", position),
        Event::Talked(_) => result("quest:result", "talk", "ok", "done"),
        Event::MoveRejected(rejection) => error(403, rejection.message),
        Event::CombatRejected(rejection) => combat_error(&rejection.reason, rejection.message),
        Event::ReviveRejected(rejection) => {
            Frame::new("player:revive").with("code", rejection.reason).with("message", rejection.message)
        }
        Event::TalkRejected(rejection) => {
            result("quest:result", "talk", &rejection.reason, rejection.message)
        }
        Event::Failed(rejection) => error(503, rejection.reason),
    };
    Some(frame.answering(request_id.clone()))
}

fn sighting(kind: &'static str, Sighting { id, position, kind: item }: Sighting) -> Frame {
    Frame::new(kind)
        .with("id", id)
        .with_some("position", position)
        .with_some("itemId", Some(item).filter(|item| !item.is_empty()))
}

impl From<Position> for Value {
    fn from(Position { x, y }: Position) -> Self {
        Self::Position(x as i16, y as i16)
    }
}
