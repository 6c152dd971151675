//! Writes pushes, a few sockets at a time. Between turns, requests are served and more pushes are queued,
//! so a broadcast holds up nobody, and a busy room's messages share a write.

use std::sync::Arc;

use bytes::Bytes;
use tokio::sync::mpsc;

use crate::socket::Socket;

const SOCKETS_PER_TURN: usize = 32;

/// A socket waits here at most once.
#[derive(Clone)]
pub struct Flusher(mpsc::UnboundedSender<Arc<Socket>>);

impl Flusher {
    pub fn start() -> Self {
        let (sender, mut waiting) = mpsc::unbounded_channel::<Arc<Socket>>();
        tokio::spawn(async move {
            let mut turn = Vec::new();
            while waiting.recv_many(&mut turn, SOCKETS_PER_TURN).await > 0 {
                turn.drain(..).for_each(|socket| socket.flush());
                if !waiting.is_empty() {
                    tokio::task::yield_now().await;
                }
            }
        });
        Self(sender)
    }

    pub fn push(&self, socket: &Arc<Socket>, message: Bytes) {
        if socket.queue_push(message) {
            let _ = self.0.send(socket.clone());
        }
    }
}
