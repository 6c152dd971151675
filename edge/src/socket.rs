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
use socket2::SockRef;
use tokio::{
    io::Interest,
    net::{TcpStream, tcp::OwnedWriteHalf},
};
use tungstenite::protocol::frame::coding::{Control, OpCode};

use crate::codec::websocket;

/// A client with more than this waiting is closed.
const MAX_QUEUED_BYTES: usize = 4 << 20;
/// A ping is not answered behind more than this. Pongs are too small for the limit on bytes to bound them.
const MAX_MESSAGES_BEFORE_PONG: usize = 1_024;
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
            "banned" => Self(4004, "banned"),
            "logged_out" => Self(4005, "logged_out"),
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
    awaits_flush: bool,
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
    }

    fn close(&mut self, Close(code, reason): Close) {
        if !std::mem::replace(&mut self.closed, true) {
            METRICS.socket_closed(reason);
            let message = websocket::message(
                OpCode::Control(Control::Close),
                &[&code.to_be_bytes(), reason.as_bytes()].concat(),
            );
            self.bytes += message.len();
            self.messages.push_back(message);
            self.wake();
        }
    }

    fn poll_write(&mut self, stream: &TcpStream, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        loop {
            match self.write(stream) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                    ready!(stream.poll_write_ready(context))?
                }
                written => return Poll::Ready(written),
            }
        }
    }

    fn write(&mut self, stream: &TcpStream) -> io::Result<()> {
        while let Some(first) = self.messages.front() {
            // `send` and `sendmsg` spare the kernel the file layer that `writev` goes through.
            let mut written = if self.messages.len() == 1 {
                stream.try_write(first)?
            } else {
                let slices =
                    self.messages.iter().take(MESSAGES_PER_WRITE).map(|message| IoSlice::new(message));
                let slices: Vec<IoSlice> = slices.collect();
                stream.try_io(Interest::WRITABLE, || SockRef::from(stream).send_vectored(&slices))?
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
        Ok(())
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

    /// For the socket's own task, which writes before it next waits.
    pub fn send(&self, message: Bytes) {
        self.queue.lock().add(message, false);
    }

    pub fn pong(&self, data: &[u8]) {
        let mut queue = self.queue.lock();
        if queue.messages.len() < MAX_MESSAGES_BEFORE_PONG {
            queue.add(websocket::message(OpCode::Control(Control::Pong), data), false);
        }
    }

    /// Queues a push, behind `auth_ok`. True if the socket now needs a [`Self::flush`].
    pub fn queue_push(&self, message: Bytes) -> bool {
        let mut queue = self.queue.lock();
        queue.add(message, true);
        queue.held.is_none() && !std::mem::replace(&mut queue.awaits_flush, true)
    }

    /// Writes what the kernel takes now, and leaves the rest to the socket's own task.
    pub fn flush(&self) {
        let mut queue = self.queue.lock();
        queue.awaits_flush = false;
        if queue.write(self.stream.as_ref()).is_err() {
            queue.wake();
        }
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
        SockRef::from(self.stream.as_ref()).shutdown(std::net::Shutdown::Write)
    }
}
