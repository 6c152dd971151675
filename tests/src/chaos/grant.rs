//! One bulk grant, perhaps while workers are killed, one is frozen past its lease, and replies are dropped.

use std::time::{Duration, Instant};

use futures_util::{StreamExt, stream};
use nix::sys::signal::{SIGCONT, SIGKILL, SIGSTOP};
use tokio::time::sleep;

use crate::{Condition, Rig, Setup, Target, Topology, Value, eventually, json, text};

const LEASE_SECONDS: u64 = 3;

/// Gives the time from the approval to the end. Panics unless each player was paid exactly once.
pub async fn run(players: usize, is_disturbed: bool) -> Duration {
    let setup = Setup::default().with("LEASE_SECONDS", &LEASE_SECONDS.to_string());
    if !is_disturbed {
        let realm = setup.split().start();
        return grant(&realm.direct(), &realm.with_key("operator-2"), players, async |_| {}).await;
    }
    let rig = Rig::start(setup, Topology::Single, 2).await;
    grant(&rig, &rig.realm.with_key("operator-2"), players, async |job| disturb(&rig, job).await).await
}

async fn grant(
    target: &Target,
    approver: &Target,
    players: usize,
    disturb: impl AsyncFnOnce(&Value),
) -> Duration {
    let uids: Vec<String> = (0..players).map(|index| format!("{index:07}")).collect();
    let coins = json!([{"item": "coin", "count": 500}]);
    let plan = json!({"grant": {"to": {"list": uids}, "title": "Sorry", "attachments": coins, "include_unknown": true}});
    let (mut job, started) = (target.submit(plan).await, Instant::now());
    assert_eq!(approver.approve(&job).await, "ok");
    disturb(&job).await;
    while job["state"] != "done" {
        let before = job["counts"].clone();
        job = target.job_once(&job, |job| job["counts"] != before || job["state"] == "done").await;
        let total: u64 =
            job["counts"].as_object().unwrap().values().map(|count| count.as_u64().unwrap()).sum();
        assert_eq!(total, players as u64, "{job}");
    }
    let took = started.elapsed();

    assert_eq!(job["counts"]["succeeded"], players, "{job}");
    let mut paid: Vec<String> = target.whole_journal().await.into_iter().map(|entry| entry.uid).collect();
    paid.sort();
    assert!(paid == uids, "the journal has {} payments", paid.len());
    assert_eq!(target.assert_audit_balances().await["lines"][0]["held"], (500 * players).to_string());
    let has_one_mail = |uid| async move {
        let count =
            async || target.call("mail.v1.MailService/Count", json!({"uid": uid})).await["total"] == 1;
        eventually("each has one mail", count).await;
    };
    stream::iter(&uids).for_each_concurrent(64, has_one_mail).await;
    took
}

async fn disturb(rig: &Rig, job: &Value) {
    let events = async |action: &str| {
        let request = json!({"job_id": job["job_id"], "limit": 1_000});
        let listed = rig.try_call("ops.v1.JobService/ListEvents", request).await.unwrap_or_default();
        listed["events"]
            .as_array()
            .into_iter()
            .flatten()
            .filter(|event| text(&event["action"]) == action)
            .count()
    };
    // With replies dropped, each worker is in the middle of a batch when it is stopped.
    rig.set("mail", Condition::Deaf);
    sleep(Duration::from_millis(1_500)).await;
    let workers = rig.realm.processes("ops");
    workers[0].signal(SIGSTOP);
    workers[1].signal(SIGKILL);
    sleep(Duration::from_secs(LEASE_SECONDS)).await;
    rig.set("mail", Condition::Clear);
    eventually("another worker takes the batch", async || events("lease ran out").await > 0).await;
    workers[0].signal(SIGCONT);
    for link in ["auction-ledger", "mail"] {
        sleep(Duration::from_millis(700)).await;
        rig.set(link, Condition::Deaf);
        sleep(Duration::from_millis(500)).await;
        rig.set(link, Condition::Clear);
    }
    rig.realm.signal("ops", SIGKILL);
    eventually("the services are back", async || rig.serves().await).await;
}
