use futures_util::future::join_all;
use nix::sys::signal::SIGTERM;
use nythros_tests::*;
use rand::{RngExt, SeedableRng, rngs::StdRng};

const MAX: i64 = (1 << 53) - 1;

async fn trader(realm: &Realm, uid: &str) -> Client {
    tokio::join!(realm.deposit(uid, 1_000), realm.grant(uid, "sword", 10));
    realm.join("chat", uid).await
}

/// Gives `{auctionId}`.
async fn sell(seller: &mut Client, mut terms: Value) -> Value {
    (terms["itemId"], terms["count"]) = ("sword".into(), 1.into());
    json!({"auctionId": seller.gets("ok", "auction:sell", terms).await["auctionId"]})
}

fn at(lot: &Value, amount: i64) -> Value {
    json!({"auctionId": lot["auctionId"], "amount": amount, "price": amount})
}

async fn balances<const N: usize>(realm: &Realm, uids: [&str; N]) -> Vec<i64> {
    join_all(uids.map(|uid| realm.balance(uid))).await
}

#[tokio::test]
async fn bids_are_held_refunded_and_bought_out_and_the_fee_is_burned() {
    let realm = Setup::default()
        .edit("fee_percent = 0", "fee_percent = 2.5")
        .edit("mail_sellers = false", "mail_sellers = true")
        .start();
    let (mut s, mut a, mut b) =
        (trader(&realm, "s").await, trader(&realm, "a").await, trader(&realm, "b").await);
    let lot = sell(&mut s, json!({"startingBid": 100, "price": 999, "seconds": 20})).await;
    let fixed = sell(&mut s, json!({"price": 5})).await;
    a.gets("no_bidding", "auction:bid", at(&fixed, 5)).await;
    s.gets("self_purchase", "auction:bid", at(&lot, 100)).await;
    a.gets("bid_too_low", "auction:bid", at(&lot, 99)).await;
    let listed = a.gets("ok", "auction:get", lot.clone()).await["listing"].take();
    let extended = a.gets("ok", "auction:bid", at(&lot, 100)).await["endsAt"].as_i64().unwrap();
    assert!(extended >= listed["listedAt"].as_i64().unwrap() + 60_000, "{listed}");
    s.gets("has_bids", "auction:cancel", lot.clone()).await;
    assert!(text(&b.gets("bid_too_low", "auction:bid", at(&lot, 104)).await["message"]).ends_with("105"));
    assert_eq!(balances(&realm, ["a", "b"]).await, [900, 1_000]);
    realm.assert_audit_balances().await;

    // A repeat under the client's own key changes nothing, and a raise needs only the difference.
    let mut keyed = at(&lot, 600);
    keyed["opKey"] = "mine".into();
    assert_eq!(
        b.gets("ok", "auction:bid", keyed.clone()).await,
        b.gets("ok", "auction:bid", keyed.clone()).await
    );
    a.gets("bid_too_low", "auction:bid", keyed).await;
    b.gets("ok", "auction:bid", at(&lot, 900)).await;
    a.expect("auction:notify", json!({"type": "outbid", "price": 100})).await;
    assert_eq!(balances(&realm, ["a", "b"]).await, [1_000, 100]);
    assert_eq!(a.gets("ok", "auction:bids", json!({})).await["listings"], json!([]));
    assert_eq!(column(&b.gets("ok", "auction:bids", json!({})).await["listings"], "minBid"), json!([945]));

    let mail = a.gets("ok", "auction:bid", at(&lot, MAX)).await["mailId"].take();
    s.expect("auction:notify", json!({"type": "sold", "price": 999, "auctionId": lot["auctionId"]})).await;
    assert_eq!(balances(&realm, ["s", "a", "b"]).await, [1_975, 1, 1_000]);
    let claimed = a.ask("mail:claim", json!({"mailId": mail})).await.is("mail:claimed");
    assert_eq!(claimed["attachments"], json!([{"itemId": "sword", "count": 1}]));
    assert_eq!(realm.mails("s").await[0]["body"], "Your 1 x sword brought you 975 coin.");
    assert_eq!(
        column(&s.gets("ok", "auction:mine", json!({})).await["listings"], "auctionId"),
        json!([fixed["auctionId"]])
    );

    // The fee is exact where a product of floats would not be.
    realm.deposit("rich", MAX).await;
    realm.grant("poor", "sword", 1).await;
    let dear = sell(&mut realm.join("chat", "poor").await, json!({"price": MAX})).await;
    realm.join("chat", "rich").await.gets("ok", "auction:buy", at(&dear, MAX)).await;
    assert_eq!(realm.balance("poor").await, MAX - MAX / 40);
    assert_eq!(realm.assert_audit_balances().await["lines"][0]["fees"], (24 + MAX / 40).to_string());
    assert_eq!(
        column(&a.gets("ok", "auction:sales", json!({"itemId": "sword"})).await["sales"], "price"),
        json!([MAX, 999])
    );
}

#[tokio::test]
async fn listings_end_once_with_several_copies_and_catch_up_after_downtime() {
    let mut realm = Setup::default().split().edit("extension_seconds = 60", "extension_seconds = 0").start();
    let pause = async |realm: &Realm, paused: bool| {
        realm.call("auction.v1.AuctionService/SetPaused", json!({"paused": paused})).await
    };
    tokio::join!(realm.grant("s", "sword", 301), realm.deposit("a", 1_000), realm.deposit("s", MAX - 10));
    let bids = join_all((0..300).map(async |index| {
        let lot = json!({"op_key": fresh_key(), "uid": "s", "item_id": "sword", "count": 1, "starting_bid": 1, "seconds": 4});
        let id = realm.call("auction.v1.AuctionService/Sell", lot).await["auction_id"].take();
        let bid = json!({"op_key": fresh_key(), "uid": "a", "auction_id": id, "amount": 2});
        index % 3 == 0 && realm.outcome("auction.v1.AuctionService/Bid", bid).await == "ok"
    }));
    let won = bids.await.into_iter().filter(|is_placed| *is_placed).count();
    assert!(won > 5);
    pause(&realm, true).await;
    realm.end(SIGTERM);
    tokio::time::sleep(std::time::Duration::from_secs(4)).await;
    realm.restart();
    let mut seller = realm.join("chat", "s").await;
    let page = seller.gets("ok", "auction:browse", json!({"order": "ending"})).await;
    assert_eq!((&page["listings"], &page["paused"]), (&json!([]), &json!(true)));
    pause(&realm, false).await;

    // The seller's balance has room for five payments, and the rest come by mail.
    eventually("all have ended", async || {
        realm.mails("s").await.len() + realm.mails("a").await.len() >= 300 + won - 5
    })
    .await;
    seller.expect("auction:notify", json!({"type": "expired"})).await;
    assert_eq!(seller.gets("ok", "auction:mine", json!({})).await["listings"], json!([]));
    assert_eq!((realm.mails("a").await.len(), realm.mails("s").await.len()), (won, 295));
    assert_eq!(balances(&realm, ["s", "a"]).await, [MAX, 1_000 - 2 * won as i64]);
    realm.assert_audit_balances().await;
}

#[tokio::test]
async fn every_order_pages_through_its_listings_once() {
    let (realm, mut dice) = (Realm::start(), StdRng::seed_from_u64(7));
    let mut player = realm.join("chat", "s").await;
    tokio::join!(
        realm.grant("s", "sword", 1_000),
        realm.grant("s", "bone", 1_000),
        realm.grant("s", "potion", 1_000)
    );
    for _ in 0..120 {
        let (item, term) = (
            ["sword", "bone", "potion"][dice.random_range(0..3)],
            ["price", "startingBid"][dice.random_range(0..2)],
        );
        let lot = json!({"itemId": item, "count": dice.random_range(1..4), term: dice.random_range(1..7), "seconds": dice.random_range(600..9_000)});
        player.gets("ok", "auction:sell", lot).await;
    }
    let all = player.gets("ok", "auction:mine", json!({"limit": 1_000})).await["listings"].take();
    let number = |listing: &Value, field: &str| listing[field].as_f64().unwrap_or(0.0);
    for (field, value, item) in
        [("none", "", None), ("itemId", "sword", Some("sword")), ("category", "material", Some("bone"))]
    {
        for (order, descending) in [("price", false), ("price", true), ("ending", false), ("ending", true)] {
            let key = |listing: &Value| {
                let unit_price =
                    (number(listing, "price") + number(listing, "minBid")) / number(listing, "count");
                let id = text(&listing["auctionId"]).to_owned();
                if order == "price" {
                    (unit_price, number(listing, "listedAt"), id)
                } else {
                    (number(listing, "endsAt"), 0.0, id)
                }
            };
            let mut expected = all.as_array().unwrap().clone();
            expected.retain(|listing| item.is_none_or(|item| listing["itemId"] == item));
            expected.sort_by(|a, b| {
                if descending { key(b).partial_cmp(&key(a)) } else { key(a).partial_cmp(&key(b)) }.unwrap()
            });
            let (mut seen, mut request) =
                (Vec::new(), json!({field: value, "order": order, "descending": descending, "limit": 7}));
            while seen.is_empty() || !request["cursor"].is_null() {
                let mut page = player.gets("ok", "auction:browse", request.clone()).await;
                seen.append(page["listings"].as_array_mut().unwrap());
                request["cursor"] = page["nextCursor"].take();
            }
            assert_eq!(seen, expected, "{request}");
        }
    }
    assert_eq!(player.gets("ok", "auction:browse", json!({"currency": "gem"})).await["listings"], json!([]));
    for bad in [
        json!({"cursor": "x"}),
        json!({"order": "age"}),
        json!({"itemId": "a", "category": "b"}),
        json!({"limit": 1_001}),
    ] {
        player.gets("invalid_argument", "auction:browse", bad).await;
    }
    for bad in [
        json!({"seconds": 2_592_001, "price": 1}),
        json!({"price": 1, "startingBid": 2}),
        json!({"startingBid": 0}),
        json!({}),
    ] {
        let mut lot = bad;
        (lot["itemId"], lot["count"]) = ("bone".into(), 1.into());
        player.gets("invalid_argument", "auction:sell", lot).await;
    }
}

#[tokio::test]
async fn an_operator_freezes_pauses_and_takes_down() {
    let realm = Setup::default().edit("extension_seconds = 60", "extension_seconds = 0").start();
    let (mut s, mut a) = (trader(&realm, "s").await, trader(&realm, "a").await);
    let freeze = async |frozen: bool| {
        realm.call("ledger.v1.LedgerService/SetFrozen", json!({"uid": "s", "frozen": frozen})).await
    };
    let pause = async |paused: bool| {
        realm.call("auction.v1.AuctionService/SetPaused", json!({"paused": paused})).await
    };
    let (lot, other) =
        (sell(&mut s, json!({"startingBid": 5})).await, sell(&mut s, json!({"price": 5})).await);
    let (theirs, brief) = (
        sell(&mut a, json!({"price": 5})).await,
        sell(&mut s, json!({"startingBid": 5, "seconds": 3})).await,
    );
    a.gets("ok", "auction:bid", at(&brief, 70)).await;
    freeze(true).await;
    let (one, sword) =
        (json!({"itemId": "sword", "count": 1, "price": 1}), json!([{"itemId": "sword", "count": 1}]));
    s.gets("trading_frozen", "auction:sell", one.clone()).await;
    s.gets("trading_frozen", "auction:buy", at(&theirs, 5)).await;
    s.gets("trading_frozen", "mail:send", json!({"toUid": "a", "attachments": sword})).await;
    a.gets("recipient_frozen", "mail:send", json!({"toUid": "s", "attachments": sword})).await;
    a.gets("seller_frozen", "auction:buy", at(&other, 5)).await;
    a.gets("seller_frozen", "auction:bid", at(&lot, 5)).await;
    let transfer = json!({"op_key": "t", "from_uid": "s", "to_uid": "a", "amount": 1});
    let trade = json!({"op_key": "x", "parties": [{"uid": "s", "take": sword}, {"uid": "a", "give": sword}]});
    assert_eq!(realm.outcome("ledger.v1.LedgerService/Transfer", transfer).await, "trading_frozen");
    assert_eq!(realm.outcome("ledger.v1.LedgerService/Exchange", trade).await, "trading_frozen");
    a.expect("auction:notify", json!({"type": "refunded", "price": 70})).await;
    freeze(false).await;

    a.gets("ok", "auction:bid", at(&lot, 50)).await;
    pause(true).await;
    for (kind, request) in
        [("auction:sell", one), ("auction:buy", at(&other, 5)), ("auction:bid", at(&lot, 99))]
    {
        a.gets("market_paused", kind, request).await;
    }
    a.gets("ok", "auction:cancel", theirs).await;
    for (lot, confiscate) in [(&lot, true), (&other, false)] {
        let request = json!({"op_key": fresh_key(), "auction_id": lot["auctionId"], "confiscate": confiscate, "reason": "Duplicated."});
        realm.call("auction.v1.AuctionService/TakeDown", request).await;
    }
    assert_eq!(
        s.gets("ok", "mail:claimAll", json!({})).await["attachments"],
        json!([{"itemId": "sword", "count": 2}])
    );
    for (player, reason) in [(&mut s, json!("Duplicated.")), (&mut a, Value::Null)] {
        let history = player.gets("ok", "economy:history", json!({})).await;
        let entry = history["entries"].as_array().unwrap().iter().find(|entry| entry["kind"] == "take_down");
        assert_eq!(entry.unwrap()["reason"], reason);
    }
    assert_eq!(balances(&realm, ["s", "a"]).await, [1_000, 1_000]);
    let supply =
        realm.call("ledger.v1.LedgerService/GetSupply", json!({"caller": "dev"})).await["lines"].take();
    assert_eq!(
        [column(&supply, "minted"), column(&supply, "burned")],
        [json!(["2000", "20"]), json!(["0", "1"])]
    );
    realm.assert_audit_balances().await;
}
