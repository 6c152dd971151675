use futures_util::future::join_all;
use nythros_tests::*;

const REPORT: &str = "quest.v1.QuestService/Report";

fn kills(op_key: &str, uid: &str, count: i64) -> Value {
    json!({"op_key": op_key, "uid": uid, "progress": [{"kind": "PROGRESS_KIND_KILL", "target": "wolf", "count": count}]})
}

async fn claim(realm: &Realm, uid: &str) -> String {
    realm
        .outcome(
            "quest.v1.QuestService/Claim",
            json!({"op_key": fresh_key(), "uid": uid, "quest_id": "kill_wolves"}),
        )
        .await
}

#[tokio::test]
async fn a_chain_unlocks_one_quest_at_a_time() {
    // The second quest counts the same kills as the first.
    let realm = Setup::default()
        .edit("kind = \"collect\"\ntarget = \"bone\"", "kind = \"kill\"\ntarget = \"wolf\"")
        .start();
    let chain = async || {
        let chain =
            realm.call("quest.v1.QuestService/GetChain", json!({"uid": "a", "chain_id": "main-line"})).await;
        let column = |key: &str| {
            chain["quests"].as_array().unwrap().iter().map(|quest| quest[key].clone()).collect::<Value>()
        };
        json!([column("count"), column("locked"), chain["next_quest_id"], chain["completed"]])
    };
    realm.call(REPORT, kills("1", "a", 1)).await;
    realm.call(REPORT, kills("1", "a", 1)).await;
    assert_eq!(realm.outcome(REPORT, kills("1", "b", 1)).await, "op_key_reused");
    assert_eq!(chain().await, json!([[1, 0, 0], [false, true, true], "kill_wolves", false]));
    assert_eq!(realm.call(REPORT, kills("2", "a", 9)).await["completed_quest_ids"], json!(["kill_wolves"]));
    assert_eq!(chain().await, json!([[2, 0, 0], [false, false, true], "collect_bones", false]));

    let both = json!([{"kind": "PROGRESS_KIND_KILL", "target": "wolf"}, {"kind": "PROGRESS_KIND_TALK", "target": "npc-elder"}]);
    realm.call(REPORT, json!({"op_key": "3", "uid": "a", "progress": both})).await;
    assert_eq!(chain().await, json!([[2, 1, 1], [false, false, false], "", true]));
    assert_eq!(
        realm.call("quest.v1.QuestService/List", json!({"uid": "a"})).await["quests"][0]["name"],
        "Thin the pack"
    );

    assert_eq!(claim(&realm, "a").await, "ok");
    realm.call("quest.v1.QuestService/Reset", json!({"uid": "a"})).await;
    assert_eq!(claim(&realm, "a").await, "not_ready");
    realm.call(REPORT, kills("4", "a", 2)).await;
    assert_eq!((claim(&realm, "a").await.as_str(), realm.bag("a").await), ("ok", json!({"potion": 4})));

    let mut player = realm.join("map", "b").await;
    for id in ["kill_wolves", "unknown", "no id\n"] {
        player.ask("quest:claim", json!({"questId": id})).await.is("quest:result claim not_ready");
    }
    player.ask("quest:claim", json!({"questId": 7})).await.is("quest:result quest:claim invalid_argument");
    player.ask("quest:talk", json!({"npcId": ""})).await.is("quest:result quest:talk invalid_argument");
    player.ask("quest:talk", json!({"npcId": "anyone at all"})).await.is("quest:result talk ok");
}

#[tokio::test]
async fn of_100_racing_claims_one_pays_and_a_reward_that_does_not_fit_is_mailed() {
    let realm = Setup::default().split().start();
    realm.call(REPORT, kills("1", "a", 2)).await;
    let outcomes = join_all((0..100).map(|_| claim(&realm, "a"))).await;
    assert_eq!(outcomes.iter().filter(|outcome| *outcome == "already_claimed").count(), 99);
    assert_eq!(realm.bag("a").await, json!({"potion": 2}));

    realm.grant("full", "potion", (1 << 53) - 1).await;
    realm.call(REPORT, kills("2", "full", 2)).await;
    assert_eq!(claim(&realm, "full").await, "ok");
    assert_eq!(
        realm.mails("full").await[0]["attachments"],
        json!([{"item_id": "potion", "count": 2, "currency": ""}])
    );
    realm.assert_audit_balances().await;
}
