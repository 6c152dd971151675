//! Players: arriving, leaving, equipment, revival and talking.

use nythros_content::Point;
use nythros_proto::{
    goods::Equipment,
    world::{Stats, event::Event},
};
use nythros_types::{Amount, ContentId, PlayerId, Progress, QuestKind};

use super::{
    Channel, TICKS_PER_SECOND, Turn,
    movement::Stride,
    view::{Body, Key, Motion, position},
};
use crate::{
    errands::{Errand, Task},
    frames::{Asker, Client, rejection},
};

const PROTECTION_TICKS: u64 = 3 * TICKS_PER_SECOND;

pub struct Player {
    pub key: Key,
    pub uid: PlayerId,
    pub hp: u32,
    pub max_hp: u32,
    pub stride: Stride,
    pub next_attack: u64,
    pub protected_until: u64,
    pub revives_at: Option<u64>,
    /// Arrived unhurt, so hit points rise with the equipment that is still being read.
    awaiting_bonus: bool,
    /// `None` until the equipment has been read.
    equipment_revision: Option<u64>,
    announced_revision: u64,
}

/// What a player keeps over a short absence.
pub struct Vitals {
    pub map: ContentId,
    pub position: Point,
    pub hp: u32,
}

impl Channel {
    pub fn is_full(&self) -> bool {
        self.map().capacity != 0 && self.players.len() >= self.map().capacity as usize
    }

    pub fn enter(
        &mut self,
        asker: &Asker,
        uid: PlayerId,
        id: String,
        vitals: Option<Vitals>,
        turn: &mut Turn,
    ) {
        let (map, base_hp) = (self.map(), self.content.player.hp.get());
        let start = vitals
            .as_ref()
            .filter(|vitals| vitals.map == *map.id)
            .map_or(map.start, |vitals| vitals.position);
        turn.frames.answer(asker, Event::Admitted(id.clone()));
        let player = Player {
            key: self.view.add(id, Body::Player(asker.client), String::new(), start, &mut turn.frames),
            uid,
            hp: vitals.as_ref().map_or(base_hp, |vitals| vitals.hp.max(1)),
            max_hp: base_hp,
            stride: Stride::default(),
            next_attack: 0,
            protected_until: turn.tick + PROTECTION_TICKS,
            revives_at: None,
            awaiting_bonus: vitals.is_none(),
            equipment_revision: None,
            announced_revision: 0,
        };
        turn.errands.push(Errand::new(&player.uid, asker, Task::LoadEquipment));
        self.players.insert(asker.client, player);
    }

    pub fn leave(&mut self, client: Client, turn: &mut Turn) -> Option<Vitals> {
        let player = self.players.remove(&client)?;
        let vitals =
            Vitals { map: (*self.map().id).clone(), position: self.view.position(player.key), hp: player.hp };
        self.view.remove_in_sight(player.key, &mut turn.frames);
        Some(vitals)
    }

    /// Applies equipment unless a newer one is known. A change is announced once, however it arrives.
    pub fn wear(&mut self, client: Client, equipment: &Equipment, is_change: bool, turn: &mut Turn) {
        let Some(player) = self
            .players
            .get_mut(&client)
            .filter(|player| Some(equipment.revision) >= player.equipment_revision)
        else {
            return;
        };
        let worn = [&equipment.weapon, &equipment.armor, &equipment.accessory]
            .into_iter()
            .filter_map(|id| self.content.items.get(id));
        let max_hp = worn.fold(self.content.player.hp.get(), |total, item| total.saturating_add(item.max_hp));
        let arrived_unhurt =
            std::mem::take(&mut player.awaiting_bonus) && !is_change && player.hp == player.max_hp;
        player.hp = if arrived_unhurt { max_hp } else { player.hp.min(max_hp) };
        // After a gap in the feed, a read is the only word of a change.
        let is_newer = player.equipment_revision.is_some_and(|known| known < equipment.revision);
        (player.max_hp, player.equipment_revision) = (max_hp, Some(equipment.revision));
        if (is_change || is_newer) && equipment.revision > player.announced_revision {
            player.announced_revision = equipment.revision;
            self.tell_stats(client, turn);
        }
    }

    pub fn revive(&mut self, asker: &Asker, turn: &mut Turn) {
        let start = self.map().start;
        let Some(player) = self.players.get_mut(&asker.client) else { return };
        if player.hp > 0 {
            return turn
                .frames
                .answer(asker, Event::ReviveRejected(rejection("not_ready", "the player is alive")));
        }
        (player.hp, player.revives_at, player.stride) = (player.max_hp, None, Stride::default());
        player.protected_until = turn.tick + PROTECTION_TICKS;
        self.view.move_to(player.key, start, Motion::Teleport);
        self.tell_stats(asker.client, turn);
        turn.frames.answer(asker, Event::Revived(position(start)));
    }

    pub fn talk(&mut self, asker: &Asker, npc_id: &str, turn: &mut Turn) {
        let Some(player) = self.players.get(&asker.client) else { return };
        // No quest can count an NPC that the content lacks.
        let Some(npc) = self.content.npcs.get(npc_id) else {
            return turn.frames.answer(asker, Event::Talked(true));
        };
        if let (Some(map), Some(spot)) = (&npc.map, npc.position)
            && (**map != *self.map().id || !self.view.sees(self.view.position(player.key), spot))
        {
            return turn
                .frames
                .answer(asker, Event::TalkRejected(rejection("out_of_range", "the NPC is not in view")));
        }
        let progress = Progress { kind: QuestKind::Talk, target: (*npc.id).clone(), count: Amount::ONE };
        turn.errands.push(Errand::new(&player.uid, asker, Task::Talk(progress)));
    }

    pub(super) fn tell_stats(&self, client: Client, turn: &mut Turn) {
        let Player { key, hp, max_hp, .. } = self.players[&client];
        turn.frames.tell([client], Event::Stats(Stats { id: self.view.id(key).to_owned(), hp, max_hp }));
    }

    pub(super) fn revive_the_due(&mut self, turn: &mut Turn) {
        let due =
            self.players.iter().filter(|(_, player)| player.revives_at.is_some_and(|tick| tick <= turn.tick));
        for client in due.map(|(client, _)| *client).collect::<Vec<_>>() {
            self.revive(&Asker { client, request_id: None }, turn);
        }
    }
}
