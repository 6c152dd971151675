//! The way in from one client. tungstenite parses; whatever it writes joins the socket's own queue.

use std::{
    future::poll_fn,
    io::{self, Read, Write},
    net::IpAddr,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, Waker},
};

use bytes::Bytes;
use ipnet::IpNet;
use tokio::{
    io::{AsyncRead, AsyncReadExt, ReadBuf},
    net::tcp::OwnedReadHalf,
};
use tungstenite::{
    Error, HandshakeError, Message, WebSocket,
    error::ProtocolError,
    handshake::{
        MidHandshake,
        server::{Callback, ErrorResponse, Request, Response},
    },
    protocol::WebSocketConfig,
};

use crate::socket::{Close, Socket};

/// Most requests fit, and every idle socket pays for it.
const READ_BUFFER_BYTES: usize = 512;
const MAX_MESSAGE_BYTES_BEFORE_LOGIN: usize = 64 << 10;
const MAX_MESSAGE_BYTES: usize = 10 << 20;

struct Wire {
    stream: OwnedReadHalf,
    socket: Arc<Socket>,
    /// The connection's task, which does all the reading.
    task: Waker,
}

impl Read for Wire {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut buffer = ReadBuf::new(buffer);
        match Pin::new(&mut self.stream).poll_read(&mut Context::from_waker(&self.task), &mut buffer) {
            Poll::Ready(outcome) => outcome.map(|()| buffer.filled().len()),
            Poll::Pending => Err(io::ErrorKind::WouldBlock.into()),
        }
    }
}

impl Write for Wire {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.socket.send(Bytes::copy_from_slice(bytes));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Finds the client's address behind trusted proxies.
struct ClientAddress<'a> {
    address: &'a mut IpAddr,
    trusted: &'a [IpNet],
}

impl Callback for ClientAddress<'_> {
    fn on_request(self, request: &Request, response: Response) -> Result<Response, ErrorResponse> {
        // Each proxy appends its peer, so only what trusted ones appended can be believed.
        let headers = request.headers().get_all("x-forwarded-for").into_iter().rev();
        for hop in headers.flat_map(|header| header.as_bytes().rsplit(|byte| *byte == b',')) {
            let hop = str::from_utf8(hop).ok().and_then(|hop| hop.trim().parse::<IpAddr>().ok());
            match hop {
                Some(hop) if self.trusted.iter().any(|range| range.contains(&*self.address)) => {
                    *self.address = hop.to_canonical()
                }
                _ => break,
            }
        }
        Ok(response)
    }
}

pub struct Reader(WebSocket<Wire>);

impl Reader {
    /// Runs the handshake. `address` starts as the peer's and ends as the client's.
    pub async fn accept(
        stream: OwnedReadHalf,
        socket: Arc<Socket>,
        address: &mut IpAddr,
        trusted: &[IpNet],
    ) -> Option<Self> {
        let task = poll_fn(|context| Poll::Ready(context.waker().clone())).await;
        let mut config = WebSocketConfig::default().read_buffer_size(READ_BUFFER_BYTES).write_buffer_size(0);
        limit(&mut config, MAX_MESSAGE_BYTES_BEFORE_LOGIN);
        let wire = Wire { stream, socket, task };
        let mut handshake =
            Some(tungstenite::ServerHandshake::start(wire, ClientAddress { address, trusted }, Some(config)));
        poll_fn(|_| match handshake.take().map(MidHandshake::handshake) {
            Some(Ok(websocket)) => Poll::Ready(Some(Self(websocket))),
            Some(Err(HandshakeError::Interrupted(rest))) => {
                handshake = Some(rest);
                Poll::Pending
            }
            _ => Poll::Ready(None),
        })
        .await
    }

    pub fn trust(&mut self) {
        self.0.set_config(|config| limit(config, MAX_MESSAGE_BYTES));
    }

    /// The next text or binary message, or why to close.
    pub async fn next(&mut self) -> Result<Bytes, Close> {
        poll_fn(|_| {
            while !self.0.get_ref().socket.is_retiring() {
                return Poll::Ready(match self.0.read() {
                    Ok(Message::Text(text)) => Ok(text.into()),
                    Ok(Message::Binary(bytes)) => Ok(bytes),
                    Ok(Message::Close(_)) => Err(Close::NORMAL),
                    Ok(_) => continue,
                    Err(Error::Io(error)) if error.kind() == io::ErrorKind::WouldBlock => {
                        return Poll::Pending;
                    }
                    Err(Error::Capacity(_)) => Err(Close::TOO_BIG),
                    Err(Error::Io(_) | Error::Protocol(ProtocolError::ResetWithoutClosingHandshake)) => {
                        Err(Close::DISCONNECTED)
                    }
                    Err(_) => Err(Close::PROTOCOL_ERROR),
                });
            }
            Poll::Ready(Err(Close::RECONNECT))
        })
        .await
    }

    /// Reads to the peer's end. Closing with unread input would reset the connection, and lose the close frame.
    pub async fn linger(&mut self) {
        let mut discarded = vec![0; 16 << 10];
        while self.0.get_mut().stream.read(&mut discarded).await.is_ok_and(|read| read > 0) {}
    }
}

fn limit(config: &mut WebSocketConfig, bytes: usize) {
    (config.max_message_size, config.max_frame_size) = (Some(bytes), Some(bytes));
}
