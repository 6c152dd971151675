//! The edge's stream to social: it registers sockets, holds their lease, and brings their pushes.
//!
//! Sockets outlive the stream. Each new stream registers them all again; `stream` keeps one open.

mod stream;

use std::{collections::VecDeque, sync::Arc, time::Duration};

use foldhash::HashMap;
use nythros_proto::delivery::{self as proto, AttachRequest, link_event::Event};
use nythros_telemetry::METRICS;
use nythros_types::{Refusal, random_hex};
use parking_lot::Mutex;
use tokio::{
    sync::{Notify, oneshot},
    time::timeout,
};

use crate::{
    Role,
    codec::Codec,
    flusher::Flusher,
    frame::Frame,
    socket::{Close, Socket},
};

const REGISTER_DEADLINE: Duration = Duration::from_secs(5);
const SYNC_DEADLINE: Duration = Duration::from_secs(1);
const SOCKETS_PER_REQUEST: usize = 4_096;

struct Entry {
    socket: Arc<Socket>,
    uid: Box<str>,
    session: u64,
    /// Set until social has first registered the socket.
    waiter: Option<oneshot::Sender<()>>,
    /// Its stream broke, and it has not been told yet.
    missed_pushes: bool,
}

#[derive(Default)]
struct State {
    sockets: HashMap<u64, Entry>,
    attached: bool,
    /// What social has yet to be told.
    opened: Vec<u64>,
    closed: Vec<proto::Socket>,
    last_sync_sent: u64,
    /// By rising number. Those above `last_sync_sent` share the next one.
    sync_waiters: VecDeque<(u64, oneshot::Sender<()>)>,
}

pub struct SocialLink {
    edge_id: String,
    role: Role,
    codec: Codec,
    flusher: Flusher,
    state: Mutex<State>,
    news: Notify,
}

impl SocialLink {
    pub fn new(role: Role, codec: Codec, flusher: Flusher) -> Self {
        Self {
            edge_id: random_hex::<6>(),
            role,
            codec,
            flusher,
            state: Mutex::default(),
            news: Notify::new(),
        }
    }

    /// Returns once the socket gets everything that is sent from then on.
    pub async fn register(&self, socket: Arc<Socket>, uid: &str, session: u64) -> Result<(), Refusal> {
        let (waiter, registered) = oneshot::channel();
        {
            let mut state = self.state.lock();
            state.opened.push(socket.id);
            state.sockets.insert(
                socket.id,
                Entry { socket, uid: uid.into(), session, waiter: Some(waiter), missed_pushes: false },
            );
        }
        self.news.notify_one();
        timeout(REGISTER_DEADLINE, registered)
            .await
            .ok()
            .and_then(Result::ok)
            .ok_or_else(|| Refusal::not_done("social is unreachable"))
    }

    /// For a socket that was spared when its session ended.
    pub fn set_session(&self, id: u64, session: u64) {
        self.state.lock().sockets.entry(id).and_modify(|entry| entry.session = session);
    }

    pub fn unregister(&self, id: u64) {
        let mut state = self.state.lock();
        // One that closes between streams goes with the old stream's lease.
        if let (Some(entry), true) = (state.sockets.remove(&id), state.attached) {
            let closed = self.describe(&entry);
            state.closed.push(closed);
            self.news.notify_one();
        }
    }

    pub fn sockets(&self) -> Vec<Arc<Socket>> {
        self.state.lock().sockets.values().map(|entry| entry.socket.clone()).collect()
    }

    /// Returns once everything published so far is queued on its sockets, or soon if the stream is down.
    pub async fn sync(&self) {
        let (waiter, synced) = oneshot::channel();
        {
            let mut state = self.state.lock();
            if !state.attached {
                return;
            }
            let number = state.last_sync_sent + 1;
            state.sync_waiters.push_back((number, waiter));
        }
        self.news.notify_one();
        let _ = timeout(SYNC_DEADLINE, synced).await;
    }

    /// A new stream is open: it is to be told of every socket.
    fn attach(&self) {
        let mut state = self.state.lock();
        state.opened = state.sockets.keys().copied().collect();
        state.attached = true;
        self.news.notify_one();
    }

    fn detach(&self) {
        let mut state = self.state.lock();
        if std::mem::take(&mut state.attached) {
            METRICS.link_broke("social");
            state.sockets.values_mut().for_each(|entry| entry.missed_pushes = entry.waiter.is_none());
        }
        state.opened.clear();
        state.sync_waiters.clear();
    }

    /// A request that only renews the lease, and is echoed behind everything published so far.
    fn marker(&self) -> AttachRequest {
        let mut state = self.state.lock();
        state.last_sync_sent += 1;
        AttachRequest {
            edge_id: self.edge_id.clone(),
            renew: true,
            sync: state.last_sync_sent,
            ..AttachRequest::default()
        }
    }

    fn next_request(&self, renew: bool) -> AttachRequest {
        let state = &mut *self.state.lock();
        let ids: Vec<u64> = state.opened.drain(..state.opened.len().min(SOCKETS_PER_REQUEST)).collect();
        let opened =
            ids.iter().filter_map(|id| state.sockets.get(id)).map(|entry| self.describe(entry)).collect();
        let closed = state.closed.drain(..state.closed.len().min(SOCKETS_PER_REQUEST)).collect();
        if !state.opened.is_empty() || !state.closed.is_empty() {
            self.news.notify_one();
        }
        let sync =
            renew || state.sync_waiters.back().is_some_and(|(number, _)| *number > state.last_sync_sent);
        state.last_sync_sent += u64::from(sync);
        AttachRequest {
            edge_id: self.edge_id.clone(),
            opened,
            closed,
            renew,
            sync: if sync { state.last_sync_sent } else { 0 },
        }
    }

    fn describe(&self, Entry { socket, uid, session, waiter, .. }: &Entry) -> proto::Socket {
        proto::Socket {
            id: socket.id,
            uid: uid.to_string(),
            role: self.role.name().to_owned(),
            session: *session,
            resumed: waiter.is_none(),
        }
    }

    fn dispatch(&self, events: Vec<Event>) {
        let state = &mut *self.state.lock();
        for event in events {
            match event {
                Event::Delivery(delivery) => {
                    let Some(message) = self.codec.encode_push(delivery.r#type, &delivery.payload_json)
                    else {
                        continue;
                    };
                    delivery
                        .sockets
                        .iter()
                        .filter_map(|id| state.sockets.get(id))
                        .for_each(|entry| self.flusher.push(&entry.socket, message.clone()));
                }
                Event::Eviction(eviction) => {
                    if let Some(entry) = state.sockets.get(&eviction.socket) {
                        entry.socket.close(Close::evicted(&eviction.reason));
                    }
                }
                Event::Retiring(_) => {}
                Event::Registered(id) => {
                    let Some(entry) = state.sockets.get_mut(&id) else { continue };
                    if let Some(waiter) = entry.waiter.take() {
                        let _ = waiter.send(());
                    }
                    if std::mem::take(&mut entry.missed_pushes) && self.codec == Codec::Json {
                        self.flusher.push(&entry.socket, self.codec.encode(&Frame::new("chat:resync")));
                    }
                }
                Event::Synced(number) => {
                    let due = state.sync_waiters.partition_point(|(waiting_for, _)| *waiting_for <= number);
                    state.sync_waiters.drain(..due);
                }
            }
        }
    }
}
