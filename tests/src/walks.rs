//! The acceptance walks. Each needs the example content, and players who have not played yet.

mod economy;
mod quests;
mod social;

use std::time::Duration;

pub use economy::economy;
pub use quests::quests;
pub use social::social;

use crate::{Client, Target, Value, json, text};

/// What [`all`] needs in `NYTHROS_ACCOUNTS`.
pub const ACCOUNTS: &str =
    "1001=secret,1002=secret,1003=secret,2001=secret,2002=secret,2003=secret,3001=secret";

/// All three on one realm.
pub async fn all(target: &Target) {
    social(target).await;
    economy(target, ["2001", "2002", "2003"]).await;
    quests(target, "3001").await;
}

/// Logs in at the gateway, closes that socket, and spends the token on the map line.
async fn enter_map(target: &Target, uid: &str) -> Client {
    let welcome = target.log_in(uid).await.welcome;
    assert!(text(&welcome["map"]["wsAddress"]).starts_with("ws"));
    let client = target.dial("map", uid).await.authenticated(json!({"token": welcome["token"]})).await;
    assert!(text(&client.welcome["id"]).starts_with(&format!("{uid}@")));
    client
}

/// Attacks until the monster dies, and gives its drops in the order they fell.
pub async fn slay(client: &mut Client, monster: &str) -> Vec<Value> {
    loop {
        let answer = client.ask("attack", json!({"targetId": monster})).await;
        if answer.summary() != "combat:error cooldown" && answer.is("combat:hit")["hp"] == 0 {
            break;
        }
        tokio::time::sleep(Duration::from_millis(250)).await;
    }
    let order = client
        .inbox
        .iter()
        .map(|message| message.kind.as_str())
        .filter(|kind| ["drop:spawned", "entity_dead"].contains(kind));
    assert_eq!(
        order.rev().position(|kind| kind == "entity_dead"),
        Some(0),
        "the drops, then the death, come before the last hit"
    );
    client.expect("entity_dead", json!({"id": monster})).await;
    let drops = client.received("drop:spawned");
    assert!(drops.iter().all(|drop| text(&drop["dropId"]).starts_with(&format!("drop-{monster}-"))));
    drops
}

pub async fn pick_up(client: &mut Client, drop: &Value) {
    let added = client.ask("pickup", json!({"dropId": drop["dropId"]})).await.is("item:added");
    assert_eq!(added["itemId"], drop["itemId"]);
    assert!(client.received("drop:removed").contains(&json!({"dropId": drop["dropId"]})));
}
