//! The way in from one client.

use std::{
    future::poll_fn,
    mem::MaybeUninit,
    pin::Pin,
    task::{Context, Poll, ready},
};

use tokio::{
    io::{AsyncRead, ReadBuf},
    net::tcp::OwnedReadHalf,
};

use crate::{
    codec::websocket::{Assembler, Incoming, Violation},
    socket::{Close, Socket},
};

const READ_BYTES: usize = 4 << 10;
const MAX_MESSAGE_BYTES_BEFORE_LOGIN: usize = 64 << 10;
const MAX_MESSAGE_BYTES: usize = 10 << 20;

pub struct Reader {
    stream: OwnedReadHalf,
    assembler: Assembler,
    max_message_bytes: usize,
}

impl Reader {
    pub fn new(stream: OwnedReadHalf) -> Self {
        Self { stream, assembler: Assembler::default(), max_message_bytes: MAX_MESSAGE_BYTES_BEFORE_LOGIN }
    }

    pub fn trust(&mut self) {
        self.max_message_bytes = MAX_MESSAGE_BYTES;
    }

    /// The next text or binary message, or why to close.
    pub async fn next(&mut self, socket: &Socket) -> Result<Vec<u8>, Close> {
        poll_fn(|context| {
            while !socket.is_retiring() {
                match self.assembler.next(self.max_message_bytes) {
                    Ok(Some(Incoming::Message(message))) => return Poll::Ready(Ok(message)),
                    Ok(Some(Incoming::Ping(data))) => socket.pong(&data),
                    Ok(Some(Incoming::Close)) => return Poll::Ready(Err(Close::NORMAL)),
                    Ok(None) => {
                        ready!(poll_read(&mut self.stream, context, |bytes| self.assembler.feed(bytes)))?
                    }
                    Err(Violation::TooBig) => return Poll::Ready(Err(Close::TOO_BIG)),
                    Err(Violation::Protocol) => return Poll::Ready(Err(Close::PROTOCOL_ERROR)),
                }
            }
            Poll::Ready(Err(Close::RECONNECT))
        })
        .await
    }

    /// Reads to the peer's end. Closing with unread input would reset the connection, and lose the close frame.
    pub async fn linger(&mut self) {
        while poll_fn(|context| poll_read(&mut self.stream, context, |_| {})).await.is_ok() {}
    }
}

/// Reads onto the stack, so that an idle socket has no buffer.
pub fn poll_read(
    stream: &mut OwnedReadHalf,
    context: &mut Context<'_>,
    take: impl FnOnce(&[u8]),
) -> Poll<Result<(), Close>> {
    let mut space = [MaybeUninit::uninit(); READ_BYTES];
    let mut buffer = ReadBuf::uninit(&mut space);
    if ready!(Pin::new(stream).poll_read(context, &mut buffer)).is_err() || buffer.filled().is_empty() {
        return Poll::Ready(Err(Close::DISCONNECTED));
    }
    take(buffer.filled());
    Poll::Ready(Ok(()))
}
