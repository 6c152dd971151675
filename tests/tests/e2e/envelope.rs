//! What an edge does with messages that hold no request, or too many.

use nythros_edge::{codec::binary, frame::Frame};
use nythros_tests::*;
use tokio_tungstenite::tungstenite::Message as Raw;

#[tokio::test]
async fn malformed_json_gets_400_and_the_socket_stays_open() {
    let realm = Realm::start();
    let mut client = realm.log_in("1001").await;
    let deep = format!(r#"{{"type":"a","payload":{}}}"#, "[".repeat(10_000));
    let huge = format!(r#"{{"type":"a","x":"{}"}}"#, "x".repeat(1 << 20));
    let long_id = format!(r#"{{"type":"a","requestId":"{}"}}"#, "x".repeat(1_025));
    let anonymous = [
        "nope",
        "",
        " ",
        "7",
        "null",
        "[7]",
        "{}",
        "[]",
        r#"[{"type":"a"},{"type":"b"}]"#,
        r#"{"type":"a","requestId":7}"#,
        &deep,
        &huge,
        &long_id,
    ];
    for message in anonymous {
        client.send_raw(message).await;
        let error = client.next().await;
        assert_eq!(error.request_id, None);
        error.is("error 400");
    }
    for fields in
        [r#""type":"""#, r#""type":7"#, r#""type":"a","timestamp":"soon""#, r#""type":"a","payload":"x""#]
    {
        client.send_raw(format!(r#"{{"requestId":"q",{fields}}}"#)).await;
        let error = client.next().await;
        assert_eq!(error.request_id.as_deref(), Some("q"));
        error.is("error 400");
    }
    for kind in ["auth", "ping", "logout", "team:dance", "move"] {
        client.ask(kind, json!({})).await.is(&format!("error 404 unknown type: {kind}"));
    }
    client.send_raw(br#"[{"type":"friend:list"}]"#.as_slice()).await;
    client.next().await.is("friend:ok");
    client.send_raw(Raw::Ping("hi".into())).await;
    assert_eq!(client.next().await.is("pong"), json!(b"hi"));

    client.send_raw(vec![b' '; (10 << 20) + 1]).await;
    assert_eq!(client.closed().await, (1009, "message_too_big"));
}

#[tokio::test]
async fn malformed_packets_get_400_and_the_socket_stays_open() {
    let realm = Setup::default().with("ALLOW_DEPOSIT", "false").start();
    let mut client = realm.join("map", "p").await;
    let good = binary::encode(&[Frame::new("move").with("dx", 1)]);
    let with_byte = |at: usize, byte: u8| [&good[..at], &[byte], &good[at + 1..]].concat();
    let two = binary::encode(&[Frame::new("move"), Frame::new("move")]);
    for packet in [
        vec![],
        with_byte(3, 1),
        good[..20].to_vec(),
        with_byte(17, 200),
        with_byte(19, 99),
        with_byte(20, 9),
        two,
        binary::encode(&[]),
    ] {
        client.send_raw(packet).await;
        assert_eq!(client.expect("error", json!({})).await["code"], 400);
    }
    for dx in [json!(1.5), json!("1")] {
        client.ask("move", json!({"dx": dx})).await.is("error 400");
    }
    for kind in ["auth", "friend:list", "skill:cast", "economy:deposit"] {
        client.ask(kind, json!({"count": 1})).await.is(&format!("error 404 unknown type: {kind}"));
    }
    client.tell("logout", json!({})).await;
    assert_eq!(client.closed().await.0, 1000);
}

#[tokio::test]
async fn before_login_nothing_is_served_or_delivered_and_the_socket_closes() {
    let realm = Realm::start();
    let (mut stranger, mut on_map) = (realm.dial("gateway", "a").await, realm.dial("map", "a").await);
    let mut quiet = realm.log_in("1001").await;
    realm.call("chat.v1.ChatService/Broadcast", json!({"content": "hello"})).await;
    stranger.ask("friend:list", json!({})).await.is("error 404 unknown type: friend:list");
    on_map.ask("attack", json!({})).await.is("error 404 unknown type: attack");
    on_map.ask("move", json!({})).await.is("error 401 unauthorized");
    assert_eq!(on_map.closed().await.0, 1008);

    assert_eq!(stranger.closed().await, (1008, "login_timeout"));
    assert!(stranger.inbox.is_empty());
    quiet.ask("friend:list", json!({})).await.is("friend:ok");
    assert_eq!(
        quiet.received("chat:message").into_iter().map(unstamped).collect::<Vec<_>>(),
        [json!({"scope": "system", "content": "hello", "fromUid": ""})]
    );
}

#[tokio::test]
async fn frames_past_the_burst_get_429() {
    let realm = Setup::default().with("FRAME_RATE", "1").start();
    let mut client = realm.dial("gateway", "a").await;
    for _ in 0..30 {
        client.tell("nothing", json!({})).await;
    }
    for _ in 0..20 {
        client.next().await.is("error 404");
    }
    client
        .take("the last", |message| message.request_id.as_deref() == Some("r30"))
        .await
        .unwrap()
        .is("error 429 rate_limited");
}

#[tokio::test]
async fn a_fault_in_storage_is_500_and_names_no_cause() {
    let realm = Realm::start();
    let (mut client, mut on_map) = (realm.log_in("1001").await, realm.join("map", "1001").await);
    for key in ["nythros:{nythros.social}:friends:1001", "nythros:{nythros.ledger}:balances"] {
        realm.redis::<()>(&["SET", key, "not a collection"]);
    }
    client.ask("friend:list", json!({})).await.is("error 500 internal error");
    on_map.ask("economy:deposit", json!({"count": 1})).await.is("error 500 internal error");

    for key in realm.redis::<Vec<String>>(&["KEYS", "*:session:1001"]) {
        realm.redis::<()>(&["SET", &key, "not a number"]);
    }
    let login = json!({"username": "1001", "password": "secret"});
    realm.dial("gateway", "a").await.ask("auth", login).await.is("auth_failed 500 token issue failed");
}
