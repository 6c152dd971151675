use std::collections::HashMap;

use futures_util::future::join_all;
use nythros_tests::*;
use rand::{RngExt, SeedableRng, rngs::StdRng};

async fn call(realm: &Realm, method: &str, request: Value) -> Value {
    realm.call(&format!("leaderboard.v1.LeaderboardService/{method}"), request).await
}

async fn report(realm: &Realm, board: &str, scores: &[(String, f64)]) {
    let scores: Value = scores.iter().map(|(uid, score)| json!({"uid": uid, "score": score})).collect();
    call(realm, "ReportMany", json!({"op_key": fresh_key(), "board_id": board, "scores": scores})).await;
}

#[tokio::test]
async fn every_mix_of_rules_ranks_as_a_model_does() {
    let mixes = ["replace", "best", "add"]
        .map(|scoring| ["high", "low"].map(|wins| ["uid", "first"].map(|ties| (scoring, wins, ties))));
    let mixes = mixes.as_flattened().as_flattened();
    let declare = |(scoring, wins, ties): &(&str, &str, &str)| {
        format!(
            "[[board]]\nid = '{scoring}-{wins}-{ties}'\nscoring = '{scoring}'\nwins = '{wins}'\nties = '{ties}'\n"
        )
    };
    let realm = Setup::default()
        .edit("[filter]", &(mixes.iter().map(declare).collect::<String>() + "[filter]"))
        .start();
    let mut dice = StdRng::seed_from_u64(3);
    for &(scoring, wins, ties) in mixes {
        let (board, sign) = (format!("{scoring}-{wins}-{ties}"), if wins == "high" { 1.0 } else { -1.0 });
        let (mut model, mut arrivals) = (HashMap::<String, (f64, usize)>::new(), 0..);
        for _ in 0..25 {
            let draw = |_| {
                (
                    dice.random_range(1..12).to_string(),
                    [-1.0, 0.0, 0.1, 1.0, 2.0, 1e300][dice.random_range(0..6)],
                )
            };
            let scores: Vec<(String, f64)> = (0..3).map(draw).collect();
            report(&realm, &board, &scores).await;
            for (uid, score) in scores {
                let last = model.get(&uid).map(|entry| entry.0);
                let score = match (scoring, last) {
                    ("add", Some(last)) => last + score,
                    ("best", Some(last)) if last * sign > score * sign => last,
                    _ => score,
                };
                model.extend((last != Some(score)).then(|| (uid, (score, arrivals.next().unwrap()))));
            }
            let uid = dice.random_range(1..40).to_string();
            let removed = call(&realm, "Remove", json!({"board_id": board, "uid": uid})).await;
            assert_eq!(removed["removed"], model.remove(&uid).is_some());

            let mut order: Vec<_> = model.iter().collect();
            order.sort_by(|(a_uid, a), (b_uid, b)| {
                let tie = if ties == "first" { a.1.cmp(&b.1) } else { b_uid.cmp(a_uid) };
                (b.0 * sign).partial_cmp(&(a.0 * sign)).unwrap().then(tie)
            });
            let rows: Vec<Value> = order
                .iter()
                .zip(1..)
                .map(|((uid, entry), rank)| json!({"rank": rank, "uid": uid, "score": entry.0}))
                .collect();
            assert_eq!(
                call(&realm, "Top", json!({"board_id": board, "n": 20})).await["rows"],
                json!(rows),
                "{board}"
            );
            let own = dice.random_range(0..rows.len());
            let around =
                call(&realm, "Around", json!({"board_id": board, "uid": rows[own]["uid"], "n": 2})).await;
            assert_eq!(
                around["rows"],
                json!(rows[own.saturating_sub(2)..rows.len().min(own + 3)]),
                "{board}"
            );
        }
    }

    let outcome = async |op_key: &str, scores: Value| {
        let request = json!({"op_key": op_key, "board_id": "arena", "scores": scores});
        realm.outcome("leaderboard.v1.LeaderboardService/ReportMany", request).await
    };
    let (one, huge) = (json!({"uid": "a", "score": 1}), json!({"uid": "b", "score": f64::MAX}));
    assert_eq!(outcome("", json!([one])).await, "invalid_argument");
    assert_eq!(outcome("1", json!([one, huge, huge])).await, "overflow");
    for bad in ["NaN", "Infinity", "-Infinity"] {
        assert_eq!(outcome("2", json!([one, {"uid": "b", "score": bad}])).await, "invalid_argument");
    }
    assert_eq!([outcome("3", json!([one])).await, outcome("3", json!([one])).await], ["ok", "ok"]);
    assert_eq!(
        call(&realm, "Top", json!({"board_id": "arena", "n": 5})).await["rows"],
        json!([{"rank": 1, "uid": "a", "score": 1.0}])
    );
}

#[tokio::test]
async fn a_player_is_ranked_among_friends_and_guild() {
    let realm = Realm::start();
    let (mut a, mut b, mut c) =
        (realm.join("chat", "a").await, realm.join("chat", "b").await, realm.join("chat", "c").await);
    report(
        &realm,
        "arena",
        &[("z", 9.0), ("a", 2.0), ("b", 2.0), ("c", 5.0)].map(|(uid, score)| (uid.to_owned(), score)),
    )
    .await;
    let board = json!({"boardId": "arena", "n": 1});
    a.ask("leaderboard:guild", board.clone()).await.is("error 404 not_in_guild");
    a.ask("friend:apply", json!({"targetUid": "b"})).await.is("friend:ok");
    b.ask("friend:accept", json!({"targetUid": "a"})).await.is("friend:ok");
    for member in [&mut a, &mut c] {
        member.ask("guild:join", json!({"guildId": "g"})).await.is("guild:joined");
    }
    for (kind, uids, ranks) in [
        ("friends", json!(["a", "b"]), json!([1, 2])),
        ("guild", json!(["c", "a"]), json!([1, 2])),
        ("around", json!(["c", "a", "b"]), json!([2, 3, 4])),
    ] {
        let rows = a.ask(&format!("leaderboard:{kind}"), board.clone()).await.is("leaderboard:rows");
        assert_eq!([&rows["uids"], &rows["ranks"]], [&uids, &ranks], "{kind}");
    }
    assert_eq!(a.ask("leaderboard:around", json!({"boardId": "empty"})).await.payload["uids"], json!([]));
}

#[tokio::test]
async fn seasons_close_on_time_and_on_demand_and_pay_each_rank_once() {
    let (realm, closes) = Realm::start_shortly_before(|time| {
        let schedule = format!("{{ every = 'day', at = '{time}' }}\nkeep_seasons = 2");
        let weekly = "season = { every = \"week\", on = \"monday\" }";
        Setup::default().edit(weekly, &format!("season = {schedule}")).edit("[2, 10]", "[3, 450]").split()
    });
    let scores: Vec<_> = (1..=460).map(|rank| (format!("r{rank}"), f64::from(1_000 - rank))).collect();
    report(&realm, "arena", &scores).await;
    let mut winner = realm.join("chat", "r1").await;
    let seasons = async |player: &mut Client| {
        player.ask("leaderboard:seasons", json!({"boardId": "arena"})).await.payload["seasons"].take()
    };
    assert_eq!(column(&seasons(&mut winner).await, "endsAt"), json!([closes * 1_000]));

    let mail = winner.expect("mail:new", json!({})).await;
    let prize = winner.ask("mail:claim", mail).await.payload["attachments"].take();
    assert_eq!(prize, json!([{"itemId": "medal", "count": 1}, {"itemId": "gem", "count": 50}]));
    let late = call(&realm, "CloseSeason", json!({"op_key": "late", "board_id": "arena"})).await;
    assert_eq!(late["season"], 1, "it means the close that has just happened");
    report(&realm, "arena", &[("r460".to_owned(), 1.0)]).await;
    let close = async |op_key: &str| {
        call(&realm, "CloseSeason", json!({"op_key": op_key, "board_id": "arena"})).await["season"].take()
    };
    assert_eq!(join_all([close("k"), close("k"), close("k")]).await, [2, 2, 2]);
    let mailed = async || join_all(scores.iter().map(async |(uid, _)| realm.mails(uid).await.len())).await;
    eventually("all are mailed", async || mailed().await.iter().sum::<usize>() >= 450).await;
    assert_eq!(
        mailed().await,
        Vec::from_iter((1..=460).map(|rank| usize::from(matches!(rank, 1 | 3..=450 | 460))))
    );
    assert_eq!(realm.mails("r450").await[0]["title"], "Arena, season 1: rank 450");
    assert_eq!(
        winner.ask("leaderboard:rank", json!({"boardId": "arena", "season": 1})).await.payload["rank"],
        1
    );
    assert_eq!(
        winner.ask("leaderboard:rank", json!({"boardId": "arena"})).await.payload["rank"],
        Value::Null
    );

    close("again").await;
    eventually("the oldest is dropped", async || {
        column(&seasons(&mut winner).await, "season") == json!([4, 3, 2])
    })
    .await;
    for season in [1, 5] {
        winner
            .ask("leaderboard:top", json!({"boardId": "arena", "n": 1, "season": season}))
            .await
            .is("error 404 season_not_found");
    }
    realm.assert_audit_balances().await;
}
