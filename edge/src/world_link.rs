//! The map edge's streams to the worlds that own its players' channels.

mod frames;

use std::{sync::Arc, time::Duration};

use foldhash::HashMap;
use futures_util::StreamExt;
use nythros_proto::{
    session::Assignment,
    world::{
        Command, Enter, PlayRequest, PlayResponse, command::Action, event::Event,
        world_service_client::WorldServiceClient,
    },
};
use nythros_serving::{ClientConfig, Upstream};
use nythros_telemetry::METRICS;
use nythros_types::Refusal;
use parking_lot::Mutex;
use tokio::{
    sync::{mpsc, oneshot},
    time::timeout,
};
use tokio_stream::wrappers::ReceiverStream;
use tonic::Code;
use tungstenite::protocol::frame::coding::{Data, OpCode};

use crate::{
    codec::{binary, websocket},
    flusher::Flusher,
    socket::{Close, Socket},
};

const MAX_QUEUED_COMMANDS: usize = 16_384;
const COMMANDS_PER_REQUEST: usize = 1_024;
const MAX_TICK_BYTES: usize = 256 << 20;
const ENTER_DEADLINE: Duration = Duration::from_secs(5);
const CATCH_UP_DEADLINE: Duration = Duration::from_secs(2);

struct Entry {
    socket: Arc<Socket>,
    /// Told the entity id, or why the player was turned away.
    entering: Option<oneshot::Sender<Result<String, String>>>,
    /// Dropped when this sync number comes back.
    syncing: Option<(u64, oneshot::Sender<()>)>,
}

struct WorldLink {
    commands: mpsc::Sender<Command>,
    flusher: Flusher,
    /// `None` once the stream has ended.
    seats: Mutex<Option<HashMap<u64, Entry>>>,
}

pub struct Worlds {
    client: ClientConfig,
    flusher: Flusher,
    links: Mutex<HashMap<String, Arc<WorldLink>>>,
}

impl Worlds {
    pub fn new(client: ClientConfig, flusher: Flusher) -> Self {
        Self { client, flusher, links: Mutex::default() }
    }

    /// Puts a socket on the stream to the world at this address, opening one if there is none.
    pub fn seat(&self, address: &str, socket: Arc<Socket>) -> Result<WorldSeat, Refusal> {
        let mut links = self.links.lock();
        links.retain(|_, link| link.seats.lock().is_some());
        if !links.contains_key(address) {
            let world = self
                .client
                .connect_plain("world", address)
                .map_err(|error| Refusal::not_done(error.to_string()))?;
            let (commands, queue) = mpsc::channel(MAX_QUEUED_COMMANDS);
            let link = Arc::new(WorldLink {
                commands,
                flusher: self.flusher.clone(),
                seats: Mutex::new(Some(HashMap::default())),
            });
            tokio::spawn(link.clone().run(world, queue));
            links.insert(address.to_owned(), link);
        }
        let (link, id) = (links[address].clone(), socket.id);
        link.seats
            .lock()
            .as_mut()
            .map(|seats| seats.insert(id, Entry { socket, entering: None, syncing: None }));
        Ok(WorldSeat { link, id, syncs: 0, has_work_pending: false })
    }
}

/// One player's place on a stream.
pub struct WorldSeat {
    link: Arc<WorldLink>,
    id: u64,
    syncs: u64,
    has_work_pending: bool,
}

impl WorldSeat {
    /// Gives the player's entity id.
    pub async fn enter(
        &mut self,
        uid: String,
        session: u64,
        Assignment { map_id, channel_id, .. }: Assignment,
    ) -> Result<String, Refusal> {
        let (waiter, entered) = oneshot::channel();
        self.update(|entry| entry.entering = Some(waiter));
        self.command(Action::Enter(Enter { uid, session, map_id, channel_id }), None).await;
        match timeout(ENTER_DEADLINE, entered).await {
            Ok(Ok(outcome)) => outcome.map_err(|reason| Refusal {
                reason: reason.into(),
                ..Refusal::new(Code::PermissionDenied, "", "")
            }),
            _ => Err(Refusal::not_done("the world is unreachable")),
        }
    }

    pub async fn command(&mut self, action: Action, request_id: Option<String>) {
        self.has_work_pending |=
            matches!(action, Action::Attack(_) | Action::Pickup(_) | Action::Talk(_) | Action::Equipment(_));
        // If the stream has ended, it has closed the socket.
        let _ = self.link.commands.send(Command { socket: self.id, request_id, action: Some(action) }).await;
    }

    /// Waits until the player's earlier commands have reached the other services, and their frames the socket.
    pub async fn catch_up(&mut self) {
        if !std::mem::take(&mut self.has_work_pending) {
            return;
        }
        self.syncs += 1;
        let (waiter, synced) = oneshot::channel();
        self.update(|entry| entry.syncing = Some((self.syncs, waiter)));
        self.command(Action::Sync(self.syncs), None).await;
        let _ = timeout(CATCH_UP_DEADLINE, synced).await;
    }

    pub async fn leave(mut self) {
        self.link.seats.lock().as_mut().map(|seats| seats.remove(&self.id));
        self.command(Action::Leave(true), None).await;
    }

    fn update(&self, change: impl FnOnce(&mut Entry)) {
        self.link.seats.lock().as_mut().and_then(|seats| seats.get_mut(&self.id)).map(change);
    }
}

impl WorldLink {
    async fn run(self: Arc<Self>, world: Upstream, queue: mpsc::Receiver<Command>) {
        let playing = async {
            let requests = ReceiverStream::new(queue)
                .ready_chunks(COMMANDS_PER_REQUEST)
                .map(|commands| PlayRequest { commands });
            let mut ticks = WorldServiceClient::new(world)
                .max_decoding_message_size(MAX_TICK_BYTES)
                .play(requests)
                .await?
                .into_inner();
            while let Some(tick) = ticks.message().await? {
                self.deliver(tick);
            }
            Ok::<(), tonic::Status>(())
        };
        if let Err(status) = playing.await {
            tracing::warn!(cause = status.message(), "the link to a world ended");
        }
        METRICS.link_broke("world");
        // Their entities are gone. Those still entering are answered by their dropped waiter.
        let seats = self.seats.lock().take().unwrap_or_default();
        seats
            .values()
            .filter(|entry| entry.entering.is_none())
            .for_each(|entry| entry.socket.close(Close::RECONNECT));
    }

    fn deliver(&self, tick: PlayResponse) {
        let encoded: Vec<Option<Vec<u8>>> =
            tick.events.iter().map(|event| frames::of(event).as_ref().map(binary::encode_frame)).collect();
        let mut seats = self.seats.lock();
        let mut queued: Vec<&[u8]> = Vec::new();
        for packet in &tick.packets {
            let Some(entry) = seats.as_mut().and_then(|seats| seats.get_mut(&packet.socket)) else {
                continue;
            };
            for index in packet.events.iter().map(|index| *index as usize) {
                let Some(event) = tick.events.get(index).and_then(|event| event.event.as_ref()) else {
                    continue;
                };
                match (&encoded[index], event) {
                    // An `error` travels alone.
                    (Some(frame), Event::MoveRejected(_) | Event::Failed(_)) => {
                        entry.flush(&self.flusher, &mut queued);
                        entry.flush(&self.flusher, &mut vec![frame]);
                    }
                    (Some(frame), _) => queued.push(frame),
                    (None, signal) => {
                        entry.flush(&self.flusher, &mut queued);
                        entry.signal(signal);
                    }
                }
            }
            entry.flush(&self.flusher, &mut queued);
        }
    }
}

impl Entry {
    fn flush(&self, flusher: &Flusher, frames: &mut Vec<&[u8]>) {
        if !frames.is_empty() {
            flusher
                .push(&self.socket, websocket::message(OpCode::Data(Data::Binary), &binary::packet(frames)));
            frames.clear();
        }
    }

    fn signal(&mut self, event: &Event) {
        match (event, self.entering.take()) {
            (Event::Admitted(id), Some(waiter)) => drop(waiter.send(Ok(id.clone()))),
            (Event::Dismissed(reason), Some(waiter)) => drop(waiter.send(Err(reason.clone()))),
            (Event::Dismissed(reason), None) => self.socket.close(Close::evicted(reason)),
            (Event::Synced(number), _) => drop(self.syncing.take_if(|(awaited, _)| awaited == number)),
            _ => {}
        }
    }
}
