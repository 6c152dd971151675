//! Pushes across edges and copies of social.

use nix::sys::signal::{SIGKILL, SIGSTOP, SIGTERM};
use nythros_proto::feed::{WatchRequest, feed_service_client::FeedServiceClient, watch_response::Event};
use nythros_tests::*;

const PUSH: &str = "delivery.v1.PushService/Push";

/// The types of all that has reached a socket on the JSON line. A guild request is answered behind earlier pushes.
async fn heard(client: &mut Client) -> Vec<String> {
    client.ask("guild:join", json!({"guildId": "g"})).await.is("guild:joined");
    client.inbox.drain(..).map(|message| message.kind).collect()
}

#[tokio::test]
async fn a_push_reaches_a_player_once_on_the_best_socket() {
    let realm = Setup::default().split().start();
    let (mut gateway, mut chat, mut team) =
        (realm.log_in("1001").await, realm.join("chat", "1001").await, realm.join("team", "1001").await);
    let (mut map, mut other) = (realm.join("map", "1001").await, realm.log_in("1002").await);
    assert!(heard(&mut gateway).await.is_empty());
    let cause_one_of_each = async |other: &mut Client| {
        other.tell("chat:send", json!({"scope": "world", "content": "w"})).await;
        other.ask("team:invite", json!({"targetUid": "1001"})).await.is("team:ok");
        realm
            .call(
                PUSH,
                json!({"guild_id": "g", "type": "shop:sale", "payload_json": "{\n\"id\": 9007199254740993}"}),
            )
            .await;
        realm
            .call("mail.v1.MailService/Send", json!({"op_key": fresh_key(), "to_uid": "1001", "title": "t"}))
            .await
    };

    let mail = cause_one_of_each(&mut other).await;
    assert_eq!(gateway.expect("shop:sale", json!({})).await, json!({"id": 9007199254740993u64}));
    assert_eq!(
        [heard(&mut chat).await, heard(&mut team).await, heard(&mut gateway).await],
        [["chat:message"], ["team:notify"], ["mail:new"]]
    );
    map.expect("mail:new", json!({"mailId": mail["mail_id"]})).await;

    drop((gateway, chat));
    eventually("two sockets are gone", async || {
        realm.presence("1001").await["sockets"] == json!(["map", "team"])
    })
    .await;
    cause_one_of_each(&mut other).await;
    assert_eq!(heard(&mut team).await, ["chat:message", "team:notify", "shop:sale", "mail:new"]);

    for bad in [
        json!({"uid": "1001", "type": "auth_ok"}),
        json!({"uid": "1001", "type": "a\nb"}),
        json!({"uid": "1001", "type": "a", "payload_json": "[]"}),
        json!({"type": "a"}),
    ] {
        assert_eq!(realm.outcome(PUSH, bad).await, "invalid_argument");
    }
}

#[tokio::test]
async fn a_member_hears_everything_between_join_and_leave_in_order() {
    let realm = Setup::default().split().start();
    let (mut speaker, mut listener) = (realm.join("chat", "a").await, realm.join("chat", "b").await);
    heard(&mut speaker).await;
    for round in 0..5 {
        heard(&mut listener).await;
        let said: Vec<String> = (0..40).map(|index| format!("{round}.{index}")).collect();
        for content in &said {
            speaker.tell("chat:send", json!({"scope": "guild", "content": content})).await;
        }
        assert!(heard(&mut speaker).await.is_empty());
        listener.ask("guild:leave", json!({"guildId": "g"})).await.is("guild:left");
        assert_eq!(
            listener
                .received("chat:message")
                .iter()
                .map(|message| text(&message["content"]))
                .collect::<Vec<_>>(),
            said
        );

        speaker.tell("chat:send", json!({"scope": "guild", "content": "members only"})).await;
        heard(&mut speaker).await;
        assert!(heard(&mut listener).await.is_empty());
    }
}

#[tokio::test]
async fn sockets_outlive_social_and_a_kick_outlives_a_gap() {
    let realm = Setup::default().split().start();
    let (mut listener, mut kicked) = (realm.join("chat", "a").await, realm.join("chat", "b").await);
    heard(&mut listener).await;
    realm.signal("social", SIGKILL);
    eventually("pushes resume", async || {
        realm.outcome(PUSH, json!({"guild_id": "g", "type": "probe"})).await;
        listener.ask("friend:list", json!({})).await;
        !listener.received("probe").is_empty()
    })
    .await;

    // The edges cannot attach again until the kick has been published to nobody.
    realm.signal("chat", SIGSTOP);
    realm.redis::<u32>(&["CLIENT", "KILL", "TYPE", "pubsub"]);
    eventually("the kick", async || {
        realm.outcome("presence.v1.PresenceService/Kick", json!({"uid": "b"})).await == "ok"
    })
    .await;
    realm.signal("chat", nix::sys::signal::SIGCONT);
    assert_eq!(kicked.closed().await, (4003, "kicked"));
    assert_eq!(realm.presence("a").await["online"], true);
}

#[tokio::test]
async fn replacing_social_one_copy_at_a_time_loses_no_push() {
    let realm = Setup::default().split().with("UNREADY_SECONDS", "1").start();
    let mut listeners = [realm.join("chat", "a").await, realm.join("chat", "b").await];
    let (rolling, mut sent) = (std::cell::Cell::new(true), Vec::new());
    let roll = async {
        for copy in 0..2 {
            let old = realm.processes("social").remove(copy);
            old.signal(SIGTERM);
            eventually("the copy is back", async || realm.processes("social")[copy].pid != old.pid).await;
            let successor = Target::new(realm.edges.clone(), "dev", |_| old.address.clone());
            eventually("it serves", async || {
                successor.outcome("presence.v1.PresenceService/CountOnline", json!({})).await == "ok"
            })
            .await;
            // The edges look for new copies once a second.
            tokio::time::sleep(std::time::Duration::from_secs(2)).await;
        }
        rolling.set(false);
    };
    let send = async {
        while rolling.get() {
            let payload = json!({"n": sent.len()});
            realm
                .call(PUSH, json!({"everyone": true, "type": "count", "payload_json": payload.to_string()}))
                .await;
            sent.push(payload);
            tokio::time::sleep(std::time::Duration::from_millis(1)).await;
        }
    };
    tokio::join!(roll, send);
    for listener in &mut listeners {
        listener.ask("guild:join", json!({"guildId": "g"})).await;
        assert!(listener.received("count") == sent, "each of {} arrives once, in order", sent.len());
    }
}

#[tokio::test]
async fn a_dead_edges_players_go_offline_and_a_stopping_edge_asks_its_own_to_reconnect() {
    let realm = Setup::default().split().start();
    let (_lost, mut drained, mut in_world) =
        (realm.join("chat", "a").await, realm.join("team", "b").await, realm.join("map", "c").await);
    realm.signal("chat", SIGKILL);
    realm.signal("team", SIGTERM);
    realm.signal("world", SIGTERM);
    assert_eq!([drained.closed().await, in_world.closed().await], [(1012, "reconnect"); 2]);
    for uid in ["a", "b", "c"] {
        eventually("the player is offline", async || realm.presence(uid).await["online"] == false).await;
    }
    realm.join("map", "c").await;
}

#[tokio::test]
async fn the_feed_resumes_and_admits_to_gaps() {
    let realm = Realm::start();
    let watch = async |cursor: &str| {
        let mut feed = FeedServiceClient::new(realm.upstream("feed"))
            .watch(WatchRequest { cursor: cursor.into() })
            .await
            .unwrap()
            .into_inner();
        (feed.message().await.unwrap().unwrap().cursor, feed)
    };
    let (start, _) = watch("").await;
    let _target = realm.join("team", "b").await;
    realm.call("team.v1.TeamService/Invite", json!({"uid": "a", "target_uid": "b"})).await;
    realm.grant("a", "sword", 1).await;
    realm
        .call("ledger.v1.InventoryService/Equip", json!({"op_key": "k", "uid": "a", "item_id": "sword"}))
        .await;
    realm.call("presence.v1.PresenceService/Kick", json!({"uid": "a"})).await;

    let next = async |feed: &mut tonic::Streaming<nythros_proto::feed::WatchResponse>| {
        feed.message().await.unwrap().unwrap().event.unwrap()
    };
    let (_, mut feed) = watch(&start).await;
    assert!(matches!(next(&mut feed).await, Event::TeamChanged(team) if team.members == ["a"]));
    assert!(
        matches!(next(&mut feed).await, Event::EquipmentChanged(change) if change.equipment.as_ref().unwrap().weapon == "sword")
    );
    assert!(
        matches!(next(&mut feed).await, Event::Kicked(kick) if (kick.uid.as_str(), kick.session) == ("a", 1))
    );

    realm.redis::<u32>(&["XTRIM", "nythros:{nythros.social}:feed", "MAXLEN", "1"]);
    let (_, mut feed) = watch(&start).await;
    assert!(matches!([next(&mut feed).await, next(&mut feed).await], [Event::Gap(true), Event::Kicked(_)]));
}
