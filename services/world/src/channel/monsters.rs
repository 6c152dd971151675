//! Monsters patrol, hit back, die and return.

use nythros_content::{Content, Map, Monster as Species, Spawn};
use nythros_proto::world::{Hit, Sighting, event::Event};
use nythros_types::{Amount, PlayerId, Progress, QuestKind};
use rand::RngExt;

use super::{
    Channel, TICKS_PER_SECOND, Turn,
    combat::roll_damage,
    view::{Body, Key, Motion, View},
};
use crate::{
    errands::{Errand, Task},
    frames::{Asker, Client, Frames},
};

const ATTACK_INTERVAL_TICKS: u64 = 9;
/// How long a death waits for its kill to be counted before it is announced anyway.
const MAX_DYING_TICKS: u64 = TICKS_PER_SECOND;

pub struct Monster {
    key: Key,
    life: Life,
}

enum Life {
    Alive {
        hp: u32,
        next_attack: u64,
        threat: Vec<(Client, u64)>,
    },
    /// Killed, and kept quiet until the kill is stored: whoever sees the death can read the progress.
    Dying {
        killer: PlayerId,
        asker: Asker,
        blow: Hit,
        until: u64,
    },
    Dead {
        returns: u64,
    },
}

fn species<'a>(content: &'a Content, spawn: &Spawn) -> &'a Species {
    content.monsters.get(&spawn.monster).expect("checked content names only known monsters")
}

impl Monster {
    pub(super) fn all_of(content: &Content, map: &Map, view: &mut View) -> Vec<Self> {
        map.spawns
            .iter()
            .enumerate()
            .map(|(index, spawn)| Self::spawn(content, spawn, index, view, &mut Frames::default()))
            .collect()
    }

    fn spawn(content: &Content, spawn: &Spawn, index: usize, view: &mut View, frames: &mut Frames) -> Self {
        let key = view.add(spawn.id.to_string(), Body::Monster(index), String::new(), spawn.anchor, frames);
        frames.tell(
            view.audience(key),
            Event::MonsterSpawned(Sighting { kind: spawn.monster.to_string(), ..view.sighting(key) }),
        );
        Self {
            key,
            life: Life::Alive { hp: species(content, spawn).hp.get(), next_attack: 0, threat: Vec::new() },
        }
    }

    pub fn is_alive(&self) -> bool {
        matches!(self.life, Life::Alive { .. })
    }
}

impl Channel {
    pub(super) fn tick_monsters(&mut self, turn: &mut Turn) {
        let content = self.content.clone();
        for (index, spawn) in content.maps.all()[self.map_index].spawns.iter().enumerate() {
            match self.monsters[index].life {
                Life::Alive { .. } if !self.players.is_empty() => {
                    self.patrol(self.monsters[index].key, spawn, turn);
                    self.hit_back(index, species(&content, spawn).damage, turn);
                }
                Life::Dying { until, .. } if until <= turn.tick => self.announce_death(index, turn),
                Life::Dead { returns } if returns <= turn.tick => {
                    self.monsters[index] =
                        Monster::spawn(&content, spawn, index, &mut self.view, &mut turn.frames);
                }
                _ => {}
            }
        }
    }

    fn patrol(&mut self, key: Key, spawn: &Spawn, turn: &mut Turn) {
        let from = self.view.position(key);
        let mut wander = |at: i16, anchor: i16| {
            let to = at.saturating_add(turn.dice.random_range(-1..=1));
            if to.abs_diff(anchor) <= spawn.patrol_radius { to } else { at }
        };
        let to = (wander(from.0, spawn.anchor.0), wander(from.1, spawn.anchor.1));
        if to != from {
            self.view.move_to(key, to, Motion::Step);
        }
    }

    /// Hits whoever has hurt the monster most, of those it can reach.
    fn hit_back(&mut self, index: usize, damage: u32, turn: &mut Turn) {
        let Monster { key, life: Life::Alive { next_attack, threat, .. } } = &mut self.monsters[index] else {
            return;
        };
        if threat.is_empty() || turn.tick < *next_attack || damage == 0 {
            return;
        }
        *next_attack = turn.tick + ATTACK_INTERVAL_TICKS;
        threat.retain(|(client, _)| self.players.get(client).is_some_and(|player| player.hp > 0));
        let (key, threat) = (*key, threat.clone());
        let reachable = threat.into_iter().filter(|(client, _)| {
            let player = &self.players[client];
            player.protected_until <= turn.tick && self.in_sight(key, player.key) && !self.is_safe(player.key)
        });
        if let Some((victim, _)) = reachable.max_by_key(|(_, dealt)| *dealt) {
            let damage = roll_damage(damage, turn);
            self.hit_player(key, None, victim, damage, turn);
        }
    }

    pub(super) fn hit_monster(&mut self, index: usize, asker: &Asker, damage: u32, turn: &mut Turn) {
        let (attacker, target) = (&self.players[&asker.client], (*self.map().spawns[index].monster).clone());
        let monster = &mut self.monsters[index];
        let Life::Alive { hp, next_attack, threat } = &mut monster.life else { return };
        *hp = hp.saturating_sub(damage);
        if threat.is_empty() {
            *next_attack = turn.tick + ATTACK_INTERVAL_TICKS;
        }
        match threat.iter_mut().find(|(client, _)| *client == asker.client) {
            Some((_, dealt)) => *dealt += u64::from(damage),
            None => threat.push((asker.client, damage.into())),
        }

        let blow = Hit {
            attacker_id: self.view.id(attacker.key).to_owned(),
            target_id: self.view.id(monster.key).to_owned(),
            damage,
            hp: *hp,
        };
        if blow.hp > 0 {
            return self.tell_hit(attacker.key, Some(asker), blow, turn);
        }
        monster.life = Life::Dying {
            killer: attacker.uid.clone(),
            asker: asker.clone(),
            blow,
            until: turn.tick + MAX_DYING_TICKS,
        };
        let progress = Progress { kind: QuestKind::Kill, target, count: Amount::ONE };
        turn.errands.push(Errand::new(&attacker.uid, asker, Task::Kill { monster: monster.key, progress }));
    }

    /// `monster` names one life of a monster, so a late answer cannot end the next.
    pub fn kill_counted(&mut self, monster: Key, turn: &mut Turn) {
        if let Some(index) = self
            .monsters
            .iter()
            .position(|candidate| candidate.key == monster && matches!(candidate.life, Life::Dying { .. }))
        {
            self.announce_death(index, turn);
        }
    }

    fn announce_death(&mut self, index: usize, turn: &mut Turn) {
        let content = self.content.clone();
        let species = species(&content, &self.map().spawns[index]);
        let returns = turn.tick + u64::from(species.respawn_seconds.get()) * TICKS_PER_SECOND;
        let monster = &mut self.monsters[index];
        let Life::Dying { killer, asker, blow, .. } =
            std::mem::replace(&mut monster.life, Life::Dead { returns })
        else {
            return;
        };
        let key = monster.key;

        if let Some(table) = species.drops.as_ref().and_then(|id| content.drop_tables.get(id)) {
            self.scatter(table, key, &killer, turn);
        }
        turn.frames.tell(self.view.audience(key), Event::Died(blow.target_id.clone()));
        let witness = self.players.get(&asker.client).map_or(key, |player| player.key);
        self.tell_hit(witness, Some(&asker), blow, turn);
        self.view.remove(key);
    }
}
