//! The HTTP request that opens a WebSocket, and its answer. tungstenite checks and words them.

use std::{future::poll_fn, net::IpAddr};

use ipnet::IpNet;
use tokio::net::tcp::OwnedReadHalf;
use tungstenite::handshake::{
    machine::TryParse,
    server::{Request, create_response, write_response},
};

use crate::reader::poll_read;

const MAX_REQUEST_BYTES: usize = 32 << 10;
/// Each read parses the request afresh.
const MAX_READS: usize = 128;

/// An HTTP status line, and a sentence for its body.
#[derive(Clone, Copy)]
pub struct Rejection(pub &'static str, pub &'static str);

impl Rejection {
    const NOT_WEBSOCKET: Self = Self("400 Bad Request", "this port speaks only WebSocket");
    const TOO_LONG: Self =
        Self("431 Request Header Fields Too Large", "a handshake may be at most 32 KiB long");

    pub fn response(self) -> Vec<u8> {
        let Self(status, sentence) = self;
        let length = sentence.len() + 1;
        format!("HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{sentence}\n")
            .into()
    }
}

pub struct Handshake {
    /// The response that accepts it.
    pub response: Vec<u8>,
    /// The client's, which is the peer's unless that is a trusted proxy.
    pub address: IpAddr,
}

pub async fn read(
    stream: &mut OwnedReadHalf,
    peer: IpAddr,
    trusted: &[IpNet],
) -> Result<Handshake, Rejection> {
    let mut received = Vec::new();
    for _ in 0..MAX_READS {
        let reading =
            poll_fn(|context| poll_read(stream, context, |bytes| received.extend_from_slice(bytes)));
        reading.await.map_err(|_| Rejection::NOT_WEBSOCKET)?;
        if received.len() > MAX_REQUEST_BYTES {
            break;
        }
        if let Some((length, request)) =
            Request::try_parse(&received).map_err(|_| Rejection::NOT_WEBSOCKET)?
        {
            // A client must wait for the answer before it sends a frame.
            let accepted = create_response(&request).ok().filter(|_| length == received.len());
            let mut response = Vec::new();
            accepted
                .and_then(|accepted| write_response(&mut response, &accepted).ok())
                .ok_or(Rejection::NOT_WEBSOCKET)?;
            return Ok(Handshake { response, address: client_address(&request, peer, trusted) });
        }
    }
    Err(Rejection::TOO_LONG)
}

/// Each proxy appends its own peer, so only what trusted ones appended can be believed.
fn client_address(request: &Request, mut address: IpAddr, trusted: &[IpNet]) -> IpAddr {
    let headers = request.headers().get_all("x-forwarded-for").into_iter().rev();
    for hop in headers.flat_map(|header| header.as_bytes().rsplit(|byte| *byte == b',')) {
        match str::from_utf8(hop).ok().and_then(|hop| hop.trim().parse::<IpAddr>().ok()) {
            Some(hop) if trusted.iter().any(|range| range.contains(&address)) => address = hop.to_canonical(),
            _ => break,
        }
    }
    address
}
