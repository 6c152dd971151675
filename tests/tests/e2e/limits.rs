//! The limits of docs/limits.md on fields and collections, each just below and just above.

use nythros_tests::*;

/// The request with a fresh op key, if the call takes one and it has none.
async fn outcome(realm: &Realm, name: &str, mut request: Value) -> String {
    if nythros_serving::json::method(name).unwrap().input().get_field_by_name("op_key").is_some()
        && request.get("op_key").is_none()
    {
        request["op_key"] = fresh_key().into();
    }
    realm.outcome(name, request).await
}

#[tokio::test]
async fn texts_lists_and_pages() {
    let realm = Realm::start();
    let (bytes, letters) = (|n| "x".repeat(n), |n| "語".repeat(n));
    let bones = |n| vec![json!({"item_id": "bone", "count": 1}); n];
    let kills = |n| vec![json!({"kind": "PROGRESS_KIND_KILL", "target": "wolf"}); n];
    let scores = |n| (0..n).map(|index| json!({"uid": format!("u{index}"), "score": 1})).collect::<Vec<_>>();
    realm.call("leaderboard.v1.LeaderboardService/Report", json!({"board_id": "b", "uid": "extra"})).await;
    // The call, the limit, and the request of a given size.
    type Case<'a> = (&'a str, usize, &'a dyn Fn(usize) -> Value);
    let cases: &[Case] = &[
        ("ledger.v1.LedgerService/Deposit", 128, &|n| json!({"op_key": bytes(n), "uid": "a", "amount": 1})),
        ("ledger.v1.LedgerService/Deposit", 64, &|n| json!({"uid": bytes(n), "amount": 1})),
        ("ledger.v1.LedgerService/Deposit", (1 << 53) - 1, &|n| json!({"uid": "rich", "amount": n})),
        ("ledger.v1.LedgerService/ListJournal", 1_000, &|n| json!({"limit": n})),
        ("ledger.v1.InventoryService/Grant", 100, &|n| json!({"uid": "a", "items": bones(n)})),
        ("ledger.v1.InventoryService/Grant", 100, &|n| json!({"uid": "a", "progress": kills(n)})),
        ("quest.v1.QuestService/Report", 100, &|n| json!({"uid": "a", "progress": kills(n)})),
        (
            "auth.v1.AccountService/CreateAccount",
            128,
            &|n| json!({"uid": "n", "login_name": bytes(n), "password": "p"}),
        ),
        ("auth.v1.AccountService/CreateAccount", 1_024, &|n| json!({"uid": "p", "password": bytes(n)})),
        (
            "chat.v1.ChatService/Send",
            4_000,
            &|n| json!({"uid": "a", "scope": "world", "content": letters(n)}),
        ),
        ("chat.v1.ChatService/Broadcast", 4_000, &|n| json!({"content": letters(n)})),
        (
            "delivery.v1.PushService/Push",
            64 << 10,
            &|n| json!({"uid": "a", "type": "t", "payload_json": "{}".to_owned() + &" ".repeat(n - 2)}),
        ),
        ("guild.v1.GuildService/Create", 64, &|n| json!({"uid": "a", "guild_id": "g", "name": letters(n)})),
        ("guild.v1.GuildService/Create", 64, &|n| json!({"uid": "b", "guild_id": bytes(n)})),
        ("guild.v1.GuildService/Create", 5_000, &|n| json!({"uid": "c", "guild_id": "h", "max_members": n})),
        (
            "guild.v1.GuildService/SetNotice",
            2_000,
            &|n| json!({"uid": "a", "guild_id": "g", "notice": letters(n)}),
        ),
        ("guild.v1.GuildService/Search", 64, &|n| json!({"query": letters(n)})),
        ("guild.v1.GuildService/Search", 100, &|n| json!({"query": "q", "limit": n})),
        ("guild.v1.GuildService/Describe", 1_000, &|n| json!({"uid": "a", "limit": n})),
        (
            "guild.v1.GuildService/ListApplications",
            1_000,
            &|n| json!({"uid": "a", "guild_id": "g", "limit": n}),
        ),
        ("friend.v1.FriendService/List", 5_000, &|n| json!({"uid": "a", "limit": n})),
        ("friend.v1.FriendService/ListRequests", 1_000, &|n| json!({"uid": "a", "limit": n})),
        ("friend.v1.FriendService/ListBlocked", 1_000, &|n| json!({"uid": "a", "limit": n})),
        ("chat.v1.ChatService/ListUnread", 1_000, &|n| json!({"uid": "a", "limit": n})),
        ("chat.v1.ChatService/GetHistory", 200, &|n| json!({"uid": "a", "limit": n})),
        ("profile.v1.ProfileService/SetName", 32, &|n| json!({"uid": "a", "name": letters(n)})),
        ("profile.v1.ProfileService/GetNames", 10_000, &|n| json!({"uids": vec!["a"; n]})),
        ("moderation.v1.ModerationService/Ban", 500, &|n| json!({"uid": "z", "note": letters(n)})),
        ("moderation.v1.ModerationService/Mute", 500, &|n| json!({"uid": "z", "note": letters(n)})),
        ("auth.v1.AccountService/Authenticate", 256, &|n| json!({"device_secret": bytes(n)})),
        ("presence.v1.PresenceService/GetPresence", 1_000, &|n| json!({"uids": vec!["a"; n]})),
        ("mail.v1.MailService/Send", 200, &|n| json!({"to_uid": "a", "title": letters(n)})),
        ("mail.v1.MailService/Send", 10_000, &|n| json!({"to_uid": "a", "body": letters(n)})),
        ("mail.v1.MailService/Send", 100, &|n| json!({"to_uid": "a", "attachments": bones(n)})),
        ("ledger.v1.LedgerService/ListHistory", 200, &|n| json!({"uid": "a", "limit": n})),
        ("ledger.v1.LedgerService/Deposit", 200, &|n| json!({"uid": "a", "amount": 1, "reason": letters(n)})),
        (
            "ledger.v1.LedgerService/Exchange",
            100,
            &|n| json!({"parties": Value::from_iter((0..n).map(|uid| json!({"uid": uid.to_string(), "give": bones(10)})))}),
        ),
        ("auction.v1.AuctionService/Browse", 1_000, &|n| json!({"limit": n})),
        ("auction.v1.AuctionService/ListSales", 1_000, &|n| json!({"item_id": "bone", "limit": n})),
        ("leaderboard.v1.LeaderboardService/Around", 500, &|n| json!({"board_id": "b", "uid": "a", "n": n})),
        ("mail.v1.MailService/List", 1_000, &|n| json!({"uid": "a", "limit": n})),
        (
            "leaderboard.v1.LeaderboardService/ReportMany",
            10_000,
            &|n| json!({"board_id": "b", "scores": scores(n)}),
        ),
        ("leaderboard.v1.LeaderboardService/Top", 10_000, &|n| json!({"board_id": "b", "n": n})),
    ];
    for (name, limit, request) in cases {
        assert_eq!(
            outcome(&realm, name, request(limit + 1)).await,
            "invalid_argument",
            "{name} above {limit}"
        );
        assert_eq!(outcome(&realm, name, request(*limit)).await, "ok", "{name} at {limit}");
    }
    // The field's tag and length take five bytes.
    for (size, cause) in
        [(4 << 20, "at most 4000 characters"), ((4 << 20) + 1, "the limit is: 4194304 bytes")]
    {
        let refusal = realm
            .try_call("chat.v1.ChatService/Broadcast", json!({"content": bytes(size - 5)}))
            .await
            .unwrap_err();
        assert!(refusal.message.contains(cause), "{refusal}");
    }
}

#[tokio::test]
async fn collections() {
    let realm = Realm::start();
    // Filled to one below the limit in Redis, since thousands of calls would take long.
    let fill = |command: &str, key: &str, prefix: &str, limit: usize| {
        let members: Vec<String> = (1..limit).map(|index| format!("{prefix}filler{index}")).collect();
        let pairs =
            members.iter().flat_map(|member| if command == "ZADD" { ["0", member] } else { [member, "0"] });
        realm.redis::<usize>(&[command, key].into_iter().chain(pairs).collect::<Vec<_>>());
    };
    let fill_social =
        |name: &str, limit| fill("ZADD", &format!("nythros:{{nythros.social}}:{name}"), "", limit);
    let last_fits = async |name: &str, request: &dyn Fn(&str) -> Value, refusal: &str| {
        let outcomes = [outcome(&realm, name, request("x")).await, outcome(&realm, name, request("y")).await];
        assert_eq!(outcomes, ["ok", refusal], "{name}");
    };

    for uid in ["a", "b", "c", "x", "y", "away"] {
        realm.call("profile.v1.ProfileService/SetName", json!({"uid": uid, "name": uid})).await;
    }
    fill_social("blocks:d", 1_000);
    last_fits(
        "friend.v1.FriendService/Block",
        &|other| json!({"uid": "d", "target_uid": other}),
        "too_many_blocks",
    )
    .await;
    fill("HSET", "nythros:{nythros.social}:unread:away", "", 1_000);
    let kept = |uid: &str| json!({"uid": uid, "scope": "private", "target_uid": "away", "keep": true});
    last_fits("chat.v1.ChatService/Send", &kept, "too_many_unread").await;

    fill_social("friend-requests-out:a", 2_000);
    last_fits(
        "friend.v1.FriendService/Apply",
        &|other| json!({"uid": "a", "target_uid": other}),
        "too_many_requests",
    )
    .await;
    fill_social("friend-requests-in:b", 2_000);
    last_fits(
        "friend.v1.FriendService/Apply",
        &|other| json!({"uid": other, "target_uid": "b"}),
        "too_many_requests",
    )
    .await;
    fill_social("friends:c", 5_000);
    last_fits("friend.v1.FriendService/Apply", &|other| json!({"uid": other, "target_uid": "c"}), "ok").await;
    last_fits(
        "friend.v1.FriendService/Accept",
        &|other| json!({"uid": "c", "target_uid": other}),
        "too_many_friends",
    )
    .await;

    assert_eq!(
        realm.call("friend.v1.FriendService/List", json!({"uid": "c"})).await["names"]
            .as_array()
            .unwrap()
            .len(),
        5_000
    );

    for guild in ["popular", "large"] {
        realm
            .call(
                "guild.v1.GuildService/Create",
                json!({"uid": guild, "guild_id": guild, "max_members": 5_000}),
            )
            .await;
    }
    fill_social("guild-applications:popular", 10_000);
    last_fits(
        "guild.v1.GuildService/Apply",
        &|uid| json!({"uid": uid, "guild_id": "popular"}),
        "too_many_applications",
    )
    .await;
    fill_social("guild-members:large", 5_000 - 1);
    last_fits("guild.v1.GuildService/Apply", &|uid| json!({"uid": uid, "guild_id": "large"}), "ok").await;
    let approval =
        |uid: &str| json!({"uid": "large", "guild_id": "large", "target_uid": uid, "accept": true});
    last_fits("guild.v1.GuildService/Approve", &approval, "guild_full").await;

    let mut online = Vec::new();
    for uid in (1..100).map(|index| format!("invited{index}")).chain(["x".into(), "y".into()]) {
        online.push(realm.join("team", &uid).await);
        if uid.len() > 1 {
            realm.call("team.v1.TeamService/Invite", json!({"uid": "a", "target_uid": uid})).await;
        }
    }
    last_fits(
        "team.v1.TeamService/Invite",
        &|uid| json!({"uid": "a", "target_uid": uid}),
        "too_many_invites",
    )
    .await;

    realm.grant("a", "sword", 2).await;
    fill("ZADD", "nythros:{nythros.ledger}:listing-index", "e s:a ", 1_000);
    let lot = |_: &str| json!({"uid": "a", "item_id": "sword", "count": 1, "price": 1});
    last_fits("auction.v1.AuctionService/Sell", &lot, "too_many_listings").await;

    outcome(&realm, "mail.v1.MailService/Send", json!({"to_uid": "a"})).await;
    let mailbox = realm.redis::<Vec<String>>(&["KEYS", "*:mails:a"]).remove(0);
    fill("HSET", &mailbox, "", 10_000 - 1);
    last_fits("mail.v1.MailService/SendAsPlayer", &|uid| json!({"uid": uid, "to_uid": "a"}), "mailbox_full")
        .await;
    fill("HSET", &mailbox, "", 20_000 - 2);
    last_fits("mail.v1.MailService/Send", &|_| json!({"to_uid": "a"}), "mailbox_full").await;
    let gift = json!({"to_uid": "a", "attachments": [{"item_id": "sword", "count": 1}]});
    last_fits("mail.v1.MailService/Send", &|_| gift.clone(), "ok").await;
}
