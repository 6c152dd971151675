//! Attacks, and the harm that players take.

use nythros_proto::world::{Hit, Rejection, event::Event};
use rand::RngExt;

use super::{
    Channel, TICKS_PER_SECOND, Turn,
    movement::is_within,
    view::{Body, Key},
};
use crate::frames::{Asker, Client, rejection};

const COOLDOWN_TICKS: u64 = 5;

/// 80% to 120% of the base, rounded.
pub fn roll_damage(base: u32, turn: &mut Turn) -> u32 {
    u32::try_from((u64::from(base) * turn.dice.random_range(80..=120) + 50) / 100).unwrap_or(u32::MAX)
}

pub fn is_dead() -> Rejection {
    rejection("dead", "the dead cannot act; send player:revive")
}

impl Channel {
    pub fn attack(&mut self, asker: &Asker, target_id: &str, turn: &mut Turn) {
        let Some(attacker) = self.players.get(&asker.client).map(|player| player.key) else { return };
        let target = match self.check_attack(asker.client, target_id, turn.tick) {
            Ok(target) => target,
            Err(rejection) => return turn.frames.answer(asker, Event::CombatRejected(rejection)),
        };
        self.players.entry(asker.client).and_modify(|player| player.next_attack = turn.tick + COOLDOWN_TICKS);
        let damage = roll_damage(self.content.player.damage, turn);
        match target {
            Body::Monster(index) => self.hit_monster(index, asker, damage, turn),
            Body::Player(victim) => self.hit_player(attacker, Some(asker), victim, damage, turn),
            Body::Drop => {}
        }
    }

    fn check_attack(&self, client: Client, target_id: &str, tick: u64) -> Result<Body, Rejection> {
        let attacker = &self.players[&client];
        if attacker.hp == 0 {
            return Err(is_dead());
        }
        let can_be_hit = |(_, body): &(Key, Body)| match body {
            Body::Player(other) => *other != client && self.players[other].hp > 0,
            Body::Monster(index) => self.monsters[*index].is_alive(),
            Body::Drop => false,
        };
        let (key, body) = self
            .view
            .find(target_id)
            .filter(can_be_hit)
            .ok_or_else(|| rejection("invalid_target", "there is nothing to attack by that id"))?;
        let (reason, message) = match body {
            _ if !self.in_sight(attacker.key, key) => ("out_of_range", "the target is not in view"),
            _ if tick < attacker.next_attack => ("cooldown", "attacks must be 250 ms apart"),
            Body::Player(_) if !self.map().pvp => {
                ("pvp_disabled", "players cannot attack each other on this map")
            }
            Body::Player(_) if self.is_safe(attacker.key) || self.is_safe(key) => {
                ("in_safe_zone", "one of the players is in the safe zone")
            }
            Body::Player(victim) if tick < self.players[&victim].protected_until => {
                ("spawn_protected", "the target has only just arrived")
            }
            _ => return Ok(body),
        };
        Err(rejection(reason, message))
    }

    pub(super) fn is_safe(&self, key: Key) -> bool {
        self.map()
            .safe_radius
            .is_some_and(|radius| is_within(self.map().start, self.view.position(key), radius.into()))
    }

    pub(super) fn hit_player(
        &mut self,
        attacker: Key,
        asker: Option<&Asker>,
        victim: Client,
        damage: u32,
        turn: &mut Turn,
    ) {
        let Some(player) = self.players.get_mut(&victim) else { return };
        player.hp = player.hp.saturating_sub(damage);
        let (key, hp, revive_seconds) = (player.key, player.hp, self.content.player.revive_seconds);
        if hp == 0 && revive_seconds > 0 {
            player.revives_at = Some(turn.tick + u64::from(revive_seconds) * TICKS_PER_SECOND);
        }
        self.tell_stats(victim, turn);
        let hit = Hit {
            attacker_id: self.view.id(attacker).to_owned(),
            target_id: self.view.id(key).to_owned(),
            damage,
            hp,
        };
        self.tell_hit(attacker, asker, hit, turn);
        if hp == 0 {
            turn.frames.tell(self.view.audience(key), Event::Died(self.view.id(key).to_owned()));
        }
    }

    /// Tells the attacker's view. The attacker's own copy answers their request.
    pub(super) fn tell_hit(&self, attacker: Key, asker: Option<&Asker>, hit: Hit, turn: &mut Turn) {
        if let Some(asker) = asker {
            turn.frames.answer(asker, Event::Hit(hit.clone()));
        }
        turn.frames.tell(
            self.view.audience(attacker).filter(|client| asker.is_none_or(|asker| asker.client != *client)),
            Event::Hit(hit),
        );
    }
}
