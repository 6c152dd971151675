//! Sign-up, guests, names, resume tokens and bans.

use futures_util::future::join_all;
use nythros_tests::*;

/// The socket and the answer. `edge` picks a copy of the gateway.
pub async fn attempt(realm: &Realm, edge: usize, credentials: Value) -> (Client, Message) {
    let copies = &realm.edges["gateway"];
    let mut client = Client::connect(&copies[edge % copies.len()], false).await;
    let answer = client.ask("auth", credentials).await;
    (client, answer)
}

fn password(username: &str, password: &str) -> Value {
    json!({"username": username, "password": password})
}

fn sign_up(username: &str, password: &str) -> Value {
    json!({"username": username, "password": password, "signUp": true})
}

#[tokio::test]
async fn a_sign_up_gets_a_new_uid_and_takes_over_nothing() {
    let realm = Setup::default().split().start();
    realm.deposit("2002", 5).await;
    let uid = attempt(&realm, 0, sign_up("2002", "long enough")).await.1.is("auth_ok")["uid"].take();
    assert!(text(&uid).starts_with("u-"));
    for again in [sign_up("2002", "long enough"), password("2002", "long enough")] {
        assert_eq!(attempt(&realm, 1, again).await.1.is("auth_ok")["uid"], uid);
    }
    for (credentials, failure) in [
        (sign_up("1001", "long enough"), "409 login_name_taken"),
        (sign_up("2002", "another one"), "409 login_name_taken"),
        (sign_up("new", "7 chars"), "400 a new password needs at least 8"),
        (sign_up("new\n", "long enough"), "400 username"),
        (sign_up("", "long enough"), "400 username"),
        (json!({"deviceSecret": "x".repeat(31)}), "400 deviceSecret"),
        (json!({"deviceSecret": "x".repeat(32), "password": "p"}), "400 give only one"),
        (json!({"jwt": "a.b.c"}), "400 login_method_off"),
        (json!({"provider": "store", "credential": "c"}), "400 login_method_off"),
    ] {
        attempt(&realm, 0, credentials).await.1.is(&format!("auth_failed {failure}"));
    }
    let reserved = json!({"uid": "u-0123456789abcdef0123", "password": "p"});
    assert_eq!(realm.outcome("auth.v1.AccountService/CreateAccount", reserved).await, "invalid_argument");

    let racing = (0..4).map(|racer| {
        let request =
            json!({"login_name": "prize", "password": format!("password {racer}"), "sign_up": true});
        realm.outcome("auth.v1.AccountService/Authenticate", request)
    });
    let mut outcomes = join_all(racing).await;
    outcomes.sort();
    assert_eq!(outcomes, ["login_name_taken", "login_name_taken", "login_name_taken", "ok"]);
}

#[tokio::test]
async fn sign_up_is_limited_by_address_and_can_be_switched_off() {
    let mut realm = Setup::default().split().with("SIGN_UP_RATE", "2").start();
    let guest = |device: &str| json!({"deviceSecret": device.repeat(32)});
    for (edge, (credentials, answer)) in [
        (guest("a"), "auth_ok"),
        (sign_up("b", "long enough"), "auth_ok"),
        (guest("c"), "auth_failed 429 rate_limited"),
        (sign_up("d", "long enough"), "auth_failed 429 rate_limited"),
        (guest("a"), "auth_ok"),
    ]
    .into_iter()
    .enumerate()
    {
        attempt(&realm, edge, credentials).await.1.is(answer);
    }
    realm.end(nix::sys::signal::SIGTERM);
    realm.setup = Setup::default().with("SIGN_UP", "off");
    realm.restart();
    for newcomer in [guest("c"), sign_up("d", "long enough")] {
        attempt(&realm, 0, newcomer).await.1.is("auth_failed 403 sign_up_closed");
    }
    attempt(&realm, 0, guest("a")).await.1.is("auth_ok");
}

#[tokio::test]
async fn a_guest_gains_a_password_changes_it_and_has_it_reset() {
    let realm = Setup::default().split().start();
    let device = fresh_key().repeat(2);
    let first_logins =
        (0..8).map(|_| realm.call("auth.v1.AccountService/Authenticate", json!({"device_secret": device})));
    let uids = join_all(first_logins).await;
    assert!(uids.iter().all(|uid| *uid == uids[0]));

    let (mut guest, welcome) = attempt(&realm, 0, json!({"deviceSecret": device})).await;
    let (uid, resume_token) = (&uids[0]["uid"], &welcome.payload["resumeToken"]);
    let change = |old: &str| json!({"oldPassword": old, "newPassword": "second one"});
    guest.ask("account:password", change("x")).await.is("account:error 409 no_password");
    guest.ask("account:link", password("1001", "first one")).await.is("account:error 409 login_name_taken");
    guest.ask("account:link", password("ann", "first one")).await.is("account:ok");
    guest.ask("account:link", password("bo", "first one")).await.is("account:error 409 has_password");
    guest.ask("account:password", change("wrong")).await.is("account:error 401");
    let mut intruder =
        realm.dial("chat", "a").await.authenticated(json!({"resumeToken": resume_token})).await;
    intruder
        .ask("account:link", password("mine", "first one"))
        .await
        .is("account:error 403 credential_needed");
    let changed = guest.ask("account:password", change("first one")).await.is("account:ok");
    assert_eq!(intruder.closed().await.0, 4001);
    realm
        .dial("team", "a")
        .await
        .ask("auth", json!({"token": intruder.welcome["token"]}))
        .await
        .is("auth_failed 403");
    let entered = guest.ask("map:enter", json!({"mapId": "map-1"})).await.is("map:entered");
    realm.dial("map", "a").await.authenticated(json!({"token": entered["token"]})).await;
    attempt(&realm, 1, json!({"resumeToken": resume_token})).await.1.is("auth_failed 401");
    attempt(&realm, 1, password("ann", "first one")).await.1.is("auth_failed 401");
    for credentials in [json!({"resumeToken": changed["resumeToken"]}), json!({"deviceSecret": device})] {
        assert_eq!(attempt(&realm, 1, credentials).await.1.is("auth_ok")["uid"], *uid);
    }
    let account = realm.call("auth.v1.AccountService/GetAccount", json!({"uid": uid})).await;
    assert_eq!(account["providers"], json!(["device", "password"]));

    let (mut thief, welcome) = attempt(&realm, 0, password("ann", "second one")).await;
    realm
        .call("moderation.v1.ModerationService/ResetPassword", json!({"uid": uid, "password": "third"}))
        .await;
    assert_eq!(thief.closed().await, (4003, "kicked"));
    for stolen in
        [password("ann", "second one"), json!({"resumeToken": welcome.is("auth_ok")["resumeToken"]})]
    {
        attempt(&realm, 1, stolen).await.1.is("auth_failed 401");
    }
    assert_eq!(attempt(&realm, 1, password("ann", "third")).await.1.is("auth_ok")["uid"], *uid);
    assert_ne!(attempt(&realm, 1, json!({"deviceSecret": device})).await.1.is("auth_ok")["uid"], *uid);
}

#[tokio::test]
async fn no_login_with_the_old_password_outlasts_a_reset() {
    let realm = Realm::start();
    let checked = realm
        .call("auth.v1.AccountService/Authenticate", json!({"login_name": "1001", "password": "secret"}))
        .await;
    let keep_logging_in = async || {
        let mut last = Value::Null;
        while let Ok(login) =
            realm.try_call("session.v1.SessionService/Login", password("1001", "secret")).await
        {
            last = login;
        }
        last
    };
    let reset = async {
        tokio::time::sleep(std::time::Duration::from_millis(200)).await;
        realm
            .call("moderation.v1.ModerationService/ResetPassword", json!({"uid": "1001", "password": "new"}))
            .await
    };
    let (logins, _) =
        tokio::join!(join_all([keep_logging_in(), keep_logging_in(), keep_logging_in()]), reset);
    for login in logins.iter().filter(|login| !login.is_null()) {
        attempt(&realm, 0, json!({"resumeToken": login["resume_token"]})).await.1.is("auth_failed 401");
    }
    let late = json!({"uid": "1001", "is_login": true, "stamp": checked["stamp"]});
    assert_eq!(realm.outcome("auth.v1.TokenService/StartSession", late).await, "wrong_credentials");
}

#[tokio::test]
async fn a_resume_closes_no_other_socket_and_a_logout_ends_them_all() {
    let realm = Setup::default().split().start();
    let dropped = realm.log_in("1001").await.welcome;
    let mut on_map = realm.dial("map", "1001").await.authenticated(json!({"token": dropped["token"]})).await;
    let resume = json!({"resumeToken": dropped["resumeToken"], "mapId": "map-1"});
    let (mut gateway, welcome) = attempt(&realm, 1, resume.clone()).await;
    let welcome = welcome.is("auth_ok");
    assert_eq!((&welcome["uid"], &welcome["map"]), (&dropped["uid"], &dropped["map"]));
    let mut chat = realm.dial("chat", "1001").await.authenticated(json!({"token": welcome["token"]})).await;
    on_map.ask("quest:list", json!({})).await.is("quest:rows");
    let forged = text(&dropped["resumeToken"]).replace("1001.", "1002.");
    for bad in [forged.as_str(), "1001.", "", "{x}.y"] {
        attempt(&realm, 0, json!({"resumeToken": bad})).await.1.is("auth_failed 401");
    }

    gateway.ask("account:logout", json!({})).await.is("account:ok");
    assert_eq!(
        [gateway.closed().await, chat.closed().await, on_map.closed().await],
        [(4005, "logged_out"); 3]
    );
    attempt(&realm, 0, resume).await.1.is("auth_failed 401");
    realm
        .dial("team", "1001")
        .await
        .ask("auth", json!({"token": welcome["token"]}))
        .await
        .is("auth_failed 403 invalid");

    let older = realm.log_in("1001").await.welcome;
    realm.log_in("1001").await;
    attempt(&realm, 0, json!({"resumeToken": older["resumeToken"]})).await.1.is("auth_failed 401");
}

#[tokio::test]
async fn a_ban_closes_every_socket_voids_every_token_and_expires() {
    let realm = Setup::default().split().start();
    let mut gateway = realm.log_in("1001").await;
    let (mut chat, mut on_map) = (realm.join("chat", "1001").await, realm.join("map", "1001").await);
    let welcome = gateway.welcome.clone();
    let ban = realm
        .call("moderation.v1.ModerationService/Ban", json!({"uid": "1001", "note": "作弊", "seconds": 3600}))
        .await;
    assert_eq!([gateway.closed().await, chat.closed().await, on_map.closed().await], [(4004, "banned"); 3]);
    let refusal = attempt(&realm, 1, password("1001", "secret")).await.1.is("auth_failed 403 banned");
    assert_eq!((&refusal["note"], &refusal["until"]), (&json!("作弊"), &ban["ban"]["until_ms"]));
    attempt(&realm, 1, password("1001", "a guess")).await.1.is("auth_failed 401");
    attempt(&realm, 1, json!({"resumeToken": welcome["resumeToken"]})).await.1.is("auth_failed 401");
    realm
        .dial("team", "1001")
        .await
        .ask("auth", json!({"token": welcome["token"]}))
        .await
        .is("auth_failed 403 invalid");
    assert_eq!(
        realm.outcome("auth.v1.TokenService/Issue", json!({"uid": "1001", "scopes": ["chat"]})).await,
        "banned"
    );
    assert_eq!(
        realm.call("moderation.v1.ModerationService/GetSanctions", json!({"uid": "1001"})).await["ban"],
        ban["ban"]
    );

    realm.call("moderation.v1.ModerationService/Unban", json!({"uid": "1001"})).await;
    realm.log_in("1001").await;
    realm.call("moderation.v1.ModerationService/Ban", json!({"uid": "1001", "seconds": 1})).await;
    eventually("it expires", async || {
        attempt(&realm, 0, password("1001", "secret")).await.1.kind == "auth_ok"
    })
    .await;
}

#[tokio::test]
async fn display_names_are_unique_in_any_script_and_show_everywhere() {
    let realm = Setup::default().split().start();
    let (mut a, mut b) = (realm.log_in("1001").await, realm.log_in("1002").await);
    let rename =
        async |client: &mut Client, name: &str| client.ask("account:rename", json!({"name": name})).await;
    assert_eq!(rename(&mut a, " Rene\u{301} Pace ").await.is("account:ok")["name"], "René Pace");
    for alike in ["RENÉ PACE", "Ｒené　Ｐａｃｅ", "RenéPace", "René Р\u{430}се", "René Pa\u{200d}ce"]
    {
        rename(&mut b, alike).await.is("account:error 409 name_taken");
    }
    for bad in ["", "   ", "***", "a\nb", "a\u{202e}b", "\u{3164}"] {
        rename(&mut b, bad).await.is("account:error 400 name must");
    }
    rename(&mut b, "Ｎoobmaster").await.is("account:error 400 text_refused");
    for (name, alike) in [("Bill", "BiII"), ("TOM", "ТОМ"), ("KATE", "ΚΑΤΕ")] {
        rename(&mut a, name).await.is("account:ok");
        rename(&mut b, alike).await.is("account:error 409 name_taken");
    }
    rename(&mut a, "rené pace").await.is("account:ok");
    rename(&mut a, "李\"白\\").await.is("account:ok");
    rename(&mut b, "René Pace").await.is("account:ok");

    let names = json!(["李\"白\\", "René Pace", ""]);
    assert_eq!(
        b.ask("account:names", json!({"uids": ["1001", "1002", "1003"]})).await.payload["names"],
        names
    );
    assert_eq!(a.ask("account:find", json!({"name": "rené pace"})).await.payload["uid"], "1002");
    a.ask("account:find", json!({"name": "1002"})).await.is("account:error 404 player_not_found");
    a.tell("chat:send", json!({"scope": "world", "content": "hi"})).await;
    assert_eq!(b.expect("chat:message", json!({})).await["fromName"], names[0]);
    let scores =
        json!([{"uid": "1001", "score": 3}, {"uid": "1002", "score": 2}, {"uid": "1003", "score": 1}]);
    realm
        .call("leaderboard.v1.LeaderboardService/ReportMany", json!({"board_id": "b", "scores": scores}))
        .await;
    assert_eq!(b.ask("leaderboard:top", json!({"boardId": "b", "n": 3})).await.payload["names"], names);
    assert_eq!(realm.log_in("1001").await.welcome["name"], names[0]);
}
