use std::collections::{BTreeMap, BTreeSet};

use nythros_proto::{goods::Equipment, world::event::Event};
use nythros_types::PlayerId;
use proptest::{prelude::*, test_runner::RngSeed};
use rand::SeedableRng;

use super::*;
use crate::{errands::Task, frames::Asker};

fn meadow(content: &str) -> (Channel, Turn) {
    let content = Arc::new(Content::parse(content).ok().unwrap());
    let turn =
        Turn { tick: 1, dice: SmallRng::seed_from_u64(7), frames: Frames::default(), errands: Vec::new() };
    (Channel::new(content, 0, ChannelId::parse("id", "ch-1").unwrap()), turn)
}

fn asker(socket: u64) -> Asker {
    Asker { client: Client { link: 0, socket }, request_id: None }
}

fn enter(channel: &mut Channel, socket: u64, turn: &mut Turn) {
    channel.enter(
        &asker(socket),
        PlayerId::parse("uid", socket.to_string()).unwrap(),
        socket.to_string(),
        None,
        turn,
    );
}

/// Ends the tick, and gives each socket's events.
fn tick(channel: &mut Channel, turn: &mut Turn) -> Vec<(u64, Event)> {
    channel.tick(turn);
    turn.tick += 1;
    let mut heard = Vec::new();
    for (_, response) in turn.frames.take() {
        for packet in &response.packets {
            heard.extend(
                packet
                    .events
                    .iter()
                    .map(|index| (packet.socket, response.events[*index as usize].event.clone().unwrap())),
            );
        }
    }
    heard
}

fn rejections(heard: Vec<(u64, Event)>) -> Vec<String> {
    let reason = |(_, event)| match event {
        Event::MoveRejected(rejection) | Event::CombatRejected(rejection) => Some(rejection.reason),
        _ => None,
    };
    heard.into_iter().filter_map(reason).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// A client that follows enters, moves and leaves knows exactly the entities in its view, and where they are.
    #[test]
    fn clients_track_their_view(ticks in prop::collection::vec(prop::collection::vec((0..6u64, 0..8u8, -25..25i64, -25..25i64), 0..8), 1..30)) {
        let (mut channel, mut turn) = meadow(nythros_content::EXAMPLE);
        let mut known: BTreeMap<u64, BTreeMap<String, (i32, i32)>> = BTreeMap::new();
        for actions in ticks {
            let mut gone = BTreeSet::new();
            for (socket, action, dx, dy) in actions {
                match (known.contains_key(&socket), action) {
                    (false, _) if gone.contains(&socket) => {}
                    (false, _) => {
                        enter(&mut channel, socket, &mut turn);
                        known.insert(socket, BTreeMap::new());
                    }
                    (true, 0) => {
                        channel.leave(asker(socket).client, &mut turn);
                        known.remove(&socket);
                        gone.insert(socket);
                    }
                    (true, _) => channel.step(&asker(socket), dx, dy, &mut turn),
                }
            }
            for (socket, event) in tick(&mut channel, &mut turn) {
                let Some(known) = known.get_mut(&socket) else { continue };
                let at = |seen: &nythros_proto::world::Sighting| seen.position.map(|p| (p.x, p.y)).unwrap();
                match event {
                    Event::Entered(seen) => prop_assert!(known.insert(seen.id.clone(), at(&seen)).is_none()),
                    Event::Moved(seen) => prop_assert!(known.insert(seen.id.clone(), at(&seen)).is_some()),
                    Event::Left(seen) => prop_assert!(known.remove(&seen.id).is_some()),
                    _ => {}
                }
            }
            let ids: Vec<String> = known.keys().map(u64::to_string).chain(["monster-1".into(), "monster-2".into()]).collect();
            let at = |id: &str| channel.view.position(channel.view.find(id).unwrap().0);
            let cell = |id: &str| (at(id).0.div_euclid(10), at(id).1.div_euclid(10));
            for (socket, known) in &known {
                let me = socket.to_string();
                let near = ids.iter().filter(|id| **id != me && cell(id).0.abs_diff(cell(&me).0) <= 1 && cell(id).1.abs_diff(cell(&me).1) <= 1);
                prop_assert_eq!(known, &near.map(|id| (id.clone(), (at(id).0.into(), at(id).1.into()))).collect());
            }
        }
    }
}

#[test]
fn moves_keep_to_their_limits() {
    let (mut channel, mut turn) =
        meadow(&nythros_content::EXAMPLE.replacen("soft_capacity", "start = [32000, 0]\nsoft_capacity", 1));
    enter(&mut channel, 1, &mut turn);
    let mut walk = |steps: &[(i64, i64)]| {
        turn.tick += TICKS_PER_SECOND;
        steps.iter().for_each(|(dx, dy)| channel.step(&asker(1), *dx, *dy, &mut turn));
        rejections(tick(&mut channel, &mut turn))
    };
    assert_eq!(walk(&[(129, 0), (i64::MIN, 0), (0, i64::MAX)]), ["overspeed"; 3]);
    assert_eq!(walk(&[(0, 1); 61]), ["rate_limited"]);
    assert_eq!(walk(&[(125, 0); 5]), ["teleport"]);
    assert_eq!(walk(&[(128, 0); 3]), ["out_of_bounds"]);
}

#[test]
fn a_reserved_drop_is_neither_taken_again_nor_expired() {
    let (mut channel, mut turn) = meadow(&nythros_content::EXAMPLE.replace("damage = 10 ", "damage = 999 "));
    enter(&mut channel, 1, &mut turn);
    channel.attack(&asker(1), "monster-1", &mut turn);
    assert!(
        !tick(&mut channel, &mut turn).iter().any(|(_, event)| matches!(event, Event::Died(_))),
        "the kill is not counted yet"
    );
    turn.tick += TICKS_PER_SECOND;
    assert!(
        tick(&mut channel, &mut turn).iter().any(|(_, event)| matches!(event, Event::Died(_))),
        "a slow service does not hide it for long"
    );

    turn.errands.clear();
    channel.pick_up(&asker(1), "drop-monster-1-3".into(), None, &mut turn);
    channel.pick_up(&asker(1), "drop-monster-1-3".into(), None, &mut turn);
    assert!(matches!(&turn.errands[..], [errand] if matches!(errand.task, Task::Pickup { .. })));
    assert_eq!(rejections(tick(&mut channel, &mut turn)), ["invalid_target"]);

    turn.tick += 300 * TICKS_PER_SECOND;
    tick(&mut channel, &mut turn);
    assert_eq!(channel.drops.keys().collect::<Vec<_>>(), ["drop-monster-1-3"]);
    channel.release("drop-monster-1-3", &mut turn);
    assert!(channel.drops.is_empty());
}

#[test]
fn a_change_of_equipment_that_only_a_read_finds_is_announced_once() {
    let (mut channel, mut turn) = meadow(nythros_content::EXAMPLE);
    enter(&mut channel, 1, &mut turn);
    let mut announced_max_hp = |weapon: &str, revision: u64, is_change: bool| {
        let equipment = Equipment { weapon: weapon.to_owned(), revision, ..Equipment::default() };
        channel.wear(asker(1).client, &equipment, is_change, &mut turn);
        tick(&mut channel, &mut turn).into_iter().find_map(|(_, event)| match event {
            Event::Stats(stats) => Some(stats.max_hp),
            _ => None,
        })
    };
    assert_eq!(announced_max_hp("", 4, false), None, "the read on arrival");
    assert_eq!(announced_max_hp("", 4, false), None, "a read that finds the same");
    assert_eq!(announced_max_hp("sword", 5, false), Some(130));
    assert_eq!(announced_max_hp("sword", 5, true), None, "the feed's late word of it");
}
