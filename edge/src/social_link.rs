//! The edge's stream to social: it registers sockets, holds their lease, and brings their pushes.
//!
//! Sockets outlive the stream. Each new stream registers them all again.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
    time::Duration,
};

use nythros_proto::delivery::{
    self as proto, AttachRequest, link_event::Event, link_service_client::LinkServiceClient,
};
use nythros_serving::Upstream;
use nythros_types::{Refusal, random_hex};
use parking_lot::Mutex;
use tokio::{
    sync::{Notify, mpsc, oneshot},
    time::{Instant, timeout, timeout_at},
};
use tokio_stream::wrappers::ReceiverStream;

use crate::{
    Role,
    codec::Codec,
    socket::{Close, Socket},
};

const RENEW_INTERVAL: Duration = Duration::from_secs(2);
/// Each renewal is echoed. Silence for this long means that pushes may be going missing.
const ECHO_DEADLINE: Duration = Duration::from_secs(5);
const REATTACH_PAUSE: Duration = Duration::from_millis(100);
const REGISTER_DEADLINE: Duration = Duration::from_secs(5);
const SYNC_DEADLINE: Duration = Duration::from_secs(1);
const SOCKETS_PER_REQUEST: usize = 4_096;
const MAX_RESPONSE_BYTES: usize = 64 << 20;

struct Entry {
    socket: Arc<Socket>,
    uid: Box<str>,
    session: u64,
    /// Set until social has first registered the socket.
    waiter: Option<oneshot::Sender<()>>,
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
    state: Mutex<State>,
    news: Notify,
}

impl SocialLink {
    pub fn new(role: Role, codec: Codec) -> Self {
        Self { edge_id: random_hex::<6>(), role, codec, state: Mutex::default(), news: Notify::new() }
    }

    /// Returns once the socket gets everything that is sent from then on.
    pub async fn register(&self, socket: Arc<Socket>, uid: &str, session: u64) -> Result<(), Refusal> {
        let (waiter, registered) = oneshot::channel();
        {
            let mut state = self.state.lock();
            state.opened.push(socket.id);
            state.sockets.insert(socket.id, Entry { socket, uid: uid.into(), session, waiter: Some(waiter) });
        }
        self.news.notify_one();
        timeout(REGISTER_DEADLINE, registered)
            .await
            .ok()
            .and_then(Result::ok)
            .ok_or_else(|| Refusal::not_done("social is unreachable"))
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

    pub async fn maintain(self: Arc<Self>, social: Upstream) {
        let mut client = LinkServiceClient::new(social).max_decoding_message_size(MAX_RESPONSE_BYTES);
        let mut last_cause = String::new();
        loop {
            let Err(cause) = self.attach(&mut client).await;
            {
                let mut state = self.state.lock();
                state.attached = false;
                state.opened.clear();
                state.sync_waiters.clear();
                // Social being away is routine in a rollout or at start; a refused key is not.
                if cause.code != tonic::Code::Unavailable && cause.to_string() != last_cause {
                    tracing::warn!(%cause, "the link to social ended; attaching again");
                }
            }
            last_cause = cause.to_string();
            tokio::time::sleep(REATTACH_PAUSE).await;
        }
    }

    async fn attach(
        &self,
        client: &mut LinkServiceClient<Upstream>,
    ) -> Result<std::convert::Infallible, Refusal> {
        let (requests, outgoing) = mpsc::channel(1);
        let mut responses = client.attach(ReceiverStream::new(outgoing)).await?.into_inner();
        {
            let mut state = self.state.lock();
            state.opened = state.sockets.keys().copied().collect();
            state.attached = true;
        }
        let upward = async {
            let mut renew_at = Instant::now();
            while let Ok(slot) = requests.reserve().await {
                let _ = timeout_at(renew_at, self.news.notified()).await;
                let renew = Instant::now() >= renew_at;
                if renew {
                    renew_at = Instant::now() + RENEW_INTERVAL;
                }
                slot.send(self.next_request(renew));
            }
            // The reason comes down the other half.
            std::future::pending().await
        };
        let downward = async {
            let mut deadline = Instant::now() + ECHO_DEADLINE;
            loop {
                let response = timeout_at(deadline, responses.message())
                    .await
                    .map_err(|_| Refusal::not_done("social stopped echoing"))??;
                let events = response.ok_or_else(|| Refusal::not_done("social ended the stream"))?.events;
                if self.dispatch(events.into_iter().filter_map(|event| event.event)) {
                    deadline = Instant::now() + ECHO_DEADLINE;
                }
            }
        };
        tokio::select! {
            never = upward => never,
            failure = downward => failure,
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

    fn describe(&self, Entry { socket, uid, session, waiter }: &Entry) -> proto::Socket {
        proto::Socket {
            id: socket.id,
            uid: uid.to_string(),
            role: self.role.name().to_owned(),
            session: *session,
            resumed: waiter.is_none(),
        }
    }

    /// Returns whether any of the events echoed something that this edge sent.
    fn dispatch(&self, events: impl Iterator<Item = Event>) -> bool {
        let state = &mut *self.state.lock();
        let mut echoed = false;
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
                        .for_each(|entry| entry.socket.push(message.clone()));
                }
                Event::Eviction(eviction) => {
                    if let Some(entry) = state.sockets.get(&eviction.socket) {
                        entry.socket.close(Close::evicted(&eviction.reason));
                    }
                }
                Event::Registered(id) => {
                    echoed = true;
                    if let Some(waiter) = state.sockets.get_mut(&id).and_then(|entry| entry.waiter.take()) {
                        let _ = waiter.send(());
                    }
                }
                Event::Synced(number) => {
                    echoed = true;
                    let due = state.sync_waiters.partition_point(|(waiting_for, _)| *waiting_for <= number);
                    state.sync_waiters.drain(..due);
                }
            }
        }
        echoed
    }
}
