//! Sentinel and Cluster, with a password and TLS.

use nythros_tests::*;

fn realm_on(fleet: &Fleet, name: &str) -> Realm {
    fleet.serve(Setup::default().with("REALM", name).with("ACCOUNTS", walks::ACCOUNTS), None).start()
}

/// Deposits without pause while `fail` runs, retrying each under its key, and then checks that each
/// counted once and that pushes flow again.
async fn assert_survives(realm: &Realm, fail: impl FnOnce()) {
    let mut listener = realm.join("chat", "listener").await;
    let deposit = async |uid: usize| {
        for turn in 0..60 {
            let request =
                json!({"op_key": format!("{uid}.{turn}"), "uid": format!("saver{uid}"), "amount": 1});
            eventually("a deposit", async || {
                realm.outcome("ledger.v1.LedgerService/Deposit", request.clone()).await == "ok"
            })
            .await;
        }
    };
    let failing = async {
        eventually("some deposits", async || realm.balance("saver0").await > 0).await;
        fail();
    };
    tokio::join!(futures_util::future::join_all((0..8).map(deposit)), failing);
    for uid in 0..8 {
        assert_eq!(realm.balance(&format!("saver{uid}")).await, 60);
    }
    realm.assert_audit_balances().await;
    eventually("mail and pushes resume", async || {
        realm.outcome("mail.v1.MailService/Send", json!({"op_key": fresh_key(), "to_uid": "listener"})).await;
        listener.ask("friend:list", json!({})).await;
        !listener.received("mail:new").is_empty()
    })
    .await;
    eventually("logins resume", async || {
        realm
            .outcome(
                "session.v1.SessionService/Login",
                json!({"username": "1001", "password": "secret", "map_id": "map-1"}),
            )
            .await
            == "ok"
    })
    .await;
}

#[tokio::test]
async fn sentinel_passes_the_walks_keeps_realms_apart_and_survives_a_failover() {
    let fleet = Fleet::start(Topology::Sentinel).await;
    let [realm, other] = ["one", "two"].map(|name| realm_on(&fleet, name));

    let mut bystander = other.log_in("1002").await;
    walks::all(&realm).await;
    bystander.ask("guild:join", json!({"guildId": "guild-r3"})).await.is("guild:joined");
    assert!(bystander.inbox.is_empty(), "{:?}", bystander.inbox);
    assert_eq!((other.balance("2001").await, other.bag("3001").await), (0, json!({})));
    drop(other);

    assert_survives(&realm, || fleet.kill(fleet.nodes[0])).await;
}

#[tokio::test]
async fn cluster_passes_the_walks_and_survives_a_failover() {
    let fleet = Fleet::start(Topology::Cluster).await;
    let realm = realm_on(&fleet, "one");
    walks::all(&realm).await;
    let primaries = fleet.primaries();
    assert!(primaries.len() == 3 && primaries.iter().all(|port| fleet.cli(*port, "DBSIZE").trim() != "0"));
    let holder =
        primaries.iter().find(|port| fleet.cli(**port, "EXISTS one:{one.ledger}:journal").trim() == "1");
    assert_survives(&realm, || fleet.kill(*holder.unwrap())).await;
}
