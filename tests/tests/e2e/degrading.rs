//! What goes on while a part is down or overloaded, and what comes back by itself.

use std::time::{Duration, Instant};

use nix::sys::signal::{SIGCONT, SIGKILL, SIGSTOP};
use nythros_tests::*;

use crate::telemetry::{admin_addresses, get};

const DEPOSIT: &str = "ledger.v1.LedgerService/Deposit";

#[tokio::test]
async fn with_one_service_down_the_rest_work_and_it_is_back_within_5_s() {
    let rig = Rig::start(Setup::default(), Topology::Single, 1).await;
    let (mut chat, mut map) = (rig.join("chat", "a").await, rig.join("map", "a").await);
    let mut frame_for = async |service| match service {
        "auth-token" => chat.ask("map:enter", json!({"mapId": "map-1"})).await.summary(),
        "social" => chat.ask("friend:list", json!({})).await.summary(),
        "auction-ledger" => map.ask("economy:deposit", json!({"count": 1})).await.summary(),
        "mail" => map.ask("mail:list", json!({})).await.summary(),
        "quest" => map.ask("quest:list", json!({})).await.summary(),
        _ => chat.ask("leaderboard:rank", json!({"boardId": "b"})).await.summary(),
    };
    for (down, _) in SERVICES {
        // It is started again at once, so the cut link is what keeps it away.
        rig.set(down, Condition::Cut);
        rig.realm.signal(down, SIGKILL);
        eventually("its calls are not done", async || rig.read_from(down).await == "unavailable").await;
        eventually("its frames are not done", async || frame_for(down).await == "error 503 unavailable")
            .await;
        for (other, _) in SERVICES.into_iter().filter(|(other, _)| *other != down) {
            assert_eq!(rig.read_from(other).await, "ok", "{other} without {down}");
            let answer = frame_for(other).await;
            assert!(
                !answer.contains("error") || (down, other) == ("social", "auth-token"),
                "{answer} without {down}"
            );
        }
        let address = rig.realm.processes(down).remove(0).address;
        eventually("it listens", async || std::net::TcpStream::connect(&address).is_ok()).await;
        rig.set(down, Condition::Clear);
        let returned = Instant::now();
        eventually("it serves", async || !frame_for(down).await.contains("error") && rig.serves().await)
            .await;
        assert!(returned.elapsed() < Duration::from_secs(5), "{down} took {:?}", returned.elapsed());
    }
}

#[tokio::test]
async fn a_redis_that_is_frozen_full_or_without_scripts_half_applies_nothing() {
    let realm = Setup::default().split().with("SERVICE_COPIES", "1").with("EDGE_COPIES", "1").start();
    let (mut player, pids) = (realm.join("chat", "b").await, || format!("{:?}", realm.all_processes()));
    let pids_before = pids();
    realm.deposit("b", 10).await;
    realm.grant("a", "sword", 3).await;
    // How it begins, how it ends, and what a purchase is told meanwhile.
    type Trouble<'a> = (&'a dyn Fn(), &'a dyn Fn(), &'a str);
    let troubles: [Trouble; 3] = [
        (&|| realm.signal("redis", SIGSTOP), &|| realm.signal("redis", SIGCONT), "outcome_unknown"),
        (
            &|| realm.redis(&["CONFIG", "SET", "maxmemory", "1"]),
            &|| realm.redis(&["CONFIG", "SET", "maxmemory", "0"]),
            "unavailable",
        ),
        (&|| realm.redis(&["SCRIPT", "FLUSH"]), &|| {}, "ok"),
    ];
    for ((begin, end, expected), bought) in troubles.into_iter().zip(1..) {
        let sell = json!({"op_key": fresh_key(), "uid": "a", "item_id": "sword", "count": 1, "price": 1});
        let lot = realm.call("auction.v1.AuctionService/Sell", sell).await;
        let request = json!({"op_key": fresh_key(), "uid": "b", "auction_id": lot["auction_id"], "price": 1});
        let buy = async || realm.outcome("auction.v1.AuctionService/Buy", request.clone()).await;
        begin();
        let outcome = buy().await;
        end();
        // A call that queued behind the one that found Redis frozen was never sent.
        assert!(
            outcome == expected || (expected, &*outcome) == ("outcome_unknown", "unavailable"),
            "{outcome}"
        );
        if outcome == "unavailable" {
            assert_eq!(realm.balance("a").await, bought - 1);
        }
        eventually("the retry", async || buy().await == "ok").await;
        assert_eq!([realm.balance("a").await, 10 - realm.balance("b").await], [bought; 2]);
        eventually("the mail", async || realm.mails("b").await.len() as i64 == bought).await;
        eventually("pushes", async || {
            realm.outcome("delivery.v1.PushService/Push", json!({"uid": "b", "type": "probe"})).await;
            player.ask("friend:list", json!({})).await;
            !player.received("probe").is_empty()
        })
        .await;
    }
    realm.assert_audit_balances().await;
    assert_eq!(pids(), pids_before);
}

#[tokio::test]
async fn a_swallowed_reply_is_unknown_and_a_cut_link_is_not_done() {
    let rig = Rig::start(Setup::default(), Topology::Single, 1).await;
    let deposit = |key| json!({"op_key": key, "uid": "a", "amount": 1});
    rig.call(DEPOSIT, deposit("first")).await;
    rig.set("auction-ledger", Condition::Deaf);
    assert_eq!(rig.outcome(DEPOSIT, deposit("unheard")).await, "outcome_unknown");
    rig.set("auction-ledger", Condition::Cut);
    eventually("the cut shows", async || rig.read_from("auction-ledger").await == "unavailable").await;
    assert_eq!(rig.outcome(DEPOSIT, deposit("unsent")).await, "unavailable");
    rig.set("auction-ledger", Condition::Clear);
    eventually("the link is back", async || rig.serves().await).await;
    assert_eq!(rig.balance("a").await, 2);
}

#[tokio::test]
async fn at_five_times_capacity_load_is_shed_and_nothing_is_miscounted() {
    let rig = Rig::start(Setup::default(), Topology::Single, 1).await;
    rig.deposit("warm", 1).await;
    let outcomes = overload::offer(&rig, "a", Duration::from_secs(1), Duration::from_secs(3)).await;
    overload::assert_shed(&rig, "a", &outcomes).await;
}

#[tokio::test]
async fn a_client_that_stops_reading_is_closed_and_its_room_goes_on() {
    let realm = Realm::start();
    let (mut reader, _stalled) = (realm.join("chat", "a").await, realm.join("chat", "b").await);
    let (filler, mut pushed) = ("x".repeat(60_000), 0);
    while realm.presence("b").await["online"] == true {
        assert!(pushed < 1_000, "60 MB are queued");
        let payload = json!({"n": pushed, "filler": filler}).to_string();
        realm
            .call(
                "delivery.v1.PushService/Push",
                json!({"everyone": true, "type": "bulk", "payload_json": payload}),
            )
            .await;
        assert_eq!(reader.next().await.is("bulk")["n"], pushed);
        pushed += 1;
    }
    assert!(pushed * filler.len() > 4 << 20);
    assert!(
        get(&admin_addresses(&realm)[0], "/metrics").contains(r#"socket_closes_total{reason="too_slow"} 1"#)
    );
}
