use futures_util::future::join_all;
use nythros_tests::*;

const SEND: &str = "mail.v1.MailService/Send";
const CLAIM: &str = "mail.v1.MailService/Claim";

fn gift(op_key: &str, to: &str) -> Value {
    json!({"op_key": op_key, "to_uid": to, "title": "t", "attachments": [{"item_id": "sword", "count": 1}, {"currency": "coin", "count": 300}]})
}

#[tokio::test]
async fn of_100_racing_claims_one_pays() {
    let realm = Setup::default().split().start();
    for mail in [gift("gift", "a"), json!({"op_key": "plain", "to_uid": "a"})] {
        let id = realm.call(SEND, mail).await["mail_id"].take();
        let claim = |index: usize| {
            realm.outcome(CLAIM, json!({"op_key": format!("{id}{index}"), "uid": "a", "mail_id": id}))
        };
        let outcomes = join_all((0..100).map(claim)).await;
        assert_eq!(outcomes.iter().filter(|outcome| *outcome == "already_claimed").count(), 99);

        realm.call("mail.v1.MailService/Delete", json!({"uid": "a", "mail_id": id})).await;
        assert_eq!(join_all((0..100).map(claim)).await, outcomes, "repeats outlive the mail");
        assert_eq!(claim(100).await, "not_found");
    }
    assert_eq!((realm.bag("a").await, realm.balance("a").await), (json!({"sword": 1}), 300));
    realm.assert_audit_balances().await;
}

#[tokio::test]
async fn a_send_happens_once_and_a_refused_claim_leaves_the_parcel_whole() {
    let realm = Realm::start();
    let sent = realm.call(SEND, gift("k", "a")).await;
    assert_eq!(realm.call(SEND, gift("k", "a")).await, sent);
    realm.call(SEND, json!({"op_key": "~brief", "to_uid": "c"})).await;
    for reuse in [gift("~brief", "b"), gift("k", "b"), json!({"op_key": "k", "to_uid": "c"})] {
        assert_eq!(realm.outcome(SEND, reuse).await, "op_key_reused");
    }
    assert_eq!(
        realm.outcome(SEND, json!({"op_key": "long", "to_uid": "a", "title": "x".repeat(201)})).await,
        "invalid_argument"
    );

    realm.deposit("a", (1 << 53) - 1).await;
    let mut player = realm.join("map", "a").await;
    let mail = json!({"mailId": sent["mail_id"]});
    player.ask("mail:claim", mail.clone()).await.is("economy:result mail:claim overflow");
    assert_eq!(
        (
            realm.bag("a").await,
            realm.mails("a").await.iter().map(|mail| mail["has_attachments"].clone()).collect()
        ),
        (json!({}), vec![json!(true)])
    );
    realm.call("ledger.v1.LedgerService/Withdraw", json!({"op_key": "w", "uid": "a", "amount": 300})).await;
    let packed = b"\x92\x82\xa6itemId\xa5sword\xa5count\x01\x82\xa6itemId\xa4coin\xa5count\xcd\x01\x2c";
    assert_eq!(
        player.ask("mail:claim", mail).await.is("mail:claimed")["attachments"],
        json!(packed.as_slice())
    );
    realm.assert_audit_balances().await;
}

#[tokio::test]
async fn a_large_mailbox_pages_oldest_first() {
    let realm = Realm::start();
    let titles: Vec<String> = (0..120).map(|index| index.to_string()).collect();
    for title in &titles {
        realm
            .call(SEND, json!({"op_key": title, "to_uid": "a", "title": title, "body": "x".repeat(10_000)}))
            .await;
    }
    for limit in [7, 0] {
        let (mut seen, mut cursor, mut pages) = (Vec::new(), json!(""), 0);
        while pages == 0 || cursor != "" {
            let mut page = realm
                .call("mail.v1.MailService/List", json!({"uid": "a", "cursor": cursor, "limit": limit}))
                .await;
            seen.extend(page["mails"].as_array().unwrap().iter().map(|mail| text(&mail["title"]).to_owned()));
            (cursor, pages) = (page["next_cursor"].take(), pages + 1);
        }
        assert_eq!((&seen, pages), (&titles, if limit == 7 { 18 } else { 2 }));
    }
    assert_eq!(
        realm.join("map", "a").await.ask("mail:list", json!({})).await.payload["titles"],
        json!(titles)
    );
}

#[tokio::test]
async fn a_players_mail_is_paid_for_filtered_and_stopped_by_blocks_mutes_and_rate() {
    let realm = Setup::default().with("PLAYER_MAIL_RATE", "6").start();
    let (mut a, mut b) = (realm.join("chat", "a").await, realm.join("chat", "b").await);
    tokio::join!(realm.deposit("a", 50), realm.grant("a", "sword", 1));
    let goods = |coins: i64| json!([{"itemId": "sword", "count": 1}, {"itemId": "coin", "count": coins}]);
    a.gets("insufficient_balance", "mail:send", json!({"toUid": "b", "attachments": goods(51)})).await;
    let parcel = json!({"opKey": "p", "toUid": "b", "title": "For a noob", "attachments": goods(20)});
    let letter = json!({"opKey": "l", "toUid": "b", "body": "Hello"});
    let sent =
        [a.gets("ok", "mail:send", parcel.clone()).await, a.gets("ok", "mail:send", letter.clone()).await];
    assert_eq!((realm.bag("a").await, realm.balance("a").await), (json!({}), 30));
    let listed = b.ask("mail:list", json!({"newestFirst": true})).await.is("mail:list");
    assert_eq!(
        ["titles", "fromUids", "fromPlayer", "attachments"].map(|field| listed[field].clone()),
        [json!(["", "For a ****"]), json!(["a", "a"]), json!([true, true]), json!([[], goods(20)])]
    );

    b.ask("friend:block", json!({"targetUid": "a"})).await.is("friend:ok");
    assert_eq!([a.gets("ok", "mail:send", parcel).await, a.gets("ok", "mail:send", letter).await], sent);
    let coin = json!([{"itemId": "coin", "count": 1}]);
    for (to, attachments, reason) in [
        ("b", &coin, "blocked"),
        ("b", &json!([]), "blocked"),
        ("a", &coin, "self_not_allowed"),
        ("nobody", &coin, "player_not_found"),
    ] {
        a.gets(reason, "mail:send", json!({"toUid": to, "attachments": attachments})).await;
    }
    realm.call("moderation.v1.ModerationService/Mute", json!({"uid": "b", "note": "Spam"})).await;
    assert_eq!(b.gets("muted", "mail:send", json!({"toUid": "1001"})).await["note"], "Spam");
    a.gets("invalid_argument", "mail:send", json!({"toUid": "1001", "body": "x".repeat(2_001)})).await;
    for _ in 0..3 {
        a.gets("ok", "mail:send", json!({"toUid": "1001", "body": "x".repeat(2_000)})).await;
    }
    a.gets("too_many_mails", "mail:send", json!({"toUid": "1001", "attachments": coin})).await;
    assert_eq!(realm.balance("a").await, 30);
    realm.assert_audit_balances().await;
}

#[tokio::test]
async fn mail_is_counted_read_and_claimed_all_at_once() {
    let realm = Realm::start();
    let mut player = realm.join("chat", "a").await;
    realm.grant("a", "bone", (1 << 53) - 1).await;
    let too_much = json!({"op_key": "bone", "to_uid": "a", "attachments": [{"item_id": "sword", "count": 1}, {"item_id": "bone", "count": 1}]});
    let stuck = realm.call(SEND, too_much).await["mail_id"].take();
    join_all((0..130).map(async |index| realm.call(SEND, gift(&index.to_string(), "a")).await)).await;
    realm.call(SEND, json!({"op_key": "letter", "to_uid": "a"})).await;
    let counts = async |player: &mut Client| {
        let counted = player.gets("ok", "mail:count", json!({})).await;
        ["total", "unread", "unclaimed"].map(|field| counted[field].as_i64().unwrap())
    };
    // A reply waits only a second for its mail, which a burst can outlast.
    eventually("all have arrived", async || counts(&mut player).await == [132, 132, 131]).await;
    player.gets("ok", "mail:read", json!({"mailId": stuck})).await;
    player.gets("not_found", "mail:read", json!({"mailId": "mail-1"})).await;
    player.gets("invalid_argument", "mail:read", json!({})).await;
    assert_eq!(counts(&mut player).await, [132, 131, 131]);
    assert_eq!(player.ask("mail:list", json!({"limit": 2})).await.payload["read"], json!([true, false]));

    let first = player.gets("ok", "mail:claimAll", json!({"opKey": "all"})).await;
    assert_eq!(
        (column(&first["attachments"], "count"), &first["more"]),
        (json!([30_000, 100]), &json!(true))
    );
    assert_eq!(player.gets("ok", "mail:claimAll", json!({"opKey": "all"})).await, first);
    let rest = player.gets("ok", "mail:claimAll", json!({})).await;
    assert_eq!((column(&rest["attachments"], "count"), &rest["more"]), (json!([9_000, 30]), &json!(false)));
    eventually("the mails are marked", async || counts(&mut player).await == [132, 1, 1]).await;
    player.gets("ok", "mail:read", json!({"all": true})).await;
    assert_eq!((counts(&mut player).await, realm.bag("a").await["sword"].take()), ([132, 0, 1], json!(130)));
    realm.assert_audit_balances().await;
}

#[tokio::test]
async fn only_a_gift_expires() {
    let realm = Setup::default().split().start();
    for mut mail in [gift("gift", "a"), json!({"op_key": "letter", "to_uid": "a"})] {
        mail["expires_in_seconds"] = 1.into();
        realm.call(SEND, mail).await;
    }
    let lasting = realm.call(SEND, gift("lasting", "a")).await;
    eventually("they are gone", async || {
        realm.call("mail.v1.MailService/Count", json!({"uid": "a"})).await
            == json!({"total": 1, "unread": 1, "unclaimed": 1})
            && column(&realm.assert_audit_balances().await["lines"], "burned") == json!(["300", "1"])
    })
    .await;
    let claimed = realm.call("mail.v1.MailService/ClaimAll", json!({"op_key": "c", "uid": "a"})).await;
    assert_eq!(claimed["mail_ids"], json!([lasting["mail_id"]]));
}
