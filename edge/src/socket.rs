//! The way out to one client: a bounded queue of finished messages, written in as few calls as possible.

use std::{
    collections::VecDeque,
    io::{self, IoSlice},
    sync::atomic::{AtomicBool, Ordering},
    task::{Context, Poll, Waker, ready},
};

use bytes::{Buf, Bytes};
use nythros_telemetry::{METRICS, metrics};
use parking_lot::Mutex;
use tokio::net::{TcpStream, tcp::OwnedWriteHalf};
use tungstenite::protocol::frame::coding::{Control, OpCode};

use crate::codec::websocket_message;

/// A client with more than this waiting is closed.
const MAX_QUEUED_BYTES: usize = 4 << 20;
const MESSAGES_PER_WRITE: usize = 128;
/// An idle queue keeps room for this many messages.
const IDLE_CAPACITY: usize = 4;

/// A WebSocket close code and its reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Close(u16, &'static str);

impl Close {
    pub const NORMAL: Self = Self(1000, "bye");
    /// The peer went without a close frame, so this one is unlikely to be read.
    pub const DISCONNECTED: Self = Self(1001, "disconnected");
    pub const PROTOCOL_ERROR: Self = Self(1002, "protocol_error");
    pub const AUTH_FAILED: Self = Self(1008, "auth_failed");
    pub const LOGIN_TIMEOUT: Self = Self(1008, "login_timeout");
    pub const TOO_BIG: Self = Self(1009, "message_too_big");
    pub const RECONNECT: Self = Self(1012, "reconnect");
    pub const TOO_SLOW: Self = Self(1013, "too_slow");

    /// For the reason that social or the world gives for putting a player out.
    pub fn evicted(reason: &str) -> Self {
        match reason {
            "logged_in_elsewhere" => Self(4001, "logged_in_elsewhere"),
            "replaced" => Self(4002, "replaced"),
            "kicked" => Self(4003, "kicked"),
            _ => Self::RECONNECT,
        }
    }
}

#[derive(Default)]
struct Queue {
    messages: VecDeque<Bytes>,
    /// Pushes that wait for `auth_ok`. `None` once it is queued.
    held: Option<Vec<Bytes>>,
    bytes: usize,
    closed: bool,
    task: Option<Waker>,
}

impl Queue {
    fn wake(&mut self) {
        if let Some(task) = self.task.take() {
            task.wake();
        }
    }

    fn add(&mut self, message: Bytes, is_push: bool) {
        if self.closed {
            return;
        }
        if self.bytes > MAX_QUEUED_BYTES {
            METRICS.dropped(metrics::Queue::Socket);
            // The first may be half written.
            self.messages.truncate(1);
            return self.close(Close::TOO_SLOW);
        }
        self.bytes += message.len();
        match &mut self.held {
            Some(held) if is_push => held.push(message),
            _ => self.messages.push_back(message),
        }
        self.wake();
    }

    fn close(&mut self, Close(code, reason): Close) {
        if !std::mem::replace(&mut self.closed, true) {
            METRICS.socket_closed(reason);
            let message = websocket_message(
                OpCode::Control(Control::Close),
                &[&code.to_be_bytes(), reason.as_bytes()].concat(),
            );
            self.bytes += message.len();
            self.messages.push_back(message);
            self.wake();
        }
    }

    fn poll_write(&mut self, stream: &TcpStream, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        while !self.messages.is_empty() {
            ready!(stream.poll_write_ready(context))?;
            let mut slices = [IoSlice::new(&[]); MESSAGES_PER_WRITE];
            let count = slices
                .iter_mut()
                .zip(&self.messages)
                .map(|(slice, message)| *slice = IoSlice::new(message))
                .count();
            let mut written = match stream.try_write_vectored(&slices[..count]) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => continue,
                written => written?,
            };
            self.bytes -= written;
            while let Some(first) = self.messages.front_mut() {
                if written < first.len() {
                    first.advance(written);
                    break;
                }
                written -= first.len();
                self.messages.pop_front();
            }
        }
        self.messages.shrink_to(IDLE_CAPACITY);
        Poll::Ready(Ok(()))
    }
}

pub struct Socket {
    /// Unique within the process.
    pub id: u64,
    stream: OwnedWriteHalf,
    queue: Mutex<Queue>,
    retiring: AtomicBool,
}

impl Socket {
    pub fn new(id: u64, stream: OwnedWriteHalf) -> Self {
        Self {
            id,
            stream,
            queue: Mutex::new(Queue { held: Some(Vec::new()), ..Queue::default() }),
            retiring: AtomicBool::new(false),
        }
    }

    pub fn send(&self, message: Bytes) {
        self.queue.lock().add(message, false);
    }

    /// Like `send`, but not before the login is complete.
    pub fn push(&self, message: Bytes) {
        self.queue.lock().add(message, true);
    }

    /// Sends `auth_ok`, then whatever was pushed while the login ran.
    pub fn welcome(&self, auth_ok: Bytes) {
        let mut queue = self.queue.lock();
        queue.add(auth_ok, false);
        if let (Some(held), false) = (queue.held.take(), queue.closed) {
            queue.messages.extend(held);
        }
    }

    /// Sends a close frame behind what is queued. The first reason given counts.
    pub fn close(&self, close: Close) {
        self.queue.lock().close(close);
    }

    /// Asks for a close that means "reconnect", once the request in hand is answered.
    pub fn retire(&self) {
        self.retiring.store(true, Ordering::Relaxed);
        self.queue.lock().wake();
    }

    pub fn is_retiring(&self) -> bool {
        self.retiring.load(Ordering::Relaxed)
    }

    /// Writes what is queued as it comes. Ends when the socket is closed or broken.
    pub fn poll_pump(&self, context: &mut Context<'_>) -> Poll<()> {
        let mut queue = self.queue.lock();
        if queue.closed || matches!(queue.poll_write(self.stream.as_ref(), context), Poll::Ready(Err(_))) {
            return Poll::Ready(());
        }
        queue.task.get_or_insert_with(|| context.waker().clone());
        Poll::Pending
    }

    /// Writes the rest, and tells the peer that nothing more will come.
    pub async fn finish(&self) -> io::Result<()> {
        std::future::poll_fn(|context| self.queue.lock().poll_write(self.stream.as_ref(), context)).await?;
        socket2::SockRef::from(self.stream.as_ref()).shutdown(std::net::Shutdown::Write)
    }
}
