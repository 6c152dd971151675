//! The limits of docs/limits.md on sockets and rates, each just below and just above.

use std::time::Duration;

use nythros_edge::{
    codec::binary,
    frame::{self, Frame},
};
use nythros_tests::*;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};
use tokio_tungstenite::tungstenite::Error;

/// The client, or the HTTP status that refused it.
async fn connect(realm: &Realm, forwarded_for: &str) -> Result<Client, u16> {
    Client::try_connect(&realm.edges["gateway"][0], false, Some(forwarded_for)).await.map_err(|error| {
        match error {
            Error::Http(response) => response.status().as_u16(),
            error => panic!("{error}"),
        }
    })
}

/// Sends the bytes, and gives the status line of the answer.
async fn status_for(realm: &Realm, request: &str) -> String {
    let (mut stream, mut status) = (TcpStream::connect(&realm.edges["gateway"][0]).await.unwrap(), [0; 12]);
    stream.write_all(request.as_bytes()).await.unwrap();
    stream.read_exact(&mut status).await.unwrap();
    String::from_utf8_lossy(&status).into()
}

async fn silent_socket(realm: &Realm) -> TcpStream {
    let stream = TcpStream::connect(&realm.edges["gateway"][0]).await.unwrap();
    tokio::time::sleep(Duration::from_millis(100)).await;
    stream
}

#[tokio::test]
async fn an_address_has_so_many_sockets_whatever_it_claims_and_even_if_they_are_silent() {
    let realm = Setup::default().with("MAX_SOCKETS_PER_ADDRESS", "2").start();
    let (silent, _second) = (silent_socket(&realm).await, connect(&realm, "192.0.2.1").await.unwrap());
    assert_eq!(connect(&realm, "192.0.2.2").await.err(), Some(429));
    drop(silent);
    eventually("its place is free", async || connect(&realm, "192.0.2.2").await.is_ok()).await;
}

#[tokio::test]
async fn behind_a_trusted_proxy_each_client_has_its_own_sockets_and_logins() {
    let setup =
        Setup::default().with("TRUSTED_PROXIES", "127.0.0.1,10.0.0.0/8").with("MAX_SOCKETS_PER_ADDRESS", "2");
    let realm = setup.with("LOGIN_RATE", "1").with("LOGIN_BURST", "1").start();
    let mut held = Vec::new();
    for hops in ["192.0.2.1", "198.51.100.9, 192.0.2.1, 10.1.1.1", "192.0.2.2", "2001:db8::1", "2001:db8::2"]
    {
        held.push(connect(&realm, hops).await.unwrap());
    }
    for hops in ["192.0.2.1", "192.0.2.7, 192.0.2.1", "2001:db8::3"] {
        assert_eq!(connect(&realm, hops).await.err(), Some(429), "{hops}");
    }
    let logins = held.iter_mut().zip(["1001", "1002", "1003"]).map(async |(client, uid)| {
        client.ask("auth", json!({"username": uid, "password": "secret"})).await.summary()
    });
    let mut outcomes = futures_util::future::join_all(logins).await;
    outcomes[..2].sort();
    assert_eq!(outcomes, ["auth_failed 429 rate_limited", "auth_ok", "auth_ok"]);
}

#[tokio::test]
async fn an_edge_has_so_many_sockets_and_so_many_unfinished_logins() {
    let realm = Setup::default().with("MAX_UNFINISHED_LOGINS", "2").with("MAX_SOCKETS", "3").start();
    let (_silent, second) = (silent_socket(&realm).await, connect(&realm, "").await.unwrap());
    assert_eq!(connect(&realm, "").await.err(), Some(503));
    let _second = second.authenticated(json!({"username": "1001", "password": "secret"})).await;
    let _third = realm.log_in("1002").await;
    assert_eq!(connect(&realm, "").await.err(), Some(503));
}

#[tokio::test]
async fn world_chat_is_limited_for_each_player_on_all_edges() {
    let realm = Setup::default().with("WORLD_CHAT_RATE", "1").start();
    let (mut first, mut second) = (realm.join("chat", "a").await, realm.join("team", "a").await);
    let mut listener = realm.join("chat", "b").await;
    let world = json!({"scope": "world", "content": "c"});
    for _ in 0..20 {
        first.tell("chat:send", world.clone()).await;
        listener.next().await.is("chat:message");
    }
    second.ask("chat:send", world.clone()).await.is("error 429 rate_limited");
    first.tell("chat:send", json!({"scope": "private", "targetUid": "b", "content": "p"})).await;
    assert_eq!(listener.next().await.payload["content"], "p");
    listener.tell("chat:send", world).await;
    first.next().await.is("chat:message");
}

#[tokio::test]
async fn a_long_message_counts_as_several_frames() {
    let realm = Setup::default().with("FRAME_RATE", "1").start();
    let mut client = realm.join("chat", "a").await;
    for answer in ["error 404", "error 429"] {
        client.send_raw(r#"{"type":"a"}"#.to_owned() + &" ".repeat(1_000_000)).await;
        client.next().await.is(answer);
    }
    client.ask("friend:list", json!({})).await.is("friend:ok");
}

#[tokio::test]
async fn sizes_and_depths() {
    let realm = Realm::start();
    let handshake = |bytes: usize| {
        let head = "GET / HTTP/1.1\r\nHost: h\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n\
            Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nCookie: ";
        format!("{head}{}\r\n\r\n", "x".repeat(bytes - head.len() - 4))
    };
    for (request, status) in
        [(handshake(32 << 10), 101), (handshake((32 << 10) + 1), 431), ("GET / HTTP/1.1\r\n\r\n".into(), 400)]
    {
        assert_eq!(status_for(&realm, &request).await, format!("HTTP/1.1 {status}"));
    }

    let padded = |bytes: usize| r#"{"type":"a"}"#.to_owned() + &" ".repeat(bytes - 12);
    let mut stranger = realm.dial("gateway", "a").await;
    stranger.send_raw(padded(64 << 10)).await;
    stranger.next().await.is("error 404");
    stranger.send_raw(padded((64 << 10) + 1)).await;
    assert_eq!(stranger.closed().await.0, 1009);

    let nested =
        |depth: usize| format!(r#"{{"type":"a","x":{}{}}}"#, "[".repeat(depth - 1), "]".repeat(depth - 1));
    let with_id = |bytes: usize| format!(r#"{{"type":"a","requestId":"{}"}}"#, "x".repeat(bytes));
    let mut player = realm.join("chat", "a").await;
    for (message, limit) in
        [(&padded as &dyn Fn(usize) -> String, 1 << 20), (&nested, 127), (&with_id, 1_024)]
    {
        for (size, answer) in [(limit, "error 404"), (limit + 1, "error 400")] {
            player.send_raw(message(size)).await;
            player.next().await.is(answer);
        }
    }
    player.send_raw(padded(10 << 20)).await;
    player.next().await.is("error 400");
    player.send_raw(padded((10 << 20) + 1)).await;
    assert_eq!(player.closed().await.0, 1009);

    let mut on_map = realm.join("map", "a").await;
    for (depth, code) in [(16, 404), (17, 400)] {
        let list = (0..depth).fold(frame::Value::Null, |inner, _| frame::Value::list([inner]));
        on_map.send_raw(binary::encode(&[Frame::new("friend:list").with("titles", list)])).await;
        assert_eq!(on_map.expect("error", json!({})).await["code"], code);
    }
}
