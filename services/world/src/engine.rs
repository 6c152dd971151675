//! The task that owns every channel. It never waits for another service: `queues` runs those calls beside it.

mod queues;

use std::{
    collections::{HashMap, VecDeque},
    time::Duration,
};

use nythros_proto::{
    feed::{EquipmentChanged, Kicked},
    world::{Command, Enter, PlayResponse, command::Action, event::Event},
};
use nythros_serving::process::Lifecycle;
use nythros_telemetry::{METRICS, metrics::Queue};
use nythros_types::PlayerId;
use tokio::{
    sync::{mpsc, oneshot},
    time::MissedTickBehavior,
};
use tonic::Status;

use crate::{
    channel::{Channel, TICKS_PER_SECOND, Turn, Vitals},
    errands::{Errand, Outcome, Services, Task},
    frames::{Asker, Client, Frames},
};

const TICK: Duration = Duration::from_millis(1000 / TICKS_PER_SECOND);
const INBOX_MESSAGES: usize = 4_096;
/// How long hit points and position outlast a player's socket.
const VITALS_TICKS: u64 = 30 * TICKS_PER_SECOND;

pub type Inbox = mpsc::Sender<Message>;
pub type LinkSender = mpsc::Sender<Result<PlayResponse, Status>>;

pub enum Message {
    LinkOpened(u32, LinkSender),
    Commands(u32, Vec<Command>),
    LinkClosed(u32),
    /// Asks for each channel's number of players.
    Count(oneshot::Sender<Vec<u32>>),
    /// For each channel, whether this process holds its lease.
    Owned(Vec<bool>),
    Kicked(Kicked),
    Equipped(EquipmentChanged),
    /// The feed has a gap.
    Reload,
    Stalled(PlayerId),
    Finished(PlayerId, Outcome),
}

struct Seat {
    uid: PlayerId,
    session: u64,
    channel: usize,
}

pub struct Engine {
    channels: Vec<Channel>,
    owned: Vec<bool>,
    turn: Turn,
    links: HashMap<u32, LinkSender>,
    seats: HashMap<Client, Seat>,
    clients: HashMap<PlayerId, Client>,
    absent: HashMap<PlayerId, (u64, Vitals)>,
    queues: HashMap<PlayerId, queues::Queue>,
    /// Errands that wait for a place in `queues`, each with its channel.
    unqueued: VecDeque<(usize, Errand)>,
    entries: u64,
    services: Services,
    inbox: Inbox,
    messages: mpsc::Receiver<Message>,
}

impl Engine {
    pub fn new(channels: Vec<Channel>, services: Services) -> (Self, Inbox) {
        let (inbox, messages) = mpsc::channel(INBOX_MESSAGES);
        let engine = Self {
            owned: vec![true; channels.len()],
            channels,
            turn: Turn { tick: 1, dice: rand::make_rng(), frames: Frames::default(), errands: Vec::new() },
            links: HashMap::new(),
            seats: HashMap::new(),
            clients: HashMap::new(),
            absent: HashMap::new(),
            queues: HashMap::new(),
            unqueued: VecDeque::new(),
            entries: 0,
            services,
            inbox: inbox.clone(),
            messages,
        };
        (engine, inbox)
    }

    /// Runs until the process is stopping and the errands under way have finished or stalled.
    pub async fn run(mut self, lifecycle: Lifecycle) {
        let mut ticks = tokio::time::interval(TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
        loop {
            tokio::select! {
                biased;
                due = ticks.tick() => {
                    if lifecycle.stopping.is_cancelled() && self.queues.values().all(|queue| queue.stalled) {
                        self.set_owned(vec![false; self.channels.len()]);
                        return self.tick();
                    }
                    self.tick();
                    METRICS.tick(due.elapsed(), self.seats.len());
                }
                Some(message) = self.messages.recv() => self.handle(message),
            }
        }
    }

    fn tick(&mut self) {
        for channel in &mut self.channels {
            channel.tick(&mut self.turn);
        }
        for (link, response) in self.turn.frames.take() {
            if self.links.get(&link).is_some_and(|sender| sender.try_send(Ok(response)).is_err()) {
                tracing::warn!(link, "dropped an edge that does not keep up");
                METRICS.dropped(Queue::WorldLink);
                self.close_link(link);
            }
        }
        self.turn.tick += 1;
        if self.turn.tick.is_multiple_of(TICKS_PER_SECOND) {
            self.absent.retain(|_, (left, _)| *left + VITALS_TICKS > self.turn.tick);
        }
    }

    fn handle(&mut self, message: Message) {
        match message {
            Message::LinkOpened(link, sender) => drop(self.links.insert(link, sender)),
            Message::Commands(link, commands) if self.links.contains_key(&link) => {
                commands.into_iter().for_each(|command| self.command(link, command))
            }
            Message::Commands(..) => {}
            Message::LinkClosed(link) => self.close_link(link),
            Message::Count(counts) => drop(
                counts.send(self.channels.iter().map(|channel| channel.clients().len() as u32).collect()),
            ),
            Message::Owned(owned) => self.set_owned(owned),
            Message::Kicked(Kicked { uid, session, reason }) => {
                if let Some(client) =
                    self.client_of(uid).filter(|client| self.seats[client].session < session)
                {
                    self.dismiss(client, &reason);
                }
            }
            Message::Equipped(EquipmentChanged { uid, equipment }) => {
                if let Some(client) = self.client_of(uid) {
                    self.channels[self.seats[&client].channel].wear(
                        client,
                        &equipment.unwrap_or_default(),
                        true,
                        &mut self.turn,
                    );
                }
            }
            Message::Reload => {
                for (client, seat) in &self.seats {
                    let errand = Errand::new(
                        &seat.uid,
                        &Asker { client: *client, request_id: None },
                        Task::LoadEquipment,
                    );
                    self.unqueued.push_back((seat.channel, errand));
                }
            }
            Message::Stalled(uid) => self.stall(&uid),
            Message::Finished(uid, outcome) => self.finish(&uid, outcome),
        }
        self.start_errands();
    }

    fn command(&mut self, link: u32, Command { socket, request_id, action }: Command) {
        let asker = Asker { client: Client { link, socket }, request_id };
        let (Some(seat), Some(action)) = (self.seats.get(&asker.client), action.clone()) else {
            if let Some(Action::Enter(enter)) = action {
                self.enter(&asker, enter);
            }
            return;
        };
        let index = seat.channel;
        let (channel, turn) = (&mut self.channels[index], &mut self.turn);
        match action {
            Action::Enter(_) => {}
            Action::Leave(_) => self.remove(asker.client),
            Action::Move(step) => channel.step(&asker, step.dx, step.dy, turn),
            Action::Attack(target_id) => channel.attack(&asker, &target_id, turn),
            Action::Pickup(drop_id) => channel.pick_up(&asker, drop_id, None, turn),
            Action::Talk(npc_id) => channel.talk(&asker, &npc_id, turn),
            Action::Revive(_) => channel.revive(&asker, turn),
            Action::Equipment(equipment) => channel.wear(asker.client, &equipment, true, turn),
            Action::Sync(number) => turn.errands.push(Errand::new(&seat.uid, &asker, Task::Sync(number))),
        }
        self.collect_errands(index);
    }

    fn enter(&mut self, asker: &Asker, Enter { uid, session, map_id, channel_id }: Enter) {
        let named = self
            .channels
            .iter()
            .position(|channel| channel.map().id.as_str() == map_id && channel.id.as_str() == channel_id);
        let (Ok(uid), Some(index)) = (PlayerId::parse("uid", uid), named.filter(|index| self.owned[*index]))
        else {
            return self.turn.frames.answer(asker, Event::Dismissed("draining".to_owned()));
        };
        match self.clients.get(&uid).map(|older| (*older, self.seats[older].session)) {
            Some((_, held)) if held > session => {
                return self.turn.frames.answer(asker, Event::Dismissed("logged_in_elsewhere".to_owned()));
            }
            Some((older, held)) => {
                self.dismiss(older, if held == session { "replaced" } else { "logged_in_elsewhere" })
            }
            None => {}
        }
        if self.channels[index].is_full() {
            return self.turn.frames.answer(asker, Event::Dismissed("map_full".to_owned()));
        }
        self.entries += 1;
        let vitals = self.absent.remove(&uid).map(|(_, vitals)| vitals);
        self.channels[index].enter(
            asker,
            uid.clone(),
            format!("{uid}@{}", self.entries),
            vitals,
            &mut self.turn,
        );
        self.clients.insert(uid.clone(), asker.client);
        self.seats.insert(asker.client, Seat { uid, session, channel: index });
        self.collect_errands(index);
    }

    fn client_of(&self, uid: String) -> Option<Client> {
        self.clients.get(&PlayerId::parse("uid", uid).ok()?).copied()
    }

    fn set_owned(&mut self, owned: Vec<bool>) {
        let lost = self.channels.iter().zip(&owned).filter(|(_, owned)| !**owned);
        for client in lost.flat_map(|(channel, _)| channel.clients()).collect::<Vec<_>>() {
            self.dismiss(client, "draining");
        }
        self.owned = owned;
    }

    fn close_link(&mut self, link: u32) {
        self.links.remove(&link);
        for client in self.seats.keys().copied().filter(|client| client.link == link).collect::<Vec<_>>() {
            self.remove(client);
        }
    }

    fn dismiss(&mut self, client: Client, reason: &str) {
        self.remove(client);
        self.turn.frames.tell([client], Event::Dismissed(reason.to_owned()));
    }

    fn remove(&mut self, client: Client) {
        let Some(seat) = self.seats.remove(&client) else { return };
        self.clients.remove(&seat.uid);
        if let Some(vitals) = self.channels[seat.channel].leave(client, &mut self.turn) {
            self.absent.insert(seat.uid, (self.turn.tick, vitals));
        }
    }
}
