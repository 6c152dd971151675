//! What an operator does: parked entries, new secrets and backups.

use std::process::Command;

use nix::sys::signal::{SIGCONT, SIGSTOP, SIGTERM};
use nythros_tests::*;

#[tokio::test]
async fn parked_entries_are_listed_and_then_retried_or_discarded() {
    let realm = Setup::default().split().with("OP_RETENTION_SECONDS", "10").start();
    let outbox = |words: &[&str]| {
        let output = program("nythros")
            .args(["outbox", "--port-offset", &realm.port_offset.to_string()])
            .args(words)
            .output();
        output.map(|output| String::from_utf8([output.stdout, output.stderr].concat()).unwrap()).unwrap()
    };
    assert_eq!(outbox(&[]), "every outbox is empty\n");

    // Frozen before it has been sent anything, quest never sees the reports.
    realm.signal("quest", SIGSTOP);
    tokio::time::sleep(std::time::Duration::from_secs(6)).await;
    for uid in ["kept", "dropped"] {
        let kill = json!([{"kind": "PROGRESS_KIND_KILL", "target": "wolf"}]);
        realm
            .call("ledger.v1.InventoryService/Grant", json!({"op_key": uid, "uid": uid, "progress": kill}))
            .await;
    }
    let list =
        async || realm.call("ledger.v1.LedgerService/ListOutboxes", json!({})).await["outboxes"][0].take();
    eventually("both are parked", async || list().await["parked"] == 2).await;
    realm.signal("quest", SIGCONT);
    let (parked, name) = (list().await["oldest_parked"].take(), "nythros:{nythros.ledger}:outbox:quest");
    eventually("the command lists them", async || {
        outbox(&[]).starts_with(&format!("{name}: 0 waiting, 2 parked"))
    })
    .await;
    assert!(outbox(&[]).contains("not acknowledged within the op retention"));
    for (action, uid, answer) in
        [("retry", "kept", "is queued again"), ("discard", "dropped", "is discarded")]
    {
        let entry =
            parked.as_array().unwrap().iter().find(|entry| text(&entry["effect"]).contains(uid)).unwrap();
        assert!(outbox(&[action, name, text(&entry["id"])]).contains(answer));
        assert!(outbox(&["retry", name, text(&entry["id"])]).contains("no such parked entry"));
    }
    eventually("the outbox empties", async || outbox(&[]) == "every outbox is empty\n").await;
    for (uid, kills) in [("kept", 1), ("dropped", 0)] {
        assert_eq!(
            realm.call("quest.v1.QuestService/List", json!({"uid": uid})).await["quests"][0]["count"],
            kills
        );
    }
}

#[tokio::test]
async fn a_rolling_change_of_content_loses_no_reward_progress_or_holding() {
    let rig = Rig::start(Setup::default(), Topology::Single, 1).await;
    let restart = async |service: &str| {
        let old = rig.realm.processes(service).remove(0);
        old.signal(SIGTERM);
        eventually("a new copy", async || {
            rig.realm.processes(service)[0].pid != old.pid && rig.serves().await
        })
        .await;
    };
    let kill = async |target: &str| {
        let kill = json!([{"kind": "PROGRESS_KIND_KILL", "target": target}]);
        rig.call(
            "quest.v1.QuestService/Report",
            json!({"op_key": fresh_key(), "uid": "a", "progress": kill}),
        )
        .await;
    };
    let claim = async |id: &str| {
        rig.outcome("quest.v1.QuestService/Claim", json!({"op_key": fresh_key(), "uid": "a", "quest_id": id}))
            .await
    };
    rig.grant("a", "potion", 5).await;
    rig.call(
        "ledger.v1.LedgerService/Deposit",
        json!({"op_key": "d", "uid": "a", "amount": 7, "currency": "gem"}),
    )
    .await;
    tokio::join!(kill("wolf"), kill("slime"));
    assert_eq!(claim("daily_slime").await, "ok");

    // Under the new schedule, a day begins just after that claim.
    let soon = nythros_types::now_ms() / 1_000 + 1;
    let changed = nythros_content::EXAMPLE
        .replace("potion", "elixir")
        .replace("\"gem\"", "\"pearl\"")
        .replace("at = \"05:00\", zone = \"Europe/Berlin\"", &format!("at = \"{}\"", time_of_day(soon)));
    std::fs::write(rig.realm.folder().join("content.toml"), changed).unwrap();
    restart("quest").await;
    eventually("that day begins", async || nythros_types::now_ms() > soon * 1_000).await;
    tokio::join!(kill("wolf"), kill("slime"));
    assert_eq!([claim("kill_wolves").await, claim("daily_slime").await], ["ok", "already_claimed"]);
    eventually("the outbox empties", async || rig.is_drained().await).await;

    restart("auction-ledger").await;
    let held = rig.join("chat", "a").await.ask("economy:holdings", json!({})).await.payload;
    assert_eq!(column(&held["balances"], "itemId"), json!(["coin", "gem", "pearl"]));
    assert_eq!(column(&held["balances"], "count"), json!([500, 7, 0]));
    assert_eq!(rig.bag("a").await, json!({"elixir": 2, "potion": 5}));
}

#[tokio::test]
async fn a_retry_under_a_rotated_secret_counts_once() {
    let mut realm = Setup::default().with("KEYS", "shop:game-server:old").start();
    let deposit = json!({"op_key": "order-1", "uid": "a", "amount": 5});
    realm.with_key("old").call("ledger.v1.LedgerService/Deposit", deposit.clone()).await;
    realm.end(SIGTERM);
    realm.setup = Setup::default().with("KEYS", "shop:game-server:new");
    realm.restart();
    for (secret, outcome) in [("old", "wrong_key"), ("new", "ok")] {
        assert_eq!(
            realm.with_key(secret).outcome("ledger.v1.LedgerService/Deposit", deposit.clone()).await,
            outcome
        );
    }
    assert_eq!(realm.balance("a").await, 5);
}

#[tokio::test]
async fn a_backup_restored_by_the_runbook_is_whole_and_delivers_its_outbox() {
    let (rig, workshop) =
        (Rig::start(Setup::default(), Topology::Single, 1).await, tempfile::tempdir().unwrap());
    rig.deposit("a", 7).await;
    rig.grant("a", "sword", 2).await;
    let sell = json!({"op_key": "s", "uid": "a", "item_id": "sword", "count": 1, "price": 1});
    let lot = rig.call("auction.v1.AuctionService/Sell", sell).await;
    rig.set("mail", Condition::Cut);
    rig.call(
        "auction.v1.AuctionService/Cancel",
        json!({"op_key": "c", "uid": "a", "auction_id": lot["auction_id"]}),
    )
    .await;
    rig.fleet.cli(rig.fleet.nodes[0], &format!("--rdb {}/backup.rdb", workshop.path().display()));
    rig.deposit("a", 100).await;
    let data = tempfile::tempdir().unwrap();
    let files = rig.realm.folder().join("files");
    assert!(Command::new("cp").arg("-R").arg(files).arg(data.path()).status().unwrap().success());
    drop(rig);

    let runbook = include_str!("../../../docs/operations.md");
    let steps = runbook
        .split("```")
        .find_map(|block| block.strip_prefix("sh\n").filter(|steps| steps.contains("restored/")));
    assert!(
        Command::new("sh").args(["-ec", steps.unwrap()]).current_dir(&workshop).status().unwrap().success()
    );
    std::fs::rename(workshop.path().join("restored/appendonlydir"), data.path().join("appendonlydir"))
        .unwrap();
    let realm = Setup::default().start_in(data);
    assert_eq!((realm.balance("a").await, realm.bag("a").await), (7, json!({"sword": 1})));
    eventually("the mail", async || realm.mails("a").await.len() == 1).await;
    realm.assert_audit_balances().await;
}
