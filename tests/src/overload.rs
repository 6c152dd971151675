//! Deposits at five times the rate that the ledger can take. A slow link to Redis sets that capacity, so
//! that one generator can outrun it on any machine.

use std::{collections::BTreeMap, time::Duration};

use nythros_proto::ledger::{DepositRequest, ledger_service_client::LedgerServiceClient};
use nythros_types::Refusal;
use tokio::{task::JoinSet, time::Instant};

use crate::{Condition, Rig, fresh_key};

/// A service sends Redis this many commands for each round trip.
const COMMANDS_PER_TRIP: u32 = 512;
const TIMES_CAPACITY: u32 = 5;

/// Counts of `ok` and of each reason.
pub type Outcomes = BTreeMap<String, i64>;

/// Deposits one coin at a time, on a schedule, without waiting for the replies.
pub async fn offer(rig: &Rig, uid: &str, round_trip: Duration, duration: Duration) -> Outcomes {
    rig.set("redis", Condition::Delayed(round_trip));
    let (started, interval) = (Instant::now(), round_trip / (COMMANDS_PER_TRIP * TIMES_CAPACITY));
    let (mut calls, mut outcomes) = (JoinSet::new(), Outcomes::new());
    let mut count = |outcome: Result<String, _>| *outcomes.entry(outcome.unwrap()).or_default() += 1;
    for due in (0..).map(|turn| interval * turn).take_while(|due| *due < duration) {
        if started.elapsed() < due {
            tokio::time::sleep_until(started + due).await;
        }
        tokio::task::consume_budget().await;
        let request =
            DepositRequest { op_key: fresh_key(), uid: uid.to_owned(), amount: 1, ..Default::default() };
        let mut ledger = LedgerServiceClient::new(rig.upstream("ledger"));
        calls.spawn(async move {
            ledger
                .deposit(request)
                .await
                .map_or_else(|status| Refusal::from(status).reason.into(), |_| "ok".to_owned())
        });
        std::iter::from_fn(|| calls.try_join_next()).for_each(&mut count);
    }
    while let Some(outcome) = calls.join_next().await {
        count(outcome);
    }
    rig.set("redis", Condition::Clear);
    outcomes
}

/// Asserts that load was shed, that some was served, and that the balance agrees with the replies.
pub async fn assert_shed(rig: &Rig, uid: &str, outcomes: &Outcomes) {
    let [done, shed, unknown] =
        ["ok", "unavailable", "outcome_unknown"].map(|name| *outcomes.get(name).unwrap_or(&0));
    assert!(done > 0 && shed > 0 && done + shed + unknown == outcomes.values().sum::<i64>(), "{outcomes:?}");
    crate::eventually("the ledger answers", async || rig.read_from("auction-ledger").await == "ok").await;
    assert!((done..=done + unknown).contains(&rig.balance(uid).await), "{outcomes:?}");
}
