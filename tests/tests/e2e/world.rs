use nix::sys::signal::{SIGCONT, SIGSTOP};
use nythros_tests::{
    walks::{pick_up, slay},
    *,
};

fn one_blow_kills() -> Setup {
    Setup::default().edit("damage = 10 ", "damage = 999 ")
}

fn at(client: &Client) -> Value {
    json!({"targetId": client.welcome["id"]})
}

#[tokio::test]
async fn attacks_pickups_and_talks_get_their_codes() {
    let realm = one_blow_kills()
        .edit("name = \"The elder\"", "map = \"map-1\"\nposition = [100, 0]")
        .edit("\"potion\", weight", "\"coin\", min_count = 7, weight")
        .start();
    let (mut a, mut b) = (realm.join("map", "a").await, realm.join("map", "b").await);
    for target in [json!({}), json!({"targetId": "nothing"}), at(&a)] {
        a.ask("attack", target).await.is("combat:error invalid_target");
    }
    a.ask("attack", at(&b)).await.is("combat:error pvp_disabled");
    a.ask("quest:talk", json!({"npcId": "npc-elder"})).await.is("quest:result talk out_of_range");
    a.ask("move", json!({"dx": 129})).await.is("error 403 move rejected: overspeed");

    a.tell("attack", json!({"targetId": "monster-1"})).await;
    a.ask("attack", json!({"targetId": "monster-2"})).await.is("combat:error cooldown");
    a.expect("entity_dead", json!({"id": "monster-1"})).await;
    let drops = a.received("drop:spawned");
    let take = |index: usize| json!({"dropId": drops[index]["dropId"]});
    b.ask("pickup", take(0)).await.is("combat:error not_owner");
    let (_a_team, _b_team) = (realm.join("team", "a").await, realm.join("team", "b").await);
    let team = realm.call("team.v1.TeamService/Invite", json!({"uid": "a", "target_uid": "b"})).await;
    realm.call("team.v1.TeamService/Accept", json!({"uid": "b", "team_id": team["team_id"]})).await;
    pick_up(&mut b, &drops[1]).await;
    assert_eq!(realm.balance("b").await, 7);
    a.ask("pickup", take(1)).await.is("combat:error invalid_target");

    // A request sent right behind a pickup finds the item in the bag.
    a.tell("pickup", take(2)).await;
    a.ask("equip", json!({"itemId": "sword"})).await.is("economy:result equip ok");

    a.tell("move", json!({"dx": 100})).await;
    a.ask("pickup", take(0)).await.is("combat:error out_of_range");
    a.ask("attack", json!({"targetId": "monster-2"})).await.is("combat:error out_of_range");
    a.ask("quest:talk", json!({"npcId": "npc-elder"})).await.is("quest:result talk ok");
    b.expect("entity_leave", json!({"id": a.welcome["id"]})).await;

    // Position and equipment outlast the socket, and a change made elsewhere arrives through the feed.
    a = realm.join("map", "a").await;
    a.ask("quest:talk", json!({"npcId": "npc-elder"})).await.is("quest:result talk ok");
    realm
        .call("ledger.v1.InventoryService/Unequip", json!({"op_key": "k", "uid": "a", "slot": "weapon"}))
        .await;
    a.expect("player:stats", json!({"hp": 100, "maxHp": 100})).await;
}

#[tokio::test]
async fn monsters_hit_back_and_the_dead_wait_for_revival() {
    let setup =
        Setup::default().edit("damage = 2", "damage = 500").edit("revive_seconds = 10", "revive_seconds = 2");
    let realm = setup.edit("name = \"Meadow\"", "pvp = true\nsafe_radius = 2").start();
    let (mut a, mut b) = (realm.join("map", "a").await, realm.join("map", "b").await);
    a.ask("attack", at(&b)).await.is("combat:error in_safe_zone");
    for by_request in [true, false] {
        a.tell("move", json!({"dx": -5})).await;
        a.ask("attack", json!({"targetId": "monster-2"})).await.is("combat:hit");
        a.expect("player:stats", json!({"hp": 0})).await;
        b.expect("entity_dead", json!({"id": a.welcome["id"]})).await;
        a.ask("move", json!({"dx": 1})).await.is("error 403 move rejected: dead");
        a.ask("attack", json!({"targetId": "monster-2"})).await.is("combat:error dead");
        a.ask("pickup", json!({"dropId": "any"})).await.is("combat:error dead");
        if by_request {
            a.tell("player:revive", json!({})).await;
        }
        a.expect("player:revive", json!({"code": "ok", "position": {"x": 0, "y": 0}})).await;
        a.expect("player:stats", json!({"hp": 100})).await;
    }
    assert!(b.received("player:stats").is_empty(), "monsters leave bystanders alone");

    a.tell("move", json!({"dx": 5})).await;
    b.tell("move", json!({"dx": 5})).await;
    a.expect("entity_moved", json!({"id": b.welcome["id"]})).await;
    b.expect("entity_moved", json!({"id": a.welcome["id"], "position": {"x": 5, "y": 0}})).await;
    b.ask("attack", at(&a)).await.is("combat:error spawn_protected");
    assert!((88..=92).contains(&a.ask("attack", at(&b)).await.is("combat:hit")["hp"].as_i64().unwrap()));
}

#[tokio::test]
async fn a_frozen_service_stalls_no_tick_and_a_pickup_lands_once() {
    let realm = one_blow_kills().edit("required = 2", "required = 1").split().start();
    let mut a = realm.join("map", "a").await;
    realm.signal("quest", SIGSTOP);
    let drops = slay(&mut a, "monster-2").await;
    pick_up(&mut a, &drops[0]).await;

    realm.signal("auction-ledger", SIGSTOP);
    let sword = json!({"dropId": drops[2]["dropId"]});
    a.received("entity_moved");
    a.ask("pickup", sword.clone()).await.is("error 503 outcome_unknown");
    assert!(!a.received("entity_moved").is_empty(), "the slime walked on meanwhile");
    a.ask("pickup", sword).await.is("combat:error invalid_target");
    a.ask("pickup", json!({"dropId": drops[1]["dropId"]})).await.is("error 503 unavailable");

    realm.signal("auction-ledger", SIGCONT);
    realm.signal("quest", SIGCONT);
    a.expect("item:added", json!({"itemId": "sword", "count": 1})).await;
    pick_up(&mut a, &drops[1]).await;
    assert_eq!(realm.bag("a").await, json!({"bone": 1, "potion": 1, "sword": 1}));
    // The bone counts only if it arrives behind the kill that unlocks its quest.
    eventually("the progress arrives in order", async || {
        a.ask("quest:list", json!({})).await.payload["counts"] == json!([1, 1, 0])
    })
    .await;
}
