use nythros_tests::*;

const SET_STATUS: &str = "channel.v1.ChannelService/SetStatus";
const HEARTBEAT: &str = "channel.v1.ChannelService/Heartbeat";

/// Sends `auth`, and expects this failure and then a close.
async fn refused(realm: &Realm, role: &str, payload: Value, expected: &str) {
    let mut client = realm.dial(role, "a").await;
    client.ask("auth", payload).await.is(expected);
    assert_eq!(client.closed().await, (1008, "auth_failed"));
}

#[tokio::test]
async fn password_login_checks_in_order() {
    let realm = Setup::default().with("MIN_CLIENT_VERSION", "2").start();
    let as_1001 = |password: &str, map: Value| json!({"username": "1001", "password": password, "mapId": map, "version": 2});
    let mut older = realm.dial("gateway", "a").await.authenticated(as_1001("secret", json!(null))).await;
    assert_eq!((&older.welcome["map"], &older.welcome["version"]), (&Value::Null, &json!(2)));
    realm
        .call(
            SET_STATUS,
            json!({"map_id": "map-2", "channel_id": "ch-1", "status": "CHANNEL_STATUS_DRAINING"}),
        )
        .await;

    for (payload, expected) in [
        (json!({"username": "1001", "password": "wrong"}), "400 client_version_too_old"),
        (json!({"version": 1}), "400 client_version_too_old"),
        (json!({"version": "2"}), "400 client_version_too_old"),
        (json!({"username": 1001, "password": "secret", "version": 2}), "401"),
        (json!({"username": "1001\n", "password": "secret", "version": 2}), "401"),
        (json!({"username": "nobody", "password": "", "version": 2}), "401"),
        (as_1001("wrong", json!(7)), "401"),
        (as_1001("secret", json!(7)), "400"),
        (as_1001("secret", json!("moon")), "400 unknown mapId: moon"),
        (as_1001("secret", json!("map-2")), "503 no available channel"),
    ] {
        refused(&realm, "gateway", payload, &format!("auth_failed {expected}")).await;
    }
    refused(
        &realm,
        "map",
        json!({"token": realm.token("p", "map-1").await}),
        "auth_failed 403 client_version_too_old",
    )
    .await;

    // None of those failures touched the older login.
    older.ask("map:enter", json!({"mapId": 7})).await.is("map:error 400");
    older.ask("map:enter", json!({"mapId": "moon"})).await.is("map:error 400 unknown mapId: moon");
    older.ask("map:enter", json!({"mapId": "map-2"})).await.is("map:error 503 no available channel");
    older
        .ask("chat:send", json!({"scope": "channel", "content": ""}))
        .await
        .is("chat:error 404 channel unknown");
    older.ask("map:enter", json!({"mapId": "map-1"})).await.is("map:entered");
    older.ask("map:join", json!({"mapId": "map-1", "channelId": "ch-1\n"})).await.is("map:error 400");
    older.ask("map:join", json!({"mapId": "map-1", "channelId": "ch-2"})).await.is("map:error 403");
    older
        .ask("map:join", json!({"mapId": "map-1", "channelId": "ch-1", "x": 1.5, "y": "far"}))
        .await
        .is("map:joined");
    assert_eq!(
        realm.presence("1001").await["location"],
        json!({"map_id": "map-1", "channel_id": "ch-1", "x": 1.5})
    );
}

#[tokio::test]
async fn a_lock_is_shared_by_all_copies_and_holds_for_one_address() {
    let realm = Setup::default()
        .split()
        .with("AUTH_LOCKOUT_SECONDS", "4")
        .with("TRUSTED_PROXIES", "127.0.0.1")
        .start();
    let attempt = async |copy: usize, hops: &str, password: &str| {
        let mut client =
            Client::try_connect(&realm.edges["gateway"][copy % 2], false, Some(hops)).await.unwrap();
        client.ask("auth", json!({"username": "1001", "password": password})).await.summary()
    };
    for copy in 0..5 {
        // Only the last hop was added by the trusted proxy.
        assert!(attempt(copy, &format!("198.51.100.{copy}, 192.0.2.1"), "guess").await.contains("401 wrong"));
    }
    assert!(attempt(0, "192.0.2.1", "secret").await.contains("401 too many"));
    assert_eq!(attempt(1, "192.0.2.2", "secret").await, "auth_ok");
    eventually("the lock ends", async || attempt(0, "192.0.2.1", "guess").await.contains("401 wrong")).await;
    assert!(attempt(0, "192.0.2.1", "secret").await.contains("401 too many"), "one more failure locks again");
}

#[tokio::test]
async fn tokens_have_five_outcomes() {
    let realm = Setup::default().with("TOKEN_SECONDS", "3").start();
    let issue = async |scopes: Value| {
        realm
            .call("auth.v1.TokenService/Issue", json!({"uid": "p", "map_id": "map-1", "scopes": scopes}))
            .await
    };
    let overlarge = json!({"uid": "p", "scopes": ["chat"], "session": u64::MAX});
    assert_eq!(realm.outcome("auth.v1.TokenService/Issue", overlarge).await, "invalid_argument");
    let lapsing = issue(json!(["map", "chat"])).await;
    let chat_only = issue(json!(["chat"])).await;
    for role in ["team", "map"] {
        refused(&realm, role, chat_only.clone(), "auth_failed 403 unauthorized").await;
        refused(&realm, role, json!({"token": "abc"}), "auth_failed 403 invalid").await;
    }
    refused(
        &realm,
        "chat",
        json!({"token": text(&chat_only["token"]).to_uppercase()}),
        "auth_failed 403 invalid",
    )
    .await;
    refused(&realm, "gateway", chat_only.clone(), "auth_failed 401").await;
    refused(&realm, "map", json!({"token": 7}), "error 400").await;

    let spends = (0..50).map(|_| {
        realm.call("auth.v1.TokenService/Spend", json!({"token": chat_only["token"], "scope": "chat"}))
    });
    let spends = futures_util::future::join_all(spends).await;
    assert_eq!(spends.iter().filter(|spent| spent["status"] == "TOKEN_STATUS_VALID").count(), 1);
    assert_eq!(spends.iter().filter(|spent| spent["status"] == "TOKEN_STATUS_REPLAYED").count(), 49);

    eventually("expiry", async || {
        realm.call("auth.v1.TokenService/Peek", lapsing.clone()).await["status"] == "TOKEN_STATUS_EXPIRED"
    })
    .await;
    refused(&realm, "map", lapsing.clone(), "auth_failed 403 expired").await;
    refused(&realm, "chat", lapsing.clone(), "auth_failed 403 expired").await;
    refused(&realm, "chat", lapsing, "auth_failed 403 invalid").await;
}

#[tokio::test]
async fn a_token_turned_away_for_its_channel_stays_unspent() {
    let realm = Setup::default().edit("name = \"Forest\"", "capacity = 1").edit("[\"pool-1\"]", "[]").start();
    let enter = async |uid: &str| json!({"token": realm.token(uid, "map-2").await});
    let set = async |status: &str| {
        realm.call(SET_STATUS, json!({"map_id": "map-2", "channel_id": "ch-1", "status": status})).await
    };
    let token = enter("first").await;
    set("CHANNEL_STATUS_DRAINING").await;
    refused(&realm, "map", token.clone(), "auth_failed 403 draining").await;
    set("CHANNEL_STATUS_SERVING").await;
    let _first = realm.dial("map", "first").await.authenticated(token).await;
    refused(&realm, "map", enter("second").await, "auth_failed 403 map_full").await;
    let listed =
        async || realm.call("channel.v1.ChannelService/ListChannels", json!({"map_id": "map-2"})).await;
    eventually("the registry knows that it is full", async || listed().await["channels"][0]["players"] == 1)
        .await;
    let waiting = enter("second").await;
    refused(&realm, "map", waiting.clone(), "auth_failed 403 map_full").await;
    assert_eq!(
        realm.call("auth.v1.TokenService/Peek", json!({"token": waiting["token"], "scope": "map"})).await["status"],
        "TOKEN_STATUS_VALID"
    );
    let _replacement = realm.dial("map", "first").await.authenticated(enter("first").await).await;

    // A studio's own server runs the dungeon.
    let channels = json!([{"map_id": "dungeon-A", "channel_id": "own", "ws_address": "ws://own.example:1"}]);
    let beat = async |owner: &str, release: bool| {
        realm.call(HEARTBEAT, json!({"owner": owner, "channels": channels, "release": release})).await["owned"]
            [0]
            == true
    };
    assert!(
        beat("one", false).await
            && !beat("two", false).await
            && !beat("two", true).await
            && beat("one", false).await
    );
    let login = realm
        .call(
            "session.v1.SessionService/Login",
            json!({"username": "1001", "password": "secret", "map_id": "dungeon-A"}),
        )
        .await;
    assert_eq!(login["map"]["ws_address"], "ws://own.example:1");
    refused(&realm, "map", json!({"token": login["token"]}), "auth_failed 403 map_mismatch").await;
    assert_eq!(
        realm.call("auth.v1.TokenService/Spend", json!({"token": login["token"], "scope": "map"})).await["claims"]
            ["channel_id"],
        "own"
    );
    assert!(!beat("one", true).await && beat("two", false).await);
}

#[tokio::test]
async fn a_second_login_closes_every_older_socket_and_voids_their_tokens() {
    let realm = Setup::default().split().start();
    let mut older = vec![realm.log_in("1001").await];
    for role in ["chat", "team", "map"] {
        older.push(realm.join(role, "1001").await);
    }
    let unspent = realm.token("1001", "map-1").await;
    let mut newer = realm
        .dial("gateway", "1002")
        .await
        .authenticated(json!({"username": "1001", "password": "secret"}))
        .await;
    for client in &mut older {
        assert_eq!(client.closed().await, (4001, "logged_in_elsewhere"));
    }
    refused(&realm, "chat", json!({"token": unspent}), "auth_failed 403 invalid").await;

    let mut first_chat = realm.join("chat", "1001").await;
    let mut second_chat =
        realm.dial("chat", "1002").await.authenticated(json!({"token": newer.welcome["token"]})).await;
    assert_eq!(first_chat.closed().await, (4002, "replaced"));
    assert_eq!(realm.presence("1001").await["sockets"], json!(["chat", "gateway"]));
    realm.call("presence.v1.PresenceService/Kick", json!({"uid": "1001"})).await;
    assert_eq!([newer.closed().await, second_chat.closed().await], [(4003, "kicked"); 2]);
}

#[tokio::test]
async fn accounts_follow_their_setting_and_cannot_be_taken_over() {
    let mut realm = Setup::default().with("ACCOUNTS", "ann=one").start();
    let check = async |realm: &Realm, name: &str, password: &str| {
        realm
            .outcome("auth.v1.AccountService/Authenticate", json!({"login_name": name, "password": password}))
            .await
    };
    let create = async |uid: &str, password: &str| {
        realm
            .outcome(
                "auth.v1.AccountService/CreateAccount",
                json!({"uid": uid, "login_name": "{bo} 波", "password": password}),
            )
            .await
    };
    assert_eq!(
        [
            create("7", "pw").await,
            create("7", "pw").await,
            create("7", "other").await,
            create("8", "pw").await
        ],
        ["ok", "ok", "login_name_taken", "login_name_taken"]
    );
    assert_eq!(
        [check(&realm, "ann", "one").await, check(&realm, "1001", "secret").await],
        ["ok", "wrong_credentials"]
    );

    assert!(realm.end(nix::sys::signal::SIGTERM));
    realm.setup = Setup::default().with("ACCOUNTS", "ann=two");
    realm.restart();
    assert_eq!(
        [
            check(&realm, "ann", "one").await,
            check(&realm, "ann", "two").await,
            check(&realm, "{bo} 波", "pw").await
        ],
        ["wrong_credentials", "ok", "ok"]
    );
}

#[tokio::test]
async fn a_login_through_a_game_server_lists_the_player() {
    let realm = Realm::start();
    realm.call("session.v1.SessionService/Login", json!({"username": "1001", "password": "secret"})).await;
    let found = realm.call("profile.v1.ProfileService/FindPlayers", json!({"uids": ["1001", "1002"]})).await;
    assert_eq!(found["found"], json!([true, false]));
    assert_eq!(realm.call("profile.v1.ProfileService/ListPlayers", json!({})).await["uids"], json!(["1001"]));
}
