//! Groups of sockets that talk, on any system. Every message must reach everyone else in its group
//! whole, once and in order.

use std::{
    cell::RefCell,
    pin::pin,
    rc::Rc,
    time::{Duration, Instant},
};

use futures_util::{
    SinkExt, StreamExt,
    stream::{SplitSink, SplitStream},
};
use nythros_tests::{PATIENCE, Socket};
use tokio::{sync::mpsc, task::JoinSet};
use tokio_tungstenite::tungstenite::Message;

use crate::run::{Latencies, micros_since};

/// A text is this mark, the number of the message in eight digits, and filler.
const MARK: &[u8] = b"@~@";
const TEXT_BYTES: usize = 100;
const FILLER: &str =
    "the quick brown fox jumps over the lazy dog and then it runs off into the woods once more";
const _: () = assert!(MARK.len() + 8 + FILLER.len() == TEXT_BYTES);

/// Puts a text into the system's own envelope.
type Wrap = Box<dyn Fn(&str) -> Message>;

pub struct Talker {
    pub socket: Socket,
    pub wrap: Wrap,
}

struct Flight {
    sender: usize,
    due: Instant,
    missing: usize,
}

#[derive(Default)]
struct Tally {
    flights: Vec<Flight>,
    latencies: Latencies,
}

/// The sender of a message that has now reached everyone, or what went wrong.
type Landing = Result<usize, String>;

pub struct Conversation {
    group_size: usize,
    mouths: Vec<(SplitSink<Socket, Message>, Wrap)>,
    tally: Rc<RefCell<Tally>>,
    landings: mpsc::UnboundedReceiver<Landing>,
    in_flight: usize,
    _ears: JoinSet<()>,
}

impl Conversation {
    /// Neighbours in `talkers` form the groups.
    pub fn new(talkers: Vec<Talker>, group_size: usize) -> Self {
        let (tally, mut ears, mut mouths) = (Rc::<RefCell<Tally>>::default(), JoinSet::new(), Vec::new());
        let (landed, landings) = mpsc::unbounded_channel();
        for (index, Talker { socket, wrap }) in talkers.into_iter().enumerate() {
            let (sink, stream) = socket.split();
            mouths.push((sink, wrap));
            let ear =
                Ear { index, heard: vec![None; group_size], tally: tally.clone(), landed: landed.clone() };
            ears.spawn_local(ear.listen(stream));
        }
        Self { group_size, mouths, tally, landings, in_flight: 0, _ears: ears }
    }

    /// Each of `senders` talkers speaks again as soon as its last message has reached everyone.
    pub async fn flood(&mut self, senders: usize, duration: Duration) -> Latencies {
        let end = Instant::now() + duration;
        for sender in 0..senders {
            self.speak(sender * self.mouths.len() / senders, Instant::now()).await;
        }
        while Instant::now() < end {
            let sender = self.landing().await;
            self.speak(sender, Instant::now()).await;
        }
        self.finish().await
    }

    /// Speaks on a schedule. Latency counts from when a message was due, however late it was sent.
    pub async fn pace(&mut self, per_second: u32, until: impl Future) -> Latencies {
        let (mut until, started) = (pin!(until), Instant::now());
        for turn in 0.. {
            let due = started + Duration::from_secs(1) * turn / per_second;
            tokio::select! {
                biased;
                () = tokio::time::sleep_until(due.into()) => self.speak(turn as usize % self.mouths.len(), due).await,
                _ = &mut until, if turn > 0 => break,
            }
        }
        self.finish().await
    }

    async fn speak(&mut self, sender: usize, due: Instant) {
        let number = self.tally.borrow().flights.len();
        self.tally.borrow_mut().flights.push(Flight { sender, due, missing: self.group_size - 1 });
        self.in_flight += 1;
        let (sink, wrap) = &mut self.mouths[sender];
        sink.send(wrap(&format!("@~@{number:08}{FILLER}"))).await.expect("the socket stays open");
    }

    async fn landing(&mut self) -> usize {
        let landing = tokio::time::timeout(PATIENCE, self.landings.recv()).await.ok().flatten();
        self.in_flight -= 1;
        landing.expect("a message was lost").unwrap_or_else(|fault| panic!("{fault}"))
    }

    async fn finish(&mut self) -> Latencies {
        while self.in_flight > 0 || !self.landings.is_empty() {
            self.landing().await;
        }
        std::mem::take(&mut self.tally.borrow_mut().latencies)
    }
}

struct Ear {
    index: usize,
    /// The last message from each member of the group.
    heard: Vec<Option<u32>>,
    tally: Rc<RefCell<Tally>>,
    landed: mpsc::UnboundedSender<Landing>,
}

impl Ear {
    async fn listen(mut self, mut stream: SplitStream<Socket>) {
        // NATS may cut a message anywhere.
        let (marks, mut unread) = (memchr::memmem::Finder::new(MARK), Vec::new());
        let fault = 'listening: loop {
            match stream.next().await {
                Some(Ok(message)) if !message.is_close() => unread.extend_from_slice(&message.into_data()),
                ended => break format!("a socket ended with {ended:?}"),
            }
            if unread.starts_with(br#"{"type":"error"#) || unread.starts_with(br#"{"type":"chat:error"#) {
                break format!("a message was refused: {}", String::from_utf8_lossy(&unread));
            }
            let mut read = 0;
            while let Some(start) = marks.find(&unread[read..]).map(|at| read + at) {
                let Some(text) = unread.get(start..start + TEXT_BYTES) else { break };
                if self.hear(text).is_none() {
                    break 'listening format!("a wrong, repeated or late delivery: {}", text.escape_ascii());
                }
                read = start + TEXT_BYTES;
            }
            let may_start = unread[read..].iter().position(|byte| *byte == MARK[0]);
            unread.drain(..may_start.map_or(unread.len(), |at| read + at));
        };
        let _ = self.landed.send(Err(fault));
    }

    fn hear(&mut self, text: &[u8]) -> Option<()> {
        let digits = text[MARK.len()..].strip_suffix(FILLER.as_bytes())?;
        let number: u32 = str::from_utf8(digits).ok()?.parse().ok()?;
        let (tally, size) = (&mut *self.tally.borrow_mut(), self.heard.len());
        let flight = tally.flights.get_mut(number as usize)?;
        // Nakama echoes a message to its sender.
        if flight.sender == self.index {
            return Some(());
        }
        let is_new = self.heard[flight.sender % size].replace(number) < Some(number);
        (is_new && flight.sender / size == self.index / size).then_some(())?;
        tally.latencies.push(micros_since(flight.due));
        flight.missing -= 1;
        if flight.missing == 0 {
            let _ = self.landed.send(Ok(flight.sender));
        }
        Some(())
    }
}
