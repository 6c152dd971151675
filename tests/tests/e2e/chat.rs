//! History, kept messages, blocks, mutes and the word list. Neighbouring uids are on different edges.

use std::collections::BTreeMap;

use nythros_tests::*;

/// Gives the acknowledgement.
async fn say(client: &mut Client, scope: &str, content: &str) -> Message {
    client.ask("chat:send", json!({"scope": scope, "content": content, "targetUid": "b", "ack": true})).await
}

async fn history(client: &mut Client, request: Value) -> Value {
    client.ask("chat:history", request).await.is("chat:ok")
}

fn contents(messages: &Value) -> Vec<&str> {
    messages.as_array().unwrap().iter().map(|message| text(&message["content"])).collect()
}

/// All three share a guild and a channel, and the first two a team.
async fn trio(realm: &Realm) -> [Client; 3] {
    let mut players =
        [realm.join("chat", "a").await, realm.join("chat", "b").await, realm.join("chat", "c").await];
    for player in &mut players {
        player.ask("guild:join", json!({"guildId": "g"})).await.is("guild:joined");
    }
    let team = players[0].ask("team:invite", json!({"targetUid": "b"})).await.is("team:ok");
    players[1].ask("team:accept", team).await.is("team:ok");
    players
}

/// What has been pushed so far. A guild request is answered behind earlier pushes.
async fn pushed(client: &mut Client) -> Value {
    client.ask("guild:join", json!({"guildId": "g"})).await;
    client.received("chat:message").into()
}

const SCOPES: [&str; 5] = ["world", "channel", "team", "guild", "private"];

#[tokio::test]
async fn a_client_cut_off_during_1000_messages_resumes_and_has_each_once_in_order() {
    let realm = Setup::default().split().with("WORLD_CHAT_RATE", "0").start();
    let (mut speaker, mut listener) = (realm.log_in("1001").await, realm.log_in("1002").await);
    for client in [&mut speaker, &mut listener] {
        client.ask("guild:join", json!({"guildId": "g"})).await.is("guild:joined");
    }
    let resume = json!({"resumeToken": listener.welcome["resumeToken"]});
    let sent = std::cell::Cell::new(0);
    let speaking = async {
        for number in 0..1_000 {
            let scope = ["world", "channel", "guild", "private"][number % 4];
            let message = json!({"scope": scope, "content": number.to_string(), "targetUid": "1002", "keep": true, "ack": true});
            speaker.ask("chat:send", message).await.is("chat:ok");
            sent.set(number + 1);
        }
    };
    let listening = async {
        let mut shown: Vec<Value> = Vec::new();
        while shown.len() < 100 {
            shown.push(listener.expect("chat:message", json!({})).await);
        }
        drop(listener);
        eventually("much is missed", async || sent.get() >= 700).await;
        let mut listener = realm.dial("gateway", "1001").await.authenticated(resume).await;
        // As the protocol's page advises: catch up, then take the pushes whose ids are higher.
        let mut page = json!({"cursor": shown[99]["id"], "more": true});
        while page["more"] == true {
            page = history(&mut listener, json!({"after": page["cursor"]})).await;
            assert_eq!(page["gap"], false);
            shown.append(page["messages"].as_array_mut().unwrap());
        }
        while shown.len() < 1_000 {
            let push = listener.expect("chat:message", json!({})).await;
            shown.extend(Some(push).filter(|push| push["id"].as_u64() > page["cursor"].as_u64()));
        }
        Value::from(shown)
    };
    let ((), shown) = tokio::join!(speaking, listening);
    assert_eq!(contents(&shown), (0..1_000).map(|number| number.to_string()).collect::<Vec<_>>());
}

#[tokio::test]
async fn history_equals_the_pushes_and_is_only_for_those_who_belong() {
    let realm = Setup::default().split().start();
    let [mut a, mut b, mut c] = trio(&realm).await;
    a.ask("account:rename", json!({"name": "Ann"})).await.is("account:ok");
    let mut ids = Vec::new();
    for scope in SCOPES {
        ids.push(say(&mut a, scope, scope).await.is("chat:ok")["id"].take());
    }
    realm.call("chat.v1.ChatService/Broadcast", json!({"content": "system"})).await;
    let all = pushed(&mut b).await;
    assert_eq!(
        all.as_array().unwrap().iter().map(|message| &message["id"]).take(5).collect::<Vec<_>>(),
        Vec::from_iter(&ids)
    );
    assert!((all[0]["sentAt"].as_i64().unwrap() - nythros_types::now_ms()).abs() < 60_000);
    for member in [&mut a, &mut b] {
        assert_eq!(history(member, json!({})).await["messages"], all);
    }
    assert_eq!(
        contents(&history(&mut c, json!({"after": 0})).await["messages"]),
        ["world", "channel", "guild", "system"]
    );
    assert_eq!(
        contents(&history(&mut c, json!({"scope": "private", "targetUid": "b"})).await["messages"]),
        [""; 0]
    );
    c.ask("chat:history", json!({"scope": "team"})).await.is("chat:error 404 not in team");
    c.ask("guild:leave", json!({"guildId": "g"})).await.is("guild:left");
    c.ask("chat:history", json!({"scope": "guild"})).await.is("chat:error 404 not in guild");
    for (after, gap) in [(&ids[2], true), (&ids[3], false)] {
        assert_eq!(
            history(&mut c, json!({"after": after})).await["gap"],
            gap,
            "the guild's message is out of reach"
        );
    }

    let newest = history(&mut b, json!({"limit": 4})).await;
    let older = history(&mut b, json!({"limit": 4, "before": newest["cursor"]})).await;
    assert_eq!([contents(&older["messages"]), contents(&newest["messages"])].concat(), contents(&all));
    assert_eq!([&newest["more"], &older["more"]], [true, false]);
    for bad in [
        json!({"after": 1, "before": 2}),
        json!({"after": -1}),
        json!({"after": "1"}),
        json!({"targetUid": "a"}),
        json!({"scope": "x"}),
    ] {
        b.ask("chat:history", bad).await.is("chat:error 400");
    }

    // A new guild under an old id inherits nothing.
    a.ask("guild:disband", json!({"guildId": "g"})).await.is("guild:ok");
    c.ask("guild:join", json!({"guildId": "g"})).await.is("guild:joined");
    assert_eq!(history(&mut c, json!({"scope": "guild"})).await["messages"], json!([]));
}

#[tokio::test]
async fn history_is_bounded_by_count_bytes_and_age_and_admits_to_each_gap() {
    let mut realm = Setup::default().with("HISTORY_MESSAGES", "150").start();
    let [mut a, mut b, _c] = trio(&realm).await;
    // The byte limit is met before the count is.
    for (scope, filler, count, kept) in
        [("guild", String::new(), 260, 150..251), ("team", "𝄞".repeat(3_900), 150, 90..140)]
    {
        let mut ids = Vec::new();
        for _ in 0..count {
            ids.push(say(&mut a, scope, &filler).await.is("chat:ok")["id"].take());
            b.expect("chat:message", json!({})).await;
        }
        let mut read_after =
            async |id: &Value| history(&mut b, json!({"scope": scope, "after": id, "limit": 1})).await;
        let from_the_start = read_after(&ids[0]).await;
        let oldest = ids.iter().position(|id| *id == from_the_start["messages"][0]["id"]).unwrap();
        assert!(kept.contains(&(count - oldest)), "{} are kept", count - oldest);
        assert_eq!([&from_the_start["gap"], &read_after(&ids[oldest - 2]).await["gap"]], [true; 2]);
        assert_eq!(read_after(&ids[oldest - 1]).await["gap"], false);
    }

    realm.end(nix::sys::signal::SIGTERM);
    realm.setup = Setup::default().with("HISTORY_SECONDS", "1");
    realm.restart();
    let mut a = realm.join("chat", "a").await;
    let seen = say(&mut a, "world", "seen").await.is("chat:ok")["id"].take();
    say(&mut a, "world", "missed").await.is("chat:ok");
    let request = json!({"scope": "world", "after": seen});
    eventually("it expires", async || history(&mut a, request.clone()).await["messages"] == json!([])).await;
    assert_eq!(history(&mut a, request).await["gap"], true);
}

#[tokio::test]
async fn a_client_is_told_to_catch_up_when_its_edge_may_have_missed_a_push() {
    let realm = Setup::default().split().start();
    let mut listener = realm.join("chat", "b").await;
    realm.redis::<u32>(&["CLIENT", "KILL", "TYPE", "pubsub"]);
    listener.next().await.is("chat:resync");
}

#[tokio::test]
async fn a_message_is_kept_for_an_offline_player_when_the_sender_asks() {
    let realm = Setup::default().split().start();
    let (mut a, mut b) = (realm.join("chat", "a").await, realm.join("chat", "b").await);
    let to = |uid: &str, content: &str, keep| json!({"scope": "private", "targetUid": uid, "content": content, "keep": keep, "ack": true});
    a.ask("chat:send", to("1003", "dropped", false)).await.is("chat:error 404 target offline");
    a.ask("chat:send", to("nobody", "x", true)).await.is("chat:error 404 player not found");
    a.ask("chat:send", to("1003", "a1", true)).await.is("chat:ok");
    b.ask("chat:send", to("1003", "b1", true)).await.is("chat:ok");
    a.ask("chat:send", to("1003", "a2", true)).await.is("chat:ok");

    // A flood is refused before it can push anyone's messages out.
    let flood = json!({"uid": "c", "scope": "private", "target_uid": "1003", "content": "\u{1}".repeat(4_000), "keep": true});
    let mut outcomes = Vec::new();
    for _ in 0..120 {
        outcomes.push(realm.outcome("chat.v1.ChatService/Send", flood.clone()).await);
    }
    outcomes.dedup();
    assert_eq!(outcomes, ["ok", "too_many_unread"]);
    realm.call("chat.v1.ChatService/MarkRead", json!({"uid": "1003", "target_uid": "c"})).await;

    let mut reader = realm.log_in("1003").await;
    a.ask("chat:send", to("1003", "a3", true)).await.is("chat:ok");
    reader.ask("chat:send", to("a", "reply", false)).await.is("chat:ok");
    let (mut unread, mut request) = (BTreeMap::new(), json!({"limit": 1}));
    for _ in 0..2 {
        let page = reader.ask("chat:unread", request.clone()).await.is("chat:ok");
        unread.insert(text(&page["uids"][0]).to_owned(), page["counts"][0].clone());
        request["cursor"] = page["nextCursor"].clone();
    }
    assert_eq!((json!(unread), &request["cursor"]), (json!({"a": 2, "b": 1}), &Value::Null));
    let conversation = history(&mut reader, json!({"scope": "private", "targetUid": "a"})).await;
    assert_eq!(contents(&conversation["messages"]), ["a1", "a2", "a3", "reply"]);
    reader.ask("chat:read", json!({"targetUid": "a"})).await.is("chat:ok");
    assert_eq!(reader.ask("chat:unread", json!({})).await.payload["uids"], json!(["b"]));
}

#[tokio::test]
async fn a_block_stops_chat_in_every_scope_requests_and_invites() {
    let realm = Setup::default().split().start();
    let [mut a, mut b, mut c] = trio(&realm).await;
    let (to_a, to_b) = (json!({"targetUid": "a"}), json!({"targetUid": "b"}));
    a.ask("friend:apply", to_b.clone()).await.is("friend:ok");
    b.ask("friend:accept", to_a.clone()).await.is("friend:ok");
    b.ask("friend:block", to_b.clone()).await.is("friend:error 400 self_not_allowed");
    b.ask("friend:block", to_a.clone()).await.is("friend:ok");
    assert_eq!(a.ask("friend:list", json!({})).await.payload["uids"], json!([]));
    assert_eq!(b.ask("friend:blocked", json!({})).await.payload["uids"], json!(["a"]));
    // A new socket must learn of the block too.
    b = realm.join("chat", "b").await;
    for scope in SCOPES {
        say(&mut a, scope, scope).await.is(if scope == "private" {
            "chat:error 403 blocked"
        } else {
            "chat:ok"
        });
    }
    a.ask("guild:notice", json!({"guildId": "g", "notice": "n"})).await.is("guild:ok");
    c.expect("guild:notify", json!({"type": "notice", "fromUid": "a"})).await;
    say(&mut c, "guild", "from c").await.is("chat:ok");
    assert_eq!(contents(&pushed(&mut b).await), ["from c"]);
    assert_eq!(contents(&history(&mut b, json!({})).await["messages"]), ["from c"]);
    assert!(b.received("guild:notify").is_empty());
    assert_eq!(contents(&pushed(&mut c).await), ["world", "channel", "guild"]);
    a.ask("friend:apply", to_b.clone()).await.is("friend:error 403 blocked");
    b.ask("friend:apply", to_a.clone()).await.is("friend:error 403 blocked");
    b.ask("team:leave", json!({"teamId": "team-1"})).await.is("team:ok");
    a.ask("team:invite", to_b).await.is("team:error 403 blocked");

    b.ask("friend:unblock", to_a).await.is("friend:ok");
    for scope in ["world", "private"] {
        say(&mut a, scope, scope).await.is("chat:ok");
    }
    assert_eq!(contents(&pushed(&mut b).await), ["world", "private"]);
}

#[tokio::test]
async fn a_mute_holds_in_every_scope_until_it_ends() {
    let realm = Setup::default().split().start();
    let [_replaced, mut b, _c] = trio(&realm).await;
    let mute = realm
        .call("moderation.v1.ModerationService/Mute", json!({"uid": "a", "note": "spam", "seconds": 600}))
        .await;
    let mut a = realm.join("chat", "a").await;
    for scope in SCOPES {
        let refusal = say(&mut a, scope, "muted").await.is("chat:error 403 muted");
        assert_eq!((&refusal["note"], &refusal["until"]), (&json!("spam"), &mute["mute"]["until_ms"]));
    }
    assert_eq!(
        realm.call("moderation.v1.ModerationService/GetSanctions", json!({"uid": "a"})).await["mute"],
        mute["mute"]
    );
    let refusal =
        a.ask("guild:notice", json!({"guildId": "g", "notice": "n"})).await.is("guild:error 403 muted");
    assert_eq!(refusal["note"], "spam");
    realm.call("moderation.v1.ModerationService/Unmute", json!({"uid": "a"})).await;
    say(&mut a, "team", "lifted").await.is("chat:ok");
    realm.call("moderation.v1.ModerationService/Mute", json!({"uid": "a", "seconds": 1})).await;
    eventually("it ends", async || say(&mut a, "team", "over").await.kind == "chat:ok").await;
    assert_eq!(contents(&pushed(&mut b).await), ["lifted", "over"]);
}

#[tokio::test]
async fn listed_words_are_masked_or_refused() {
    let realm = Setup::default().split().start();
    let [mut a, mut b, _c] = trio(&realm).await;
    say(&mut a, "guild", "ＮＯＯＢs, 你是傻 瓜").await.is("chat:ok");
    assert_eq!(contents(&pushed(&mut b).await), ["****s, 你是***"]);
    assert_eq!(contents(&history(&mut b, json!({})).await["messages"]), ["****s, 你是***"]);
    a.ask("guild:notice", json!({"guildId": "g", "notice": "Gold Seller"})).await.is("guild:ok");
    assert_eq!(b.expect("guild:notify", json!({})).await["notice"], "***********");

    let realm = Setup::default().edit(r#"action = "mask""#, r#"action = "refuse""#).start();
    let mut a = realm.join("chat", "a").await;
    say(&mut a, "world", "傻瓜").await.is("chat:error 400 text_refused");
    a.ask("guild:create", json!({"guildId": "g", "name": "Noobs"})).await.is("guild:error 400 text_refused");
    for kind in ["guild:create", "guild:join"] {
        a.ask(kind, json!({"guildId": "noob-club"})).await.is("guild:error 400 text_refused");
    }
}
