//! Calls that share one run of a script must come out as they would alone.

use futures_util::future::join_all;
use nythros_tests::*;

const DEPOSIT: &str = "ledger.v1.LedgerService/Deposit";
const TRANSFER: &str = "ledger.v1.LedgerService/Transfer";
const GRANT: &str = "ledger.v1.InventoryService/Grant";

/// Makes the calls while Redis holds back writes, so that they wait together. Gives their outcomes.
async fn together(realm: &Realm, calls: Vec<(&str, Value)>) -> Vec<String> {
    realm.redis::<()>(&["CLIENT", "PAUSE", "500", "WRITE"]);
    join_all(calls.into_iter().map(|(method, request)| realm.outcome(method, request))).await
}

fn transfer(op_key: &str, from: &str, to: &str, amount: i64) -> (&'static str, Value) {
    (TRANSFER, json!({"op_key": op_key, "from_uid": from, "to_uid": to, "amount": amount}))
}

fn count(outcomes: &[String], wanted: &str) -> usize {
    outcomes.iter().filter(|outcome| *outcome == wanted).count()
}

#[tokio::test]
async fn transfers_in_one_run_see_each_other_and_chain_their_histories() {
    let realm = Realm::start();
    realm.deposit("a", 41).await;
    // The first call of a script loads it, and runs alone.
    together(&realm, vec![transfer("first", "a", "c", 1)]).await;

    // Each key comes twice, and the money lasts for 40 of the 50.
    let calls = (0..100).map(|index| transfer(&format!("t{}", index / 2), "a", "b", 1));
    let outcomes = together(&realm, calls.collect()).await;
    assert_eq!((count(&outcomes, "ok"), count(&outcomes, "insufficient_balance")), (80, 20));
    assert!(outcomes.chunks(2).all(|pair| pair[0] == pair[1]));
    assert_eq!((realm.balance("a").await, realm.balance("b").await), (0, 40));
    assert!(!realm.redis::<bool>(&["HEXISTS", "nythros:{nythros.ledger}:balances", "a $coin"]));

    let history = realm.call("ledger.v1.LedgerService/ListHistory", json!({"uid": "b", "limit": 100})).await;
    let entries = history["entries"].as_array().unwrap();
    let balances: Vec<_> =
        entries.iter().map(|entry| entry["movements"][0]["after"].as_i64().unwrap()).collect();
    assert_eq!(balances, Vec::from_iter((1..=40).rev()));
    realm.assert_audit_balances().await;

    // Each run of the script reads three hashes ahead.
    let statistics = realm.redis::<String>(&["INFO", "commandstats"]);
    let calls = statistics.split("cmdstat_hmget:calls=").nth(1).unwrap().split(',').next().unwrap();
    assert!(calls.parse::<usize>().unwrap() < 150, "the transfers did not share runs: {calls} reads");
}

#[tokio::test]
async fn a_call_that_fails_leaves_the_others_of_its_run_whole() {
    let realm = Realm::start();
    realm.deposit("a", 1).await;
    realm.redis::<()>(&["SET", "nythros:{nythros.ledger}:bag:damaged", "not a hash"]);
    let call = |index: usize| match index % 3 {
        0 => {
            let items = json!([{"currency": "coin", "count": 7}, {"item_id": "bone", "count": 1}]);
            (GRANT, json!({"op_key": fresh_key(), "uid": "damaged", "items": items}))
        }
        _ => (DEPOSIT, json!({"op_key": fresh_key(), "uid": "a", "amount": 1})),
    };
    let outcomes = together(&realm, (0..30).map(call).collect()).await;
    assert_eq!((count(&outcomes, "ok"), count(&outcomes, "internal")), (20, 10), "{outcomes:?}");
    assert_eq!((realm.balance("a").await, realm.balance("damaged").await), (21, 0));
    realm.assert_audit_balances().await;
}

#[tokio::test]
async fn each_call_runs_once_after_redis_has_forgotten_the_script() {
    let realm = Realm::start();
    realm.deposit("a", 1).await;
    realm.redis::<()>(&["SCRIPT", "FLUSH"]);
    let calls = (0..30).map(|_| (DEPOSIT, json!({"op_key": fresh_key(), "uid": "a", "amount": 1})));
    assert_eq!(count(&together(&realm, calls.collect()).await, "ok"), 30);
    assert_eq!(realm.balance("a").await, 31);
}

#[tokio::test]
async fn scores_in_one_run_reach_their_own_boards() {
    let realm = Realm::start();
    let report = |index: usize| {
        let score =
            json!({"board_id": format!("b{}", index % 2), "uid": format!("u{index}"), "score": index});
        ("leaderboard.v1.LeaderboardService/Report", score)
    };
    together(&realm, (0..2).map(report).collect()).await;
    assert_eq!(count(&together(&realm, (2..40).map(report).collect()).await, "ok"), 38);
    for board in 0..2 {
        let request = json!({"board_id": format!("b{board}"), "n": 100});
        let top = realm.call("leaderboard.v1.LeaderboardService/Top", request).await;
        let expected: Vec<_> = (0..20).rev().map(|rank| format!("u{}", 2 * rank + board)).collect();
        assert_eq!(column(&top["rows"], "uid"), json!(expected));
    }
}

#[tokio::test]
async fn messages_of_one_run_are_pushed_in_the_order_of_their_ids() {
    let realm = Realm::start();
    let mut listener = realm.join("chat", "listener").await;
    let say = |index: usize| {
        let scope = ["private", "private", "world"][index % 3];
        let message =
            json!({"uid": format!("u{index}"), "scope": scope, "content": "hi", "target_uid": "listener"});
        ("chat.v1.ChatService/Send", message)
    };
    together(&realm, vec![say(0)]).await;
    assert_eq!(count(&together(&realm, (1..30).map(say).collect()).await, "ok"), 29);
    let mut ids = Vec::new();
    for _ in 0..30 {
        ids.push(listener.expect("chat:message", json!({})).await["id"].as_u64().unwrap());
    }
    assert!(ids.is_sorted_by(|earlier, later| earlier < later), "{ids:?}");
}
