//! NATS over WebSocket.

use std::net::SocketAddr;

use futures_util::{SinkExt, StreamExt};
use nythros_tests::open_socket;

use crate::{conversation::Talker, run::Bench, usage::Server};

pub struct Nats {
    pub server: Server,
    address: SocketAddr,
}

impl Nats {
    pub fn reach(bench: &Bench) -> Option<Self> {
        let address = bench.options.nats?;
        let ports = [address.port()];
        Some(Self {
            server: Server::listening_on(if address.ip().is_loopback() { &ports } else { &[] }),
            address,
        })
    }

    pub async fn talker(&self, subject: String) -> Talker {
        let mut socket =
            open_socket(format!("ws://{}", self.address)).await.expect("NATS accepts the socket");
        let greeting = format!("CONNECT {{\"verbose\":false,\"echo\":false}}\r\nSUB {subject} 1\r\nPING\r\n");
        socket.send(greeting.into_bytes().into()).await.unwrap();
        while memchr::memmem::find(&socket.next().await.unwrap().unwrap().into_data(), b"PONG").is_none() {}
        let wrap =
            move |text: &str| format!("PUB {subject} {}\r\n{text}\r\n", text.len()).into_bytes().into();
        Talker { socket, wrap: Box::new(wrap) }
    }
}
