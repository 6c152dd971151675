//! Breaking things. Faults overlap, but only one Redis server fails at a time.

use std::{cell::Cell, time::Duration};

use futures_util::{FutureExt, StreamExt, future::LocalBoxFuture, stream::FuturesUnordered};
use nix::sys::signal::{SIGCONT, SIGKILL, SIGSTOP, SIGTERM};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use tokio::time::sleep;

use super::Run;
use crate::{Condition, Topology, eventually};

/// Past the timeouts of Redis, of gRPC keepalive and of a failover.
const LONG: Duration = Duration::from_secs(6);
const SHARE_OF_LONG: f64 = 0.05;

/// Its kind, and the rest of its course.
type Fault<'a> = (&'static str, LocalBoxFuture<'a, ()>);

pub async fn inflict(run: &Run) {
    let mut dice = StdRng::seed_from_u64(!run.options.seed);
    let redis_is_failing = Cell::new(false);
    let mut under_way = FuturesUnordered::new();
    // Failovers are what a run on Sentinel or Cluster is for.
    let redis_percent = if run.options.redis == Topology::Single { 3 } else { 20 };
    while !run.is_over.get() {
        let pause = sleep(Duration::from_millis(dice.random_range(0..=2 * run.options.pause_ms)));
        let until_over = async {
            while !run.is_over.get() {
                sleep(Duration::from_millis(100)).await;
            }
        };
        let waiting = under_way.by_ref().chain(futures_util::stream::pending()).take_until(pause).count();
        tokio::select! {
            _ = waiting => {}
            () = until_over => break,
        }
        let brief = Duration::from_millis(dice.random_range(20..800));
        let length = if dice.random_bool(SHARE_OF_LONG) { LONG } else { brief };
        let (kind, course) = match dice.random_range(0..100) {
            roll if roll < redis_percent && !redis_is_failing.get() => {
                in_redis(run, &mut dice, length, &redis_is_failing)
            }
            ..65 => in_process(run, &mut dice, length),
            _ => in_link(run, &mut dice, length),
        };
        *run.faults.borrow_mut().entry(kind.to_owned()).or_default() += 1;
        under_way.push(course);
    }
    under_way.count().await;
}

/// `nythros dev` starts a process again when it ends.
fn in_process<'a>(run: &'a Run, dice: &mut StdRng, length: Duration) -> Fault<'a> {
    let mut processes = run.rig.realm.all_processes();
    // The workload makes no use of it. ops stays in, since it archives the journal meanwhile.
    processes.retain(|process| process.name != "gateway");
    let (kind, signal) =
        *[("kill -9", SIGKILL), ("kill -9", SIGKILL), ("restart", SIGTERM), ("freeze", SIGSTOP)]
            .choose(dice)
            .unwrap();
    let process = processes.swap_remove(dice.random_range(0..processes.len()));
    process.signal(signal);
    let course = async move {
        if signal == SIGSTOP {
            sleep(length).await;
            process.signal(SIGCONT);
        }
    };
    (kind, course.boxed_local())
}

fn in_link<'a>(run: &'a Run, dice: &mut StdRng, length: Duration) -> Fault<'a> {
    let (link, delay) = (run.rig.links.choose(dice).unwrap(), Condition::Delayed(length / 4));
    let (kind, condition) =
        *[("delayed replies", delay), ("swallowed replies", Condition::Deaf), ("cut link", Condition::Cut)]
            .choose(dice)
            .unwrap();
    link.set(condition);
    (kind, sleep(length).map(|()| link.set(Condition::Clear)).boxed_local())
}

fn in_redis<'a>(run: &'a Run, dice: &mut StdRng, length: Duration, is_failing: &'a Cell<bool>) -> Fault<'a> {
    let fleet = &run.rig.fleet;
    let primary = *fleet.primaries().choose(dice).expect("a primary is up");
    let length = if fleet.topology != Topology::Single && dice.random_bool(0.7) { LONG } else { length };
    let (kind, recover): (_, Box<dyn FnOnce() + 'a>) = match dice.random_range(0..5) {
        0 => {
            fleet.cli(primary, "SCRIPT FLUSH");
            ("Redis scripts flushed", Box::new(|| {}))
        }
        1 => {
            fleet.signal(primary, SIGSTOP);
            ("Redis primary frozen", Box::new(move || fleet.signal(primary, SIGCONT)))
        }
        _ => {
            fleet.kill(primary);
            ("Redis primary killed", Box::new(move || fleet.launch(primary)))
        }
    };
    is_failing.set(true);
    let course = async move {
        sleep(length).await;
        recover();
        let is_whole = async || {
            sleep(Duration::from_secs(1)).await;
            fleet.is_whole()
        };
        eventually("Redis is whole again", is_whole).await;
        is_failing.set(false);
    };
    (kind, course.boxed_local())
}
