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

#[tokio::test]
async fn a_daily_quest_pushes_progress_pays_money_and_starts_over() {
    let (realm, resets) = Realm::start_shortly_before(|time| {
        Setup::default().edit("\"05:00\", zone = \"Europe/Berlin\"", time)
    });
    let (mut player, daily) = (realm.join("chat", "a").await, json!({"questId": "daily_slime"}));
    let row = async |player: &mut Client| {
        let rows = player.ask("quest:list", json!({})).await.is("quest:rows");
        json!(["questIds", "counts", "rewarded", "resetsAt"].map(|field| rows[field][3].clone()))
    };
    for day in 0..2 {
        let next = (resets + day * 86_400) * 1_000;
        eventually("a new day", async || row(&mut player).await == json!(["daily_slime", 0, false, next]))
            .await;
        player.ask("quest:claim", daily.clone()).await.is("quest:result claim not_ready");
        let slime = json!([{"kind": "PROGRESS_KIND_KILL", "target": "slime"}]);
        realm.call(REPORT, json!({"op_key": fresh_key(), "uid": "a", "progress": slime})).await;
        let pushed = player.expect("quest:progress", json!({})).await;
        assert_eq!(pushed, json!({"questId": "daily_slime", "count": 1, "required": 1, "completed": true}));
        player.ask("quest:claim", daily.clone()).await.is("quest:result claim ok");
        player.ask("quest:claim", daily.clone()).await.is("quest:result claim already_claimed");
        assert_eq!(row(&mut player).await, json!(["daily_slime", 1, true, next]));
    }
    assert_eq!(realm.balance("a").await, 1_000);
}

#[tokio::test]
async fn a_batch_of_reports_counts_once_and_in_each_players_order() {
    let realm = Realm::start();
    let event = |uid: String, kind: &str, target: &str| json!({"uid": uid, "progress": [{"kind": format!("PROGRESS_KIND_{kind}"), "target": target}]});
    let mut reports: Vec<Value> = (0..997).map(|index| event(format!("p{index}"), "KILL", "wolf")).collect();
    reports.extend(
        [("COLLECT", "bone"), ("KILL", "wolf"), ("COLLECT", "bone")]
            .map(|(kind, target)| event("p0".into(), kind, target)),
    );
    let send = async |reports: &[Value]| {
        realm.try_call("quest.v1.QuestService/ReportMany", json!({"op_key": "k", "reports": reports})).await
    };
    let first = send(&reports).await.unwrap();
    assert_eq!(
        column(&first["results"], "completed_quest_ids").as_array().unwrap()[997..],
        [json!([]), json!(["kill_wolves"]), json!(["collect_bones"])]
    );
    assert_eq!(send(&reports).await, Ok(first));
    assert_eq!(send(&reports[1..]).await.unwrap_err().reason, "op_key_reused");
    reports.push(reports[0].clone());
    assert_eq!(send(&reports).await.unwrap_err().reason, "invalid_argument");
    assert_eq!(
        realm.call("quest.v1.QuestService/List", json!({"uid": "p996"})).await["quests"][0]["count"],
        1
    );
}
