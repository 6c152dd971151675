use futures_util::future::join_all;
use nythros_tests::*;

async fn players<const N: usize>(realm: &Realm) -> [Client; N] {
    let clients = join_all((0..N).map(async |index| realm.join("team", &format!("p{index}")).await)).await;
    clients.try_into().ok().unwrap()
}

/// Runs `(player, type, payload, expected)` steps in order.
async fn play(players: &mut [Client], steps: Value) {
    for step in steps.as_array().unwrap() {
        let answer = players[step[0].as_u64().unwrap() as usize].ask(text(&step[1]), step[2].clone()).await;
        assert!(
            format!("{} ", answer.summary()).contains(&format!("{} ", text(&step[3]))),
            "{step}: {answer:?}"
        );
    }
}

fn to(uid: &str) -> Value {
    json!({"targetUid": uid})
}

#[tokio::test]
async fn chat_refusals() {
    let realm = Realm::start();
    let say = |scope: &str, target: Value| json!({"scope": scope, "content": "x", "targetUid": target});
    let steps = json!([
        [0, "chat:send", {"scope": 1, "content": "x"}, "chat:error 400"],
        [0, "chat:send", {"scope": "world"}, "chat:error 400"],
        [0, "chat:send", {"scope": "world", "content": "字".repeat(4_001)}, "chat:error 400"],
        [0, "chat:send", say("system", json!(null)), "chat:error 400 unknown scope: system"],
        [0, "chat:send", say("team", json!(null)), "chat:error 404 not in team"],
        [0, "chat:send", say("guild", json!(null)), "chat:error 404 not in guild"],
        [0, "chat:send", {"scope": "channel", "content": "x", "mapId": "map-2"}, "chat:error 404 channel unknown"],
        [0, "chat:send", say("private", json!(1002)), "chat:error 400"],
        [0, "chat:send", say("private", json!("away")), "chat:error 404 target offline"],
        [0, "chat:send", say("private", json!("p0\n")), "chat:error 404 target offline"],
    ]);
    let mut players = players::<1>(&realm).await;
    play(&mut players, steps).await;
    let content = format!("\"}}\n\0{}", "字".repeat(3_996));
    players[0]
        .tell(
            "chat:send",
            json!({"scope": "private", "content": content, "targetUid": "p0", "fromUid": "other"}),
        )
        .await;
    assert_eq!(
        unstamped(players[0].next().await.is("chat:message")),
        json!({"scope": "private", "content": content, "fromUid": "p0", "toUid": "p0"})
    );
}

#[tokio::test]
async fn team_refusals_and_racing_accepts() {
    let realm = Realm::start();
    let mut players = players::<9>(&realm).await;
    let (team, unknown) = (json!({"teamId": "team-1"}), json!({"teamId": "team-9"}));
    let steps = json!([
        [0, "team:invite", {}, "400"],
        [0, "team:invite", to("away"), "404 target_offline"],
        [0, "team:invite", to("p0"), "400 target_is_sender"],
        [0, "team:accept", {"teamId": "team-1\n"}, "team:error 400"],
        [0, "team:reject", unknown, "404 invite_not_found"],
        [0, "team:leave", unknown, "403 not_member"],
        [0, "team:disband", unknown, "404 team_not_found"],
        [0, "team:invite", to("p1"), "team:ok"],
        [2, "team:accept", team, "403 invite not for you"],
        [1, "team:reject", team, "team:ok"],
        [1, "team:accept", team, "404 invite_not_found"],
        [0, "team:invite", to("p1"), "team:ok"],
        [1, "team:accept", team, "team:ok"],
        [1, "team:invite", to("p2"), "403 not_leader"],
        [2, "team:disband", team, "403 not_leader"],
        [2, "team:leave", team, "403 not_member"],
    ]);
    play(&mut players, steps).await;
    players[0].expect("team:notify", json!({"type": "rejected", "teamId": "team-1", "uid": "p1"})).await;

    for index in 2..8 {
        players[0].ask("team:invite", to(&format!("p{index}"))).await.is("team:ok");
    }
    let mut answers = join_all(
        players[2..8].iter_mut().map(async |player| player.ask("team:accept", team.clone()).await.summary()),
    )
    .await;
    answers.sort();
    assert_eq!(answers, [["team:error 409 team_full"; 3], ["team:ok"; 3]].concat());
    play(
        &mut players,
        json!([[0, "team:invite", to("p8"), "409 team_full"], [0, "team:leave", team, "team:ok"]]),
    )
    .await;
    players[1].expect("team:notify", json!({"type": "disbanded", "uid": "p0"})).await;
    assert_eq!(realm.call("team.v1.TeamService/GetTeam", json!({"uid": "p1"})).await, json!({}));
}

#[tokio::test]
async fn only_invites_abandoned_teams_and_left_places_lapse() {
    let realm = Setup::default()
        .with("INVITE_SECONDS", "1")
        .with("TEAM_SECONDS", "1")
        .with("LOCATION_SECONDS", "1")
        .start();
    let [mut staying, mut leaving, mut invited] = players(&realm).await;
    let kept = staying.ask("team:invite", to("p2")).await.is("team:ok");
    leaving.ask("team:invite", to("p2")).await.is("team:ok");
    drop(leaving);
    eventually("the abandoned team and place lapse", async || {
        let gone = realm.presence("p1").await;
        gone["team_id"] == "" && gone["location"].is_null() && gone["offline_since_ms"] == 0
    })
    .await;
    invited.ask("team:accept", kept.clone()).await.is("team:error 404 invite_not_found");
    let present = realm.presence("p0").await;
    assert_eq!((&present["team_id"], &present["location"]["channel_id"]), (&kept["teamId"], &json!("ch-1")));
}

#[tokio::test]
async fn history_admits_to_a_gap_once_the_location_is_cleared() {
    let realm = Realm::start();
    let [mut speaker, mut reader] = players(&realm).await;
    speaker.ask("chat:send", json!({"scope": "channel", "content": "x", "ack": true})).await.is("chat:ok");
    let from_the_start = json!({"after": 0});
    assert_eq!(reader.ask("chat:history", from_the_start.clone()).await.is("chat:ok")["gap"], false);
    realm.call("presence.v1.PresenceService/ClearLocation", json!({"uid": "p1"})).await;
    let page = reader.ask("chat:history", from_the_start).await.is("chat:ok");
    assert_eq!((&page["messages"], &page["gap"]), (&json!([]), &json!(true)));
}

#[tokio::test]
async fn guild_refusals_and_succession() {
    let realm = Realm::start();
    let mut players = players::<6>(&realm).await;
    let (g, open, none) = (json!({"guildId": "g"}), json!({"guildId": "open"}), json!({"guildId": "none"}));
    let on = |uid: &str| json!({"guildId": "g", "targetUid": uid, "accept": true, "role": "officer", "notice": "n"});
    let steps = json!([
        [0, "guild:create", {"guildId": "g\n"}, "guild:error 400"],
        [0, "guild:create", {"guildId": "g", "maxMembers": 0}, "400"],
        [0, "guild:create", {"guildId": "g", "maxMembers": 5001}, "400"],
        [0, "guild:create", {"guildId": "g", "maxMembers": "4"}, "400"],
        [0, "guild:create", {"guildId": "g", "name": 4}, "400"],
        [0, "guild:promote", {"guildId": "g", "targetUid": "p1", "role": "leader"}, "400"],
        [0, "guild:notice", {"guildId": "g", "notice": ""}, "400"],
        [0, "guild:approve", {"guildId": "g", "targetUid": "p1", "accept": 1}, "400"],
        [0, "guild:create", {"guildId": "g", "maxMembers": 4}, "guild:ok"],
        [0, "guild:create", none, "403 already_in_guild"],
        [0, "guild:join", none, "403 already_in_guild"],
        [0, "guild:apply", none, "403 already_in_guild"],
        [0, "guild:join", g, "guild:joined"],
        [1, "guild:create", g, "409 guild_exists"],
        [1, "guild:join", g, "403 permission_denied"],
        [1, "guild:apply", none, "404 guild_not_found"],
        [1, "guild:disband", none, "404 guild_not_found"],
        [1, "guild:leave", g, "403 not_member"],
        [0, "guild:approve", on("p1"), "404 application_not_found"],
        [1, "guild:apply", g, "guild:ok"],
        [1, "guild:apply", g, "409 already_applied"],
        [2, "guild:apply", g, "guild:ok"],
        [3, "guild:apply", g, "guild:ok"],
        [4, "guild:apply", g, "guild:ok"],
        [0, "guild:approve", on("p1"), "guild:ok"],
        [1, "guild:approve", on("p2"), "403 permission_denied"],
        [1, "guild:notice", on("p2"), "403 permission_denied"],
        [1, "guild:kick", on("p0"), "403 permission_denied"],
        [0, "guild:approve", on("p2"), "guild:ok"],
        [0, "guild:approve", on("p3"), "guild:ok"],
        [0, "guild:approve", on("p4"), "409 guild_full"],
        [5, "guild:apply", g, "409 guild_full"],
        [0, "guild:promote", on("p0"), "400 target_invalid"],
        [0, "guild:promote", on("p5"), "400 target_invalid"],
        [0, "guild:promote", on("p3"), "guild:ok"],
        [0, "guild:promote", on("p2"), "guild:ok"],
        [2, "guild:promote", on("p1"), "403 permission_denied"],
        [2, "guild:kick", on("p3"), "400 target_invalid"],
        [2, "guild:kick", on("p0"), "400 target_invalid"],
        [4, "guild:join", open, "guild:joined"],
        [0, "guild:approve", on("p4"), "403 already_in_guild"],
        [2, "guild:approve", {"guildId": "g", "targetUid": "p4", "accept": false}, "guild:ok"],
        [5, "guild:join", open, "guild:joined"],
        [4, "guild:kick", {"guildId": "open", "targetUid": "p5"}, "guild:ok"],
        [5, "guild:join", open, "403 permission_denied"],
        [5, "guild:apply", open, "guild:ok"],
    ]);
    play(&mut players, steps).await;
    players[4].expect("guild:notify", json!({"type": "rejected", "guildId": "g", "fromUid": "p2"})).await;

    for (leaver, heir) in [(0, "p2"), (2, "p3"), (3, "p1")] {
        players[leaver].ask("guild:leave", g.clone()).await.is("guild:left");
        assert_eq!(
            realm.call("guild.v1.GuildService/GetGuild", json!({"guild_id": "g"})).await["leader_uid"],
            heir
        );
    }
    play(
        &mut players,
        json!([[1, "guild:leave", g, "guild:left"], [1, "guild:apply", g, "404 guild_not_found"]]),
    )
    .await;

    let joins = (0..100).map(|index| {
        realm.outcome("guild.v1.GuildService/Join", json!({"uid": format!("j{index}"), "guild_id": "open"}))
    });
    assert_eq!(join_all(joins).await.iter().filter(|outcome| *outcome == "guild_full").count(), 1);
}

#[tokio::test]
async fn friend_refusals_and_crossed_requests() {
    let realm = Realm::start();
    let mut players = players::<3>(&realm).await;
    let steps = json!([
        [0, "friend:apply", to("p1\n"), "friend:error 400 targetUid must"],
        [0, "friend:accept", to("p0"), "400 self_not_allowed"],
        [0, "friend:remove", to("p0"), "400 self_not_allowed"],
        [0, "friend:reject", to("p0"), "404 request_not_found"],
        [0, "friend:remove", to("p1"), "404 not_friends"],
        [0, "friend:apply", to("p1"), "friend:ok"],
        [0, "friend:accept", to("p1"), "404 request_not_found"],
        [1, "friend:apply", to("p0"), "friend:ok"],
        [1, "friend:accept", to("p0"), "friend:ok"],
        [0, "friend:accept", to("p1"), "404 request_not_found"],
        [0, "friend:apply", to("p1"), "409 already_friends"],
        [2, "friend:apply", to("p0"), "friend:ok"],
        [0, "friend:reject", to("p2"), "friend:ok"],
        [2, "friend:apply", to("p0"), "friend:ok"],
    ]);
    play(&mut players, steps).await;
    players[2].expect("friend:notify", json!({"type": "rejected", "fromUid": "p0"})).await;
}

#[tokio::test]
async fn leaderboards() {
    let realm = Realm::start();
    let [mut player] = players(&realm).await;
    let board = async |method: &str, mut request: Value| {
        request["board_id"] = json!("b");
        realm
            .try_call(&format!("leaderboard.v1.LeaderboardService/{method}"), request)
            .await
            .map_err(|refusal| refusal.reason)
    };
    for request in [
        json!({"n": 1}),
        json!({"boardId": "b\n", "n": 1}),
        json!({"boardId": "b"}),
        json!({"boardId": "b", "n": 0}),
        json!({"boardId": "b", "n": 1, "offset": -1}),
    ] {
        player.ask("leaderboard:top", request).await.is("error 400");
    }
    assert_eq!(
        player.ask("leaderboard:rank", json!({"boardId": "b"})).await.payload,
        json!({"boardId": "b", "uid": "p0", "rank": null, "score": 0})
    );

    let tied = ["1001", "9", "1002"].map(|uid| json!({"uid": uid, "score": 5}));
    board("ReportMany", json!({"scores": tied})).await.unwrap();
    board("Report", json!({"uid": "p0", "score": 7, "op_key": "early"})).await.unwrap();
    board("Report", json!({"uid": "p0", "score": 0.1 + 0.2, "op_key": "late"})).await.unwrap();
    board("Report", json!({"uid": "p0", "score": 7, "op_key": "early"})).await.unwrap();
    assert_eq!(
        board("ReportMany", json!({"scores": [{"uid": "x", "score": 1}, {"uid": "y", "score": "NaN"}]}))
            .await
            .unwrap_err(),
        "invalid_argument"
    );

    let page =
        player.ask("leaderboard:top", json!({"boardId": "b", "n": i64::MAX, "offset": 1})).await.payload;
    assert_eq!(
        page,
        json!({"boardId": "b", "ranks": [2, 3, 4], "uids": ["1002", "1001", "p0"], "scores": [5, 5, 0.1 + 0.2], "names": ["", "", ""]})
    );
    assert_eq!(
        player.ask("leaderboard:top", json!({"boardId": "b", "n": 5, "offset": i64::MAX})).await.payload["uids"],
        json!([])
    );
    assert_eq!(board("Remove", json!({"uid": "9"})).await.unwrap(), json!({"removed": true}));
    assert_eq!(board("Rank", json!({"uid": "p0"})).await.unwrap(), json!({"rank": 3, "score": 0.1 + 0.2}));
    assert_eq!(board("Size", json!({})).await.unwrap(), json!({"size": 3}));
}
