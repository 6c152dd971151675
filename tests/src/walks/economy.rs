use super::{enter_map, pick_up, slay};
use crate::{Target, json, text};

pub async fn economy(target: &Target, [seller_uid, buyer_uid, late_uid]: [&str; 3]) {
    let (mut seller, mut buyer, mut late) = (
        enter_map(target, seller_uid).await,
        enter_map(target, buyer_uid).await,
        enter_map(target, late_uid).await,
    );

    let drops = slay(&mut seller, "monster-1").await;
    assert_eq!(
        drops.iter().map(|drop| text(&drop["itemId"])).collect::<Vec<_>>(),
        ["bone", "potion", "sword"]
    );
    buyer.ask("pickup", json!({"dropId": drops[2]["dropId"]})).await.is("combat:error not_owner");
    for drop in &drops {
        pick_up(&mut seller, drop).await;
    }

    seller.received("player:stats");
    seller.ask("equip", json!({"itemId": "sword"})).await.is("economy:result equip ok");
    assert_eq!(
        seller.received("player:stats").iter().map(|stats| &stats["maxHp"]).collect::<Vec<_>>(),
        [130]
    );
    seller.ask("equip", json!({"itemId": "potion"})).await.is("economy:result equip invalid_argument");
    seller.ask("unequip", json!({"slot": "weapon"})).await.is("economy:result unequip ok");
    assert_eq!(
        seller.received("player:stats").iter().map(|stats| &stats["maxHp"]).collect::<Vec<_>>(),
        [100]
    );

    let listed = seller
        .ask("auction:sell", json!({"itemId": "sword", "count": 1, "price": 300}))
        .await
        .is("economy:result auction:sell ok");
    assert!(text(&listed["auctionId"]).starts_with("auc-"));
    let offer = json!({"auctionId": listed["auctionId"], "price": 300});
    buyer.ask("economy:deposit", json!({"count": 500})).await.is("economy:result economy:deposit ok");
    buyer.ask("auction:buy", offer.clone()).await.is("economy:result auction:buy ok");
    late.ask("auction:buy", offer).await.is("economy:result auction:buy no_listing");

    let [mail] = &buyer.received("mail:new")[..] else { panic!("one mail:new comes before the result") };
    assert!(text(&mail["mailId"]).starts_with("mail-"));
    let list = buyer.ask("mail:list", json!({})).await.is("mail:list");
    assert_eq!((&list["mailIds"], &list["hasAttachments"]), (&json!([mail["mailId"]]), &json!([true])));
    let claimed = buyer.ask("mail:claim", mail.clone()).await.is("mail:claimed");
    assert_eq!(
        claimed,
        json!({"mailId": mail["mailId"], "attachments": b"\x91\x82\xa6itemId\xa5sword\xa5count\x01"})
    );
    buyer.ask("mail:claim", mail.clone()).await.is("economy:result mail:claim already_claimed");
    buyer.ask("mail:delete", mail.clone()).await.is("economy:result mail:delete ok");

    assert_eq!((target.balance(seller_uid).await, target.balance(buyer_uid).await), (300, 200));
    assert_eq!(
        (target.bag(seller_uid).await, target.bag(buyer_uid).await),
        (json!({"bone": 1, "potion": 1}), json!({"sword": 1}))
    );
    target.assert_audit_balances().await;
}
