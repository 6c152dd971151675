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
    for reuse in [gift("k", "b"), json!({"op_key": "k", "to_uid": "c"})] {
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
