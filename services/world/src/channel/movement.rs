//! Moves, and their limits.

use nythros_content::Point;
use nythros_proto::world::event::Event;

use super::{Channel, TICKS_PER_SECOND, Turn, view::Motion};
use crate::frames::{Asker, rejection};

const MAX_AXIS_STEP: u64 = 128;
const MAX_STEP: i64 = 200;
const MAX_MOVES_PER_SECOND: u32 = 60;
const MAX_DISTANCE_PER_SECOND: i64 = 500;

/// A player's moves in the current one-second window.
#[derive(Default)]
pub struct Stride {
    ends: u64,
    origin: Point,
    moves: u32,
}

pub fn is_within(a: Point, b: Point, distance: i64) -> bool {
    let (dx, dy) = (i64::from(a.0) - i64::from(b.0), i64::from(a.1) - i64::from(b.1));
    dx * dx + dy * dy <= distance * distance
}

impl Stride {
    /// Where a step leads, or the reason that it is refused.
    fn take(&mut self, from: Point, dx: i64, dy: i64, tick: u64) -> Result<Point, &'static str> {
        if dx.unsigned_abs().max(dy.unsigned_abs()) > MAX_AXIS_STEP || dx * dx + dy * dy > MAX_STEP * MAX_STEP
        {
            return Err("overspeed");
        }
        if tick >= self.ends {
            *self = Self { ends: tick + TICKS_PER_SECOND, origin: from, moves: 0 };
        }
        if self.moves == MAX_MOVES_PER_SECOND {
            return Err("rate_limited");
        }
        // The wire carries 16-bit coordinates.
        let to = from.0.checked_add(dx as i16).zip(from.1.checked_add(dy as i16)).ok_or("out_of_bounds")?;
        if !is_within(self.origin, to, MAX_DISTANCE_PER_SECOND) {
            return Err("teleport");
        }
        self.moves += 1;
        Ok(to)
    }
}

impl Channel {
    pub fn step(&mut self, asker: &Asker, dx: i64, dy: i64, turn: &mut Turn) {
        let Some(player) = self.players.get_mut(&asker.client) else { return };
        let from = self.view.position(player.key);
        match if player.hp == 0 { Err("dead") } else { player.stride.take(from, dx, dy, turn.tick) } {
            Ok(to) => self.view.move_to(player.key, to, Motion::Step),
            Err(reason) => turn
                .frames
                .answer(asker, Event::MoveRejected(rejection(reason, format!("move rejected: {reason}")))),
        }
    }
}
