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
async fn a_reward_that_the_ledger_refused_is_paid_once_the_content_has_it() {
    let rig = Rig::start(Setup::default(), Topology::Single, 1).await;
    let (content, ledger) = (rig.realm.folder().join("content.toml"), "auction-ledger");
    let restart_ledger_with = async |text: &str| {
        let old = rig.realm.processes(ledger).remove(0);
        std::fs::write(&content, text).unwrap();
        old.signal(SIGTERM);
        eventually("a new ledger", async || {
            rig.realm.processes(ledger)[0].pid != old.pid && rig.serves().await
        })
        .await;
    };
    restart_ledger_with(&nythros_content::EXAMPLE.replace("potion", "elixir")).await;
    let kills = json!([{"kind": "PROGRESS_KIND_KILL", "target": "wolf", "count": 2}]);
    rig.call("quest.v1.QuestService/Report", json!({"op_key": "r", "uid": "a", "progress": kills})).await;
    rig.call("quest.v1.QuestService/Claim", json!({"op_key": "c", "uid": "a", "quest_id": "kill_wolves"}))
        .await;
    let list = async || rig.call("quest.v1.QuestService/ListOutboxes", json!({})).await["outboxes"][0].take();
    eventually("it is parked", async || list().await["parked"] == 1).await;
    let outbox = list().await;
    assert!(text(&outbox["oldest_parked"][0]["cause"]).starts_with("unknown_item"));

    restart_ledger_with(nythros_content::EXAMPLE).await;
    let (offset, entry) =
        (rig.realm.port_offset.to_string(), [&outbox["name"], &outbox["oldest_parked"][0]["id"]].map(text));
    assert!(
        program("nythros")
            .args(["outbox", "--port-offset", &offset, "retry"])
            .args(entry)
            .output()
            .unwrap()
            .status
            .success()
    );
    eventually("the outbox empties", async || rig.is_drained().await).await;
    assert_eq!(rig.bag("a").await, json!({"potion": 2}));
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
    drop(rig);

    let runbook = include_str!("../../../docs/operations.md");
    let steps = runbook
        .split("```")
        .find_map(|block| block.strip_prefix("sh\n").filter(|steps| steps.contains("restored/")));
    assert!(
        Command::new("sh").args(["-ec", steps.unwrap()]).current_dir(&workshop).status().unwrap().success()
    );
    let data = tempfile::tempdir().unwrap();
    std::fs::rename(workshop.path().join("restored/appendonlydir"), data.path().join("appendonlydir"))
        .unwrap();
    let realm = Setup::default().start_in(data);
    assert_eq!((realm.balance("a").await, realm.bag("a").await), (7, json!({"sword": 1})));
    eventually("the mail", async || realm.mails("a").await.len() == 1).await;
    realm.assert_audit_balances().await;
}
