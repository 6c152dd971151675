//! Drops. One that is being picked up stays reserved until the ledger's answer is known.

use std::collections::HashSet;

use nythros_content::DropTable;
use nythros_proto::world::{Rejection, event::Event};
use nythros_types::{Amount, PlayerId, Stack};
use rand::RngExt;

use super::{
    Channel, TICKS_PER_SECOND, Turn,
    combat::is_dead,
    view::{Body, Key},
};
use crate::{
    errands::{Errand, Task},
    frames::{Asker, Client, rejection},
};

pub struct Drop {
    key: Key,
    stack: Stack,
    owner: PlayerId,
    reserved: bool,
    lapsed: bool,
}

impl Channel {
    pub(super) fn scatter(&mut self, table: &DropTable, source: Key, owner: &PlayerId, turn: &mut Turn) {
        for row in &table.rows {
            let weight = u64::from(row.weight.get());
            if turn.dice.random_range(0..weight + u64::from(table.no_drop_weight)) >= weight {
                continue;
            }
            let count =
                turn.dice.random_range(row.min_count.get()..=row.max_count.unwrap_or(row.min_count).get());
            let stack =
                Stack(self.content.asset(&row.item), Amount::try_from(count).unwrap_or(row.min_count));

            self.drops_made += 1;
            let id = format!("drop-{}-{}", self.view.id(source), self.drops_made);
            let key = self.view.add(
                id.clone(),
                Body::Drop,
                row.item.to_string(),
                self.view.position(source),
                &mut turn.frames,
            );
            turn.frames.tell(self.view.audience(key), Event::DropSpawned(self.view.sighting(key)));
            let lapses = turn.tick + u64::from(self.map().drop_seconds.get()) * TICKS_PER_SECOND;
            self.drop_expiries.push_back((lapses, id.clone()));
            self.drops.insert(id, Drop { key, stack, owner: owner.clone(), reserved: false, lapsed: false });
        }
    }

    /// `shares_team` is `None` until social has been asked whether the picker is the owner's team-mate.
    pub fn pick_up(&mut self, asker: &Asker, drop_id: String, shares_team: Option<bool>, turn: &mut Turn) {
        let Some(player) = self.players.get(&asker.client) else { return };
        let task = match self.check_pickup(asker.client, &drop_id) {
            Ok(drop) if drop.owner == player.uid || shares_team == Some(true) => {
                Task::Pickup { drop_id: drop_id.clone(), stack: drop.stack.clone() }
            }
            // Nothing is reserved meanwhile, so a stranger's tries cannot keep the owner from it.
            Ok(drop) if shares_team.is_none() => {
                Task::CheckTeam { drop_id: drop_id.clone(), owner: drop.owner.clone() }
            }
            Ok(_) => {
                return turn.frames.answer(
                    asker,
                    Event::CombatRejected(rejection("not_owner", "the drop belongs to another player")),
                );
            }
            Err(rejection) => return turn.frames.answer(asker, Event::CombatRejected(rejection)),
        };
        if let Some(drop) = self.drops.get_mut(&drop_id) {
            drop.reserved = matches!(task, Task::Pickup { .. });
        }
        turn.errands.push(Errand::new(&player.uid, asker, task));
    }

    fn check_pickup(&self, client: Client, drop_id: &str) -> Result<&Drop, Rejection> {
        let player = &self.players[&client];
        match self.drops.get(drop_id).filter(|drop| !drop.reserved) {
            _ if player.hp == 0 => Err(is_dead()),
            None => Err(rejection("invalid_target", "there is no such drop, or it is taken")),
            Some(drop) if !self.in_sight(player.key, drop.key) => {
                Err(rejection("out_of_range", "the drop is not in view"))
            }
            Some(drop) => Ok(drop),
        }
    }

    /// Ends a drop that is, or may be, in the picker's bag.
    pub fn remove_taken(&mut self, drop_id: &str, picker: Client, turn: &mut Turn) {
        let Some(drop) = self.drops.remove(drop_id) else { return };
        let pickers_view =
            self.players.get(&picker).into_iter().flat_map(|player| self.view.audience(player.key));
        turn.frames.tell(
            self.view.audience(drop.key).chain(pickers_view).collect::<HashSet<_>>(),
            Event::DropRemoved(drop_id.to_owned()),
        );
        self.view.remove(drop.key);
    }

    /// Frees a drop that certainly did not reach a bag.
    pub fn release(&mut self, drop_id: &str, turn: &mut Turn) {
        if let Some(drop) = self.drops.get_mut(drop_id) {
            drop.reserved = false;
        }
        self.remove_if_lapsed(drop_id, turn);
    }

    pub(super) fn expire_drops(&mut self, turn: &mut Turn) {
        while self.drop_expiries.front().is_some_and(|(lapses, _)| *lapses <= turn.tick)
            && let Some((_, id)) = self.drop_expiries.pop_front()
        {
            self.drops.entry(id.clone()).and_modify(|drop| drop.lapsed = true);
            self.remove_if_lapsed(&id, turn);
        }
    }

    fn remove_if_lapsed(&mut self, drop_id: &str, turn: &mut Turn) {
        let Some(key) =
            self.drops.get(drop_id).filter(|drop| drop.lapsed && !drop.reserved).map(|drop| drop.key)
        else {
            return;
        };
        self.drops.remove(drop_id);
        turn.frames.tell(self.view.audience(key), Event::DropRemoved(drop_id.to_owned()));
        self.view.remove_in_sight(key, &mut turn.frames);
    }
}
