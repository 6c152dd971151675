use nythros_tests::*;

const EXCHANGE: &str = "ledger.v1.LedgerService/Exchange";

fn stack(id: &str, count: i64) -> Value {
    json!({if matches!(id, "coin" | "gem") { "currency" } else { "item_id" }: id, "count": count})
}

#[tokio::test]
async fn a_player_reads_holdings_and_history_and_is_pushed_each_change() {
    let realm = Setup::default().split().start();
    let (mut a, mut b) = (realm.join("chat", "a").await, realm.join("team", "b").await);
    let deposit = json!({"op_key": "order-7", "uid": "a", "amount": 500, "reason": "Starter pack"});
    realm.call("ledger.v1.LedgerService/Deposit", deposit).await;
    let first = a.expect("economy:changed", json!({"kind": "deposit", "previous": ""})).await;
    assert_eq!(
        first["movements"],
        json!([{"place": "balance", "itemId": "coin", "change": 500, "after": 500}])
    );
    realm.grant("b", "sword", 2).await;
    let mut on_map = realm.join("map", "b").await;
    assert_eq!(
        b.gets("ok", "equip", json!({"itemId": "sword"})).await["equipment"],
        json!({"weapon": "sword"})
    );
    on_map.expect("player:stats", json!({"maxHp": 130})).await;
    let lot = b.gets("ok", "auction:sell", json!({"itemId": "sword", "count": 1, "price": 300})).await;
    a.gets("ok", "auction:buy", json!({"auctionId": lot["auctionId"], "price": 300, "opKey": "private"}))
        .await;
    let second = a.expect("economy:changed", json!({"kind": "buy", "previous": first["position"]})).await;

    let held = b.gets("ok", "economy:holdings", json!({})).await;
    assert_eq!(held["balances"], json!([{"itemId": "coin", "count": 300}, {"itemId": "gem", "count": 0}]));
    assert_eq!(
        [&held["items"], &held["equipment"]["weapon"], &held["position"]],
        [&json!([]), &json!("sword"), &second["position"]]
    );
    let own = a.gets("ok", "economy:history", json!({})).await["entries"].take();
    assert_eq!(
        ["opKey", "caller", "reason", "uids"].map(|field| column(&own, field)),
        [
            json!(["private", "order-7"]),
            json!(["player:a", "dev"]),
            json!([null, "Starter pack"]),
            json!([["a", "b"], ["a"]])
        ]
    );
    let page = b.gets("ok", "economy:history", json!({"limit": 3})).await;
    assert_eq!(column(&page["entries"], "kind"), json!(["buy", "sell", "equip"]));
    let sale = &page["entries"][0];
    assert!(
        sale["opKey"].is_null()
            && !column(&sale["movements"], "holder").as_array().unwrap().contains(&json!("a")),
        "{sale}"
    );
    let rest = b.gets("ok", "economy:history", json!({"cursor": page["nextCursor"]})).await;
    assert_eq!((column(&rest["entries"], "kind"), &rest["nextCursor"]), (json!(["grant"]), &Value::Null));
    b.gets("invalid_argument", "economy:history", json!({"cursor": first["position"]})).await;

    let catalog = a.gets("ok", "economy:catalog", json!({})).await;
    assert_eq!(column(&catalog["currencies"], "tradable"), json!([true, false]));
    assert_eq!(
        catalog["items"][3],
        json!({"itemId": "sword", "name": "Sword", "tradable": true, "category": "equipment", "slot": "weapon"})
    );
}

#[tokio::test]
async fn an_exchange_is_all_or_nothing_and_keeps_bound_goods_with_their_owner() {
    let realm = Realm::start();
    let exchange = async |parties: Value| {
        realm.try_call(EXCHANGE, json!({"op_key": fresh_key(), "parties": parties})).await
    };
    let (bone, medal, gem, coins) = (stack("bone", 2), stack("medal", 1), stack("gem", 1), stack("coin", 10));
    exchange(json!([{"uid": "a", "give": [stack("bone", 4), medal, gem]}, {"uid": "b", "give": [coins]}]))
        .await
        .unwrap();
    let largest = stack("coin", (1 << 53) - 1);
    for (parties, expected) in [
        (
            json!([{"uid": "a", "take": [bone]}, {"uid": "b", "take": [bone]}]),
            "insufficient_items: there are too few in the bag: bone of b",
        ),
        (
            json!([{"uid": "a", "take": [coins], "give": [coins]}]),
            "insufficient_balance: the balance is too low: a",
        ),
        (json!([{"uid": "a", "take": [bone]}, {"uid": "b", "give": [largest]}]), "overflow"),
        (json!([{"uid": "a", "take": [medal]}, {"uid": "b", "give": [medal]}]), "not_tradable"),
        (json!([{"uid": "a", "take": [bone], "give": [stack("sord", 1)]}]), "unknown_item"),
        (json!([{"uid": "c", "give": [largest]}, {"uid": "d", "give": [largest]}]), "invalid_argument"),
        (json!([{"uid": "a", "take": [bone]}, {"uid": "a", "give": [bone]}]), "invalid_argument"),
        (json!([{"uid": "a"}]), "invalid_argument"),
    ] {
        let refusal = exchange(parties).await.unwrap_err().to_string();
        assert!(refusal.starts_with(expected), "{refusal}");
    }
    let (mut a, _b) = (realm.join("chat", "a").await, realm.join("chat", "b").await);
    a.gets("not_tradable", "auction:sell", json!({"itemId": "medal", "count": 1, "price": 1})).await;
    a.gets(
        "not_tradable",
        "auction:sell",
        json!({"itemId": "bone", "count": 1, "price": 1, "currency": "gem"}),
    )
    .await;
    for id in ["medal", "gem"] {
        a.gets(
            "not_tradable",
            "mail:send",
            json!({"toUid": "b", "attachments": [{"itemId": id, "count": 1}]}),
        )
        .await;
    }
    let transfer = json!({"op_key": "t", "from_uid": "a", "to_uid": "b", "amount": 1, "currency": "gem"});
    assert_eq!(realm.outcome("ledger.v1.LedgerService/Transfer", transfer).await, "not_tradable");

    // A recipe, and then a trade with a tax.
    exchange(json!([{"uid": "a", "take": [bone, gem], "give": [stack("sword", 1)]}])).await.unwrap();
    exchange(json!([{"uid": "a", "take": [bone], "give": [stack("coin", 9)]}, {"uid": "b", "take": [coins], "give": [bone]}])).await.unwrap();
    assert_eq!(
        [realm.bag("a").await, realm.bag("b").await],
        [json!({"medal": 1, "sword": 1}), json!({"bone": 2})]
    );
    let coin = realm.assert_audit_balances().await["lines"][0].take();
    assert_eq!([&coin["minted"], &coin["burned"], &coin["held"]], ["10", "1", "9"]);
}
