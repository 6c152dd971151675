use futures_util::future::join_all;
use nythros_tests::*;

const MAX: i64 = (1 << 53) - 1;
const DEPOSIT: &str = "ledger.v1.LedgerService/Deposit";
const WITHDRAW: &str = "ledger.v1.LedgerService/Withdraw";
const TRANSFER: &str = "ledger.v1.LedgerService/Transfer";
const OPERATION: &str = "ledger.v1.LedgerService/GetOperation";
const GRANT: &str = "ledger.v1.InventoryService/Grant";

fn money(op_key: &str, uid: &str, amount: i64) -> Value {
    json!({"op_key": op_key, "uid": uid, "amount": amount})
}

#[tokio::test]
async fn an_op_key_gives_its_first_outcome_for_ever() {
    let realm = Setup::default().with("KEYS", "shop:game-server:old,shop:game-server:new").start();
    let repeats = join_all((0..50).map(|_| realm.call(DEPOSIT, money("d", "a", 10)))).await;
    assert!(repeats.iter().all(|reply| *reply == json!({"balance": 10})));
    assert_eq!(realm.outcome(WITHDRAW, money("w", "a", 15)).await, "insufficient_balance");
    realm.deposit("a", 10).await;
    assert_eq!(realm.outcome(WITHDRAW, money("w", "a", 15)).await, "insufficient_balance");
    assert_eq!(realm.call(DEPOSIT, money("d", "a", 10)).await["balance"], 10);
    for (method, request) in
        [(DEPOSIT, money("d", "a", 11)), (DEPOSIT, money("d", "b", 10)), (WITHDRAW, money("d", "a", 10))]
    {
        assert_eq!(realm.try_call(method, request).await.unwrap_err().code, tonic::Code::AlreadyExists);
    }

    // Keys belong to a caller's name, whichever of its secrets is used.
    for secret in ["old", "new"] {
        assert_eq!(realm.with_key(secret).call(DEPOSIT, money("d", "a", 1)).await["balance"], 21);
    }
    assert_eq!(
        realm.with_key("new").outcome(OPERATION, json!({"op_key": "d", "caller": "dev"})).await,
        "role_not_allowed"
    );

    let state =
        async |op_key: &str, seal: bool| realm.call(OPERATION, json!({"op_key": op_key, "seal": seal})).await;
    assert_eq!(state("d", true).await["state"], "OPERATION_STATE_APPLIED");
    assert_eq!(
        state("w", false).await,
        json!({"state": "OPERATION_STATE_REFUSED", "reason": "insufficient_balance"})
    );
    assert_eq!(state("late", false).await["state"], "OPERATION_STATE_NOT_FOUND");
    assert_eq!(state("late", true).await["state"], "OPERATION_STATE_VOID");
    assert_eq!(realm.outcome(DEPOSIT, money("late", "a", 1)).await, "op_key_void");
    assert_eq!(realm.balance("a").await, 21);

    let journal = realm.call("ledger.v1.LedgerService/ListJournal", json!({})).await["entries"].take();
    let last = &journal[2];
    assert_eq!(
        (&last["kind"], &last["caller"], &last["op_key"], &journal[3]),
        (&json!("deposit"), &json!("shop"), &json!("d"), &Value::Null)
    );
    assert_eq!(
        last["movements"],
        json!([{"place": "balance", "holder": "a", "item_id": "", "currency": "coin", "change": 1, "after": 21}])
    );
}

#[tokio::test]
async fn amounts_are_exact_and_bad_ones_change_nothing() {
    let realm = Realm::start();
    assert_eq!(realm.call(DEPOSIT, money("1", "rich", MAX - 1)).await["balance"], MAX - 1);
    realm.deposit("rich", 1).await;
    realm.deposit("b", MAX).await;
    let transfer = |to: &str| json!({"op_key": fresh_key(), "from_uid": "b", "to_uid": to, "amount": 1});
    let grant = |items: Value| json!({"op_key": fresh_key(), "uid": "rich", "items": items});
    let bone = json!({"item_id": "bone", "count": 1});
    for (method, request, expected) in [
        (DEPOSIT, money("2", "rich", 1), "overflow"),
        (DEPOSIT, money("3", "c", 0), "invalid_argument"),
        (WITHDRAW, money("3", "b", -1), "invalid_argument"),
        (DEPOSIT, money("3", "c", MAX + 1), "invalid_argument"),
        (DEPOSIT, money("3", "c\n", 1), "invalid_argument"),
        (DEPOSIT, money("", "c", 1), "invalid_argument"),
        (DEPOSIT, json!({"op_key": "4", "uid": "c", "amount": 1, "currency": "coins"}), "unknown_currency"),
        (TRANSFER, transfer("rich"), "overflow"),
        (TRANSFER, transfer("b"), "self_transfer"),
        (GRANT, grant(json!([bone, {"item_id": "sord", "count": 1}])), "unknown_item"),
        (GRANT, grant(json!([bone, {"currency": "coin", "count": 1}])), "overflow"),
        (GRANT, grant(json!([bone, {"item_id": "bone", "count": MAX}])), "invalid_argument"),
        (
            "ledger.v1.InventoryService/Consume",
            grant(json!([{"currency": "coin", "count": 1}, bone])),
            "insufficient_items",
        ),
    ] {
        assert_eq!(realm.outcome(method, request.clone()).await, expected, "{request}");
    }
    assert_eq!(
        (realm.balance("rich").await, realm.balance("b").await, realm.bag("rich").await),
        (MAX, MAX, json!({}))
    );

    // The totals pass what 64 bits can hold.
    join_all((0..1_100).map(async |index| realm.deposit(&format!("u{index}"), MAX).await)).await;
    assert_eq!(
        realm.assert_audit_balances().await["lines"][0]["held"],
        (1_102 * i128::from(MAX)).to_string()
    );
}

#[tokio::test]
async fn equipment_swaps_back_and_economy_requests_get_their_codes() {
    let realm = Setup::default().edit("category = \"material\"", "slot = \"weapon\"\nmax_hp = 5").start();
    realm.grant("a", "sword", 3).await;
    realm.grant("a", "bone", 1).await;
    realm.deposit("b", 99).await;
    let (mut a, mut b) = (realm.join("map", "a").await, realm.join("map", "b").await);
    for (item, max_hp) in [("sword", 130), ("sword", 130), ("bone", 105)] {
        a.ask("equip", json!({"itemId": item})).await.is("economy:result equip ok");
        assert_eq!(a.received("player:stats"), [json!({"id": a.welcome["id"], "hp": 100, "maxHp": max_hp})]);
    }
    assert_eq!(realm.bag("a").await, json!({"sword": 3}));

    let lot = |count: Value, price: Value| json!({"itemId": "sword", "count": count, "price": price});
    let id = a.ask("auction:sell", lot(json!(2), json!(100))).await.payload["auctionId"].take();
    let offer = |price: i64| json!({"auctionId": id, "price": price});
    for (kind, payload, expected) in [
        ("equip", json!({"itemId": "nothing"}), "invalid_argument"),
        ("equip", json!({"itemId": "sword"}), "invalid_argument"),
        ("unequip", json!({"slot": "hat"}), "invalid_argument"),
        ("unequip", json!({"slot": "armor"}), "invalid_argument"),
        ("auction:sell", lot(json!(1), json!(1)), "invalid_argument"),
        ("auction:buy", json!({"auctionId": "auc-1\n", "price": 1}), "invalid_argument"),
        ("auction:buy", json!({"auctionId": "auc-1", "price": 1}), "no_listing"),
        ("auction:buy", offer(99), "price_mismatch"),
        ("auction:buy", offer(100), "insufficient_balance"),
        ("auction:cancel", offer(100), "not_found"),
        ("economy:deposit", json!({"count": MAX}), "invalid_argument"),
        ("mail:claim", json!({"mailId": ""}), "invalid_argument"),
        ("mail:claim", json!({"mailId": "mail-1"}), "not_found"),
        ("mail:delete", json!({"mailId": "mail-1"}), "not_found"),
    ] {
        b.ask(kind, payload).await.is(&format!("economy:result {kind} {expected}"));
    }
    for bad in [json!(0), json!(-1), json!(1.5), json!("1"), json!(MAX + 1), json!(null)] {
        a.ask("auction:sell", lot(bad.clone(), json!(1)))
            .await
            .is("economy:result auction:sell invalid_argument");
        a.ask("auction:sell", lot(json!(1), bad.clone()))
            .await
            .is("economy:result auction:sell invalid_argument");
        a.ask("economy:deposit", json!({"count": bad}))
            .await
            .is("economy:result economy:deposit invalid_argument");
    }
    a.ask("auction:buy", offer(1)).await.is("economy:result auction:buy self_purchase");
    realm.assert_audit_balances().await;

    a.ask("auction:cancel", offer(100)).await.is("economy:result auction:cancel ok");
    let mail = a.received("mail:new").remove(0);
    a.ask("mail:delete", mail.clone()).await.is("economy:result mail:delete has_attachments");
    b.ask("mail:claim", mail.clone()).await.is("economy:result mail:claim not_found");
    a.ask("mail:claim", mail).await.is("mail:claimed");
    assert_eq!(a.ask("mail:list", json!({})).await.payload["hasAttachments"], json!([false]));
    assert_eq!((realm.bag("a").await, realm.balance("b").await), (json!({"sword": 3}), 99));
}

#[tokio::test]
async fn of_100_racing_buyers_exactly_one_wins() {
    let realm = Setup::default().split().start();
    let buyers: Vec<String> = (0..100).map(|index| format!("b{index}")).collect();
    join_all(buyers.iter().map(|uid| realm.deposit(uid, 300))).await;
    realm.grant("seller", "sword", 1).await;
    let listed = realm
        .call(
            "auction.v1.AuctionService/Sell",
            json!({"op_key": "s", "uid": "seller", "item_id": "sword", "count": 1, "price": 300}),
        )
        .await;

    let buy = |uid| {
        realm.outcome(
            "auction.v1.AuctionService/Buy",
            json!({"op_key": uid, "uid": uid, "auction_id": listed["auction_id"], "price": 300}),
        )
    };
    let outcomes = join_all(buyers.iter().map(buy)).await;
    assert_eq!(outcomes.iter().filter(|outcome| *outcome == "no_listing").count(), 99);
    for (uid, outcome) in buyers.iter().zip(outcomes) {
        assert_eq!(
            (realm.balance(uid).await, realm.mails(uid).await.len()),
            if outcome == "ok" { (0, 1) } else { (300, 0) }
        );
    }
    assert_eq!(realm.balance("seller").await, 300);
    realm.assert_audit_balances().await;
}

#[tokio::test]
async fn the_audit_balances_while_value_moves_and_reports_meddling() {
    let realm = Realm::start();
    let uids: Vec<String> = (0..1_200).map(|index| format!("u{index}")).collect();
    join_all(uids.iter().map(async |uid| tokio::join!(realm.deposit(uid, 5), realm.grant(uid, "bone", 1))))
        .await;
    let churn = join_all(uids.chunks(75).map(async |uids| {
        for uid in uids {
            let heir = format!("{uid}x");
            realm.call(TRANSFER, json!({"op_key": uid, "from_uid": uid, "to_uid": heir, "amount": 5})).await;
            let lot = realm
                .call(
                    "auction.v1.AuctionService/Sell",
                    json!({"op_key": heir, "uid": uid, "item_id": "bone", "count": 1, "price": 2}),
                )
                .await;
            realm
                .call(
                    "auction.v1.AuctionService/Buy",
                    json!({"op_key": fresh_key(), "uid": heir, "auction_id": lot["auction_id"], "price": 2}),
                )
                .await;
        }
    }));
    let mut positions = std::collections::HashSet::new();
    let auditing = async {
        loop {
            positions.insert(realm.assert_audit_balances().await["position"].to_string());
        }
    };
    tokio::select! { _ = churn => {}, () = auditing => {} }
    assert!(positions.len() > 1, "audits overlapped the changes");

    let audit = || {
        program("nythros").args(["audit", "--port-offset", &realm.port_offset.to_string()]).output().unwrap()
    };
    assert!(audit().status.success());
    realm.redis::<i64>(&["HINCRBY", "nythros:{nythros.ledger}:balances", "u7 $coin", "1"]);
    let failed = audit();
    assert!(
        !failed.status.success()
            && String::from_utf8_lossy(&failed.stdout).contains("6000       0  6001  MISMATCH"),
        "{failed:?}"
    );
}
