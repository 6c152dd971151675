//! Each flow that crosses services is stopped after each of its requests in turn, by killing the services
//! that it passes through. It must then finish, once.

use std::time::Duration;

use futures_util::{FutureExt, future::FusedFuture};
use nix::sys::signal::SIGKILL;
use nythros_tests::*;

const UID: &str = "stepping-player";

async fn rig(setup: Setup) -> Rig {
    Rig::start(setup, Topology::Single, 1).await
}

/// Gives false if the flow had fewer steps, and so was not stopped.
async fn stop_after(rig: &Rig, step: usize, flow: impl Future<Output = ()>) -> bool {
    eventually("the services are back", async || rig.serves().await && rig.is_drained().await).await;
    rig.tripwire.arm(UID, step);
    let mut flow = Box::pin(flow.fuse());
    tokio::select! {
        biased;
        () = eventually("the step", async || rig.tripwire.is_tripped()) => {}
        // A flow's last steps follow its reply, so the wire may have tripped all the same.
        () = &mut flow => if !rig.tripwire.disarm() {
            return false;
        },
    }
    // The request that passed has this long to take effect.
    tokio::time::sleep(Duration::from_millis(100)).await;
    ["auction-ledger", "mail", "quest"].iter().for_each(|service| rig.realm.signal(service, SIGKILL));
    rig.tripwire.disarm();
    if !flow.is_terminated() {
        flow.await;
    }
    eventually("the outboxes drain", async || rig.serves().await && rig.is_drained().await).await;
    true
}

/// Plays the flow once for each step and once undisturbed, then checks the books.
async fn at_each_step(rig: &Rig, fewest_steps: usize, mut play: impl AsyncFnMut(usize) -> bool) {
    let mut step = 1;
    while play(step).await {
        step += 1;
    }
    assert!(step > fewest_steps, "only {} steps were seen", step - 1);
    rig.assert_audit_balances().await;
}

async fn insist(rig: &Rig, method: &str, mut request: Value) {
    (request["op_key"], request["uid"]) = (fresh_key().into(), UID.into());
    eventually(method, async || rig.outcome(method, request.clone()).await == "ok").await;
}

async fn list_a_sword(rig: &Rig, seller: &str) -> Value {
    rig.grant(seller, "sword", 1).await;
    let sell = json!({"op_key": fresh_key(), "uid": seller, "item_id": "sword", "count": 1, "price": 1});
    rig.call("auction.v1.AuctionService/Sell", sell).await
}

#[tokio::test]
async fn a_purchase() {
    let rig = rig(Setup::default()).await;
    rig.deposit(UID, 100).await;
    at_each_step(&rig, 6, async |step| {
        let mut lot = list_a_sword(&rig, "seller").await;
        lot["price"] = 1.into();
        let was_stopped = stop_after(&rig, step, insist(&rig, "auction.v1.AuctionService/Buy", lot)).await;
        assert_eq!([rig.balance("seller").await, 100 - rig.balance(UID).await], [step as i64; 2]);
        assert_eq!(rig.mails(UID).await.len(), step);
        was_stopped
    })
    .await;
}

#[tokio::test]
async fn a_cancel() {
    let rig = rig(Setup::default()).await;
    at_each_step(&rig, 6, async |step| {
        let lot = list_a_sword(&rig, UID).await;
        let was_stopped =
            stop_after(&rig, step, insist(&rig, "auction.v1.AuctionService/Cancel", lot.clone())).await;
        assert_eq!(rig.outcome("auction.v1.AuctionService/GetListing", lot).await, "no_listing");
        assert_eq!((rig.mails(UID).await.len(), rig.bag(UID).await), (step, json!({})));
        was_stopped
    })
    .await;
}

#[tokio::test]
async fn a_mail_claim() {
    let rig = rig(Setup::default()).await;
    at_each_step(&rig, 6, async |step| {
        let gift =
            json!({"op_key": fresh_key(), "to_uid": UID, "attachments": [{"item_id": "sword", "count": 1}]});
        let mail = rig.call("mail.v1.MailService/Send", gift).await;
        let was_stopped = stop_after(&rig, step, insist(&rig, "mail.v1.MailService/Claim", mail)).await;
        assert_eq!(rig.bag(UID).await, json!({"sword": step}));
        assert!(rig.mails(UID).await.iter().all(|mail| mail["claimed"] == true));
        was_stopped
    })
    .await;
}

#[tokio::test]
async fn a_quest_reward() {
    let rig = rig(Setup::default()).await;
    at_each_step(&rig, 4, async |step| {
        rig.call("quest.v1.QuestService/Reset", json!({"uid": UID})).await;
        let kills = json!({"progress": [{"kind": "PROGRESS_KIND_KILL", "target": "wolf", "count": 2}]});
        insist(&rig, "quest.v1.QuestService/Report", kills).await;
        let claiming = insist(&rig, "quest.v1.QuestService/Claim", json!({"quest_id": "kill_wolves"}));
        let was_stopped = stop_after(&rig, step, claiming).await;
        assert_eq!(rig.bag(UID).await, json!({"potion": 2 * step}));
        was_stopped
    })
    .await;
}

#[tokio::test]
async fn a_pickup() {
    let bone = r#"{ item = "bone", weight = 3 },"#;
    let rig = rig(Setup::default()
        .edit(bone, &bone.repeat(30))
        .edit("hp = 100\ndamage = 1\n", "hp = 1\ndamage = 1\n"))
    .await;
    let mut player = rig.join("map", UID).await;
    let drops = walks::slay(&mut player, "monster-1").await;
    at_each_step(&rig, 4, async |step| {
        let drop = json!({"dropId": drops[step - 1]["dropId"]});
        let picking_up = async {
            // After `outcome_unknown` the world goes on by itself, and after `unavailable` the drop is free again.
            while player.ask("pickup", drop.clone()).await.summary() == "error 503 unavailable" {}
            player.expect("drop:removed", drop.clone()).await;
        };
        let was_stopped = stop_after(&rig, step, picking_up).await;
        assert_eq!((rig.bag(UID).await, rig.hoard(UID).await), (json!({"bone": step}), step as i64));
        was_stopped
    })
    .await;
}
