use super::{enter_map, pick_up, slay};
use crate::{Client, Target, Value, json};

async fn rows(client: &mut Client) -> Value {
    client.ask("quest:list", json!({})).await.is("quest:rows")
}

pub async fn quests(target: &Target, uid: &str) {
    let mut player = enter_map(target, uid).await;
    player.ask("player:revive", json!({})).await.is("player:revive not_ready");
    player.tell("move", json!({"dx": -6, "dy": -6})).await;

    let (none, elder) = ([false; 3], json!({"npcId": "npc-elder"}));
    let ids = ["kill_wolves", "collect_bones", "talk_elder"];
    assert_eq!(
        rows(&mut player).await,
        json!({"questIds": ids, "counts": [0, 0, 0], "required": [2, 1, 1], "completed": none, "rewarded": none})
    );
    player.ask("quest:talk", elder.clone()).await.is("quest:result talk ok");
    assert_eq!(rows(&mut player).await["counts"], json!([0, 0, 0]));

    for kills in 1..=2 {
        let drops = slay(&mut player, "monster-2").await;
        assert_eq!(
            rows(&mut player).await["counts"],
            json!([kills, 0, 0]),
            "whoever saw the death can read the kill"
        );
        pick_up(&mut player, &drops[0]).await;
        pick_up(&mut player, &drops[1]).await;
        if kills == 1 {
            player
                .expect(
                    "monster:spawned",
                    json!({"id": "monster-2", "typeId": "wolf", "position": {"x": -6, "y": -6}}),
                )
                .await;
        }
    }
    let listed = rows(&mut player).await;
    assert_eq!((&listed["counts"], &listed["completed"]), (&json!([2, 1, 0]), &json!([true, true, false])));
    player.ask("quest:talk", elder).await.is("quest:result talk ok");
    let listed = rows(&mut player).await;
    assert_eq!((&listed["counts"], &listed["completed"]), (&json!([2, 1, 1]), &json!([true, true, true])));

    player.ask("quest:claim", json!({"questId": "kill_wolves"})).await.is("quest:result claim ok");
    assert_eq!(player.received("item:added"), [json!({"itemId": "potion", "count": 2})]);
    assert_eq!(rows(&mut player).await["rewarded"], json!([true, false, false]));
    player
        .ask("quest:claim", json!({"questId": "kill_wolves"}))
        .await
        .is("quest:result claim already_claimed");
    player.ask("quest:claim", json!({"questId": "talk_elder"})).await.is("quest:result claim ok");
    assert_eq!(rows(&mut player).await["rewarded"], json!([true, false, true]));
    assert!(player.received("item:added").is_empty());
    assert_eq!(target.bag(uid).await, json!({"bone": 2, "potion": 4}));
}
