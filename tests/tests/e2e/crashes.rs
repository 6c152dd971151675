use nix::sys::signal::{SIGKILL, SIGSTOP};
use nythros_tests::*;

#[tokio::test]
async fn after_kill_9_of_everything_all_acknowledged_state_is_there() {
    let mut realm = Setup::default().split().start();
    let (mut a, mut b) = (realm.log_in("1001").await, realm.log_in("1002").await);
    let team = a.ask("team:invite", json!({"targetUid": "1002"})).await.is("team:ok");
    b.ask("team:accept", team).await.is("team:ok");
    a.ask("guild:create", json!({"guildId": "g"})).await.is("guild:ok");
    a.ask("friend:apply", json!({"targetUid": "1002"})).await.is("friend:ok");
    b.ask("friend:accept", json!({"targetUid": "1001"})).await.is("friend:ok");
    realm
        .call("leaderboard.v1.LeaderboardService/Report", json!({"board_id": "b", "uid": "1001", "score": 5}))
        .await;
    let kills = json!([{"kind": "PROGRESS_KIND_KILL", "target": "wolf"}]);
    realm.call("ledger.v1.InventoryService/Grant", json!({"op_key": "g", "uid": "1001", "items": [{"item_id": "sword", "count": 2}], "progress": kills})).await;
    realm
        .call("ledger.v1.InventoryService/Equip", json!({"op_key": "e", "uid": "1001", "item_id": "sword"}))
        .await;
    realm.deposit("1002", 500).await;
    let listed = realm
        .call(
            "auction.v1.AuctionService/Sell",
            json!({"op_key": "s", "uid": "1001", "item_id": "sword", "count": 1, "price": 300}),
        )
        .await;

    // The purchase is acknowledged while its mail is still in the outbox.
    realm.signal("mail", SIGSTOP);
    let buy = json!({"op_key": "b", "uid": "1002", "auction_id": listed["auction_id"], "price": 300});
    let bought = realm.call("auction.v1.AuctionService/Buy", buy.clone()).await;
    let processes = realm.all_processes();
    realm.signal("redis", SIGKILL);
    realm.end(SIGKILL);
    eventually("nothing is left running", async || !processes.iter().any(|process| process.is_running()))
        .await;
    realm.restart();

    assert_eq!(realm.call("auction.v1.AuctionService/Buy", buy).await, bought);
    assert_eq!((realm.balance("1001").await, realm.balance("1002").await), (300, 200));
    eventually("the mail arrives", async || realm.mails("1002").await.len() == 1).await;
    realm
        .call(
            "mail.v1.MailService/Claim",
            json!({"op_key": "c", "uid": "1002", "mail_id": bought["mail_id"]}),
        )
        .await;
    assert_eq!(realm.bag("1002").await, json!({"sword": 1}));
    assert_eq!(
        realm.call("ledger.v1.InventoryService/GetEquipment", json!({"uid": "1001"})).await["equipment"]["weapon"],
        "sword"
    );
    assert_eq!(
        realm.call("quest.v1.QuestService/List", json!({"uid": "1001"})).await["quests"][0]["count"],
        1
    );
    realm.assert_audit_balances().await;

    let mut a = realm.log_in("1001").await;
    assert_eq!(
        (&a.welcome["team"]["members"], &a.welcome["guild"]["guildId"]),
        (&json!(["1001", "1002"]), &json!("g"))
    );
    assert_eq!(a.ask("friend:list", json!({})).await.payload["uids"], json!(["1002"]));
    assert_eq!(a.ask("leaderboard:rank", json!({"boardId": "b"})).await.payload["score"], 5);
}

#[tokio::test]
async fn a_claim_that_comes_before_its_mail_still_marks_it() {
    let realm = Setup::default().split().start();
    realm.grant("a", "sword", 1).await;
    let sell = json!({"op_key": "s", "uid": "a", "item_id": "sword", "count": 1, "price": 1});
    let listed = realm.call("auction.v1.AuctionService/Sell", sell).await;
    realm.signal("mail", SIGKILL);
    let cancel = json!({"op_key": "c", "uid": "a", "auction_id": listed["auction_id"]});
    let mail_id = realm.call("auction.v1.AuctionService/Cancel", cancel).await["mail_id"].take();
    let claim = json!({"op_key": "k", "uid": "a", "mail_id": mail_id});
    eventually("the claim", async || realm.outcome("mail.v1.MailService/Claim", claim.clone()).await == "ok")
        .await;
    eventually("the mark", async || {
        realm.mails("a").await.first().is_some_and(|mail| mail["claimed"] == true)
    })
    .await;
}

#[tokio::test]
async fn service_resumes_by_itself_after_redis_restarts() {
    let realm = Realm::start();
    let mut player = realm.log_in("1001").await;
    realm.deposit("1001", 5).await;
    realm.signal("redis", SIGKILL);
    let deposit = json!({"op_key": "k", "uid": "1001", "amount": 1});
    eventually("the ledger is back", async || {
        realm.outcome("ledger.v1.LedgerService/Deposit", deposit.clone()).await == "ok"
    })
    .await;
    assert_eq!(realm.balance("1001").await, 6);
    eventually("pushes are back", async || {
        realm.outcome("chat.v1.ChatService/Broadcast", json!({"content": "x"})).await;
        player.ask("friend:list", json!({})).await;
        !player.received("chat:message").is_empty()
    })
    .await;
}
