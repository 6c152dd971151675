//! Reading friends, teams and guilds, and handing them over. Neighbouring uids are on different edges.

use nythros_tests::*;

/// One field of every page, which must be no longer than the limit.
async fn paged(client: &mut Client, kind: &str, mut request: Value, field: &str) -> Value {
    let mut all = Vec::new();
    request["limit"] = 2.into();
    loop {
        let mut page = client.ask(kind, request.clone()).await.payload;
        let items = page[field].as_array_mut().unwrap_or_else(|| panic!("{kind} has no {field}"));
        assert!(items.len() <= 2);
        all.append(items);
        request["cursor"] = page["nextCursor"].take();
        if request["cursor"].is_null() {
            return all.into();
        }
    }
}

fn to(uid: &str) -> Value {
    json!({"targetUid": uid})
}

#[tokio::test]
async fn requests_wait_for_an_offline_player_and_can_be_withdrawn() {
    let realm = Setup::default().split().start();
    let mut applicants = Vec::new();
    for uid in ["d", "b", "c", "a", "e"] {
        let mut applicant = realm.join("chat", uid).await;
        applicant.ask("friend:apply", to("1003")).await.is("friend:ok");
        applicants.push(applicant);
    }
    let d = &mut applicants[0];
    d.ask("friend:apply", to("nobody")).await.is("friend:error 404 player_not_found");
    d.ask("account:rename", json!({"name": "Dee"})).await.is("account:ok");
    assert_eq!(paged(d, "friend:requests", json!({"sent": true}), "uids").await, json!(["1003"]));

    let mut target = realm.log_in("1003").await;
    assert_eq!(
        paged(&mut target, "friend:requests", json!({}), "uids").await,
        json!(["d", "b", "c", "a", "e"])
    );
    assert_eq!(
        paged(&mut target, "friend:requests", json!({}), "names").await,
        json!(["Dee", "", "", "", ""])
    );
    d.ask("friend:withdraw", to("1003")).await.is("friend:ok");
    target.expect("friend:notify", json!({"type": "withdrawn", "fromUid": "d"})).await;
    d.ask("friend:withdraw", to("1003")).await.is("friend:error 404 request_not_found");
    target.ask("friend:accept", to("d")).await.is("friend:error 404 request_not_found");
    for uid in ["b", "c", "a"] {
        target.ask("friend:accept", to(uid)).await.is("friend:ok");
    }
    assert_eq!(paged(&mut target, "friend:list", json!({}), "uids").await, json!(["a", "b", "c"]));
    for kind in ["friend:list", "friend:requests", "friend:blocked"] {
        target.ask(kind, json!({"cursor": "+ -"})).await.is("friend:error 400 cursor");
    }
}

#[tokio::test]
async fn friends_see_each_other_come_and_go() {
    let realm = Setup::default().split().start();
    let (mut a, mut b, mut stranger) =
        (realm.join("chat", "a").await, realm.join("chat", "b").await, realm.join("chat", "c").await);
    a.ask("friend:apply", to("b")).await.is("friend:ok");
    b.ask("friend:accept", to("a")).await.is("friend:ok");
    let second_socket = realm.join("map", "b").await;
    drop(b);
    assert_eq!(a.ask("friend:list", json!({})).await.payload["online"], json!([true]));
    drop(second_socket);
    assert_eq!(a.expect("friend:presence", json!({})).await, json!({"uid": "b", "online": false}));
    assert_eq!(a.ask("friend:list", json!({})).await.payload["online"], json!([false]));
    let _back = realm.join("team", "b").await;
    assert_eq!(a.expect("friend:presence", json!({})).await, json!({"uid": "b", "online": true}));
    realm.call("presence.v1.PresenceService/Kick", json!({"uid": "b"})).await;
    assert_eq!(a.expect("friend:presence", json!({})).await["online"], false);
    for client in [&mut a, &mut stranger] {
        client.ask("guild:join", json!({"guildId": "g"})).await;
        assert!(client.received("friend:presence").is_empty());
    }
}

#[tokio::test]
async fn a_team_is_read_handed_over_and_thinned() {
    let realm = Setup::default().split().start();
    let (mut a, mut b, mut c) =
        (realm.join("team", "a").await, realm.join("team", "b").await, realm.join("team", "c").await);
    a.ask("team:info", json!({})).await.is("team:error 404 not_in_team");
    for (uid, client) in [("b", &mut b), ("c", &mut c)] {
        let team = a.ask("team:invite", to(uid)).await.is("team:ok");
        client.ask("team:accept", team).await.is("team:ok");
    }
    let on = |uid: &str| json!({"teamId": "team-1", "targetUid": uid});
    for kind in ["team:kick", "team:transfer"] {
        b.ask(kind, on("c")).await.is("team:error 403 not_leader");
        a.ask(kind, on("a")).await.is("team:error 400 target_invalid");
        a.ask(kind, on("outsider")).await.is("team:error 400 target_invalid");
        a.ask(kind, json!({"teamId": "team-9", "targetUid": "b"})).await.is("team:error 404 team_not_found");
    }
    a.ask("team:transfer", on("c")).await.is("team:ok");
    b.expect("team:notify", json!({"type": "transferred", "uid": "c", "fromUid": "a"})).await;
    c.ask("team:kick", on("b")).await.is("team:ok");
    b.expect("team:notify", json!({"type": "kicked", "uid": "b", "fromUid": "c"})).await;
    b.ask("chat:send", json!({"scope": "team", "content": "x"})).await.is("chat:error 404 not in team");
    assert_eq!(
        a.ask("team:info", json!({})).await.is("team:ok"),
        json!({"teamId": "team-1", "action": "info", "leaderUid": "c", "uids": ["c", "a"], "names": ["", ""], "online": [true, true]})
    );
}

#[tokio::test]
async fn a_guild_is_read_opened_and_handed_over() {
    let realm = Setup::default().split().start();
    let (mut a, mut b) = (realm.join("chat", "a").await, realm.join("chat", "b").await);
    let (guild, on) =
        (json!({"guildId": "g"}), |uid: &str| json!({"guildId": "g", "targetUid": uid, "accept": true}));
    a.ask("guild:info", json!({})).await.is("guild:error 404 guild_not_found");
    a.ask("guild:create", json!({"guildId": "g", "name": "Dawn", "maxMembers": 9})).await.is("guild:ok");
    a.ask("guild:notice", json!({"guildId": "g", "notice": "raid at 8"})).await.is("guild:ok");
    for uid in ["z", "x", "y"] {
        realm.call("guild.v1.GuildService/Apply", json!({"uid": uid, "guild_id": "g"})).await;
    }
    assert_eq!(paged(&mut a, "guild:applications", guild.clone(), "uids").await, json!(["z", "x", "y"]));
    a.ask("guild:approve", on("x")).await.is("guild:ok");
    let from_outside = b.ask("guild:info", guild.clone()).await.is("guild:ok");
    let seen = ["name", "leaderUid", "memberCount", "maxMembers", "open", "notice", "uids"]
        .map(|field| &from_outside[field]);
    assert_eq!(json!(seen), json!(["Dawn", "a", 2, 9, false, "", []]));

    b.ask("guild:join", guild.clone()).await.is("guild:error 403 permission_denied");
    a.ask("guild:access", json!({"guildId": "g", "open": true})).await.is("guild:ok");
    b.ask("guild:join", guild.clone()).await.is("guild:joined");
    b.ask("guild:applications", guild.clone()).await.is("guild:error 403 permission_denied");
    b.ask("guild:transfer", on("x")).await.is("guild:error 403 permission_denied");
    a.ask("guild:transfer", on("z")).await.is("guild:error 400 target_invalid");
    a.ask("guild:transfer", on("b")).await.is("guild:ok");
    b.expect("guild:notify", json!({"type": "transferred", "uid": "b", "fromUid": "a"})).await;
    a.ask("guild:access", json!({"guildId": "g", "open": false}))
        .await
        .is("guild:error 403 permission_denied");
    assert_eq!(b.ask("guild:info", json!({})).await.payload["notice"], "raid at 8");
    for (field, expected) in [
        ("uids", json!(["a", "x", "b"])),
        ("roles", json!(["officer", "member", "leader"])),
        ("online", json!([true, false, true])),
    ] {
        assert_eq!(paged(&mut b, "guild:info", json!({}), field).await, expected);
    }
}

#[tokio::test]
async fn guilds_are_found_by_any_part_of_their_name() {
    let realm = Setup::default().split().start();
    for (id, name) in [
        ("g1", "Red Dragons"),
        ("g2", "ＤＲＡＧＯＮ\tdragon"),
        ("g3", "天下第一龙"),
        ("g4", "Snapdragon"),
        ("Dragonless", ""),
        ("g5", "[*(+"),
    ] {
        realm.call("guild.v1.GuildService/Create", json!({"uid": id, "guild_id": id, "name": name})).await;
    }
    let mut seeker = realm.join("chat", "a").await;
    let mut search = async |query: &str| {
        let found = paged(&mut seeker, "guild:search", json!({"query": query}), "guilds").await;
        let mut ids: Vec<&str> =
            found.as_array().unwrap().iter().map(|guild| text(&guild["guildId"])).collect();
        ids.sort();
        ids.join(" ")
    };
    for (query, ids) in [
        ("DRAGON", "Dragonless g1 g2 g4"),
        (" red  dr", "g1"),
        ("第一", "g3"),
        ("*(", "g5"),
        ("n d", "g2"),
        ("dragonz", ""),
    ] {
        assert_eq!(search(query).await, ids, "{query}");
    }
    realm.call("guild.v1.GuildService/Disband", json!({"uid": "g1", "guild_id": "g1"})).await;
    realm.call("guild.v1.GuildService/Leave", json!({"uid": "g2", "guild_id": "g2"})).await;
    assert_eq!(search("dragon").await, "Dragonless g4");
    seeker.ask("guild:search", json!({"query": " "})).await.is("guild:error 400 query");
}
