//! Turns the requests that are waiting into as few commands as will do.

use std::{hash::BuildHasher, sync::Arc};

use foldhash::HashMap;
use redis::{Arg, Cmd, Value};
use tokio::sync::oneshot;

use crate::node::NodeError;

/// These keep one run of a script short, since Redis serves nobody else meanwhile.
const MAX_TURNS: usize = 64;
const MAX_TURNS_BYTES: usize = 128 << 10;

pub type Outcome = Result<Value, NodeError>;
pub type Waiter = oneshot::Sender<Outcome>;

pub enum Request {
    Alone(Cmd),
    /// A read that an equal one may answer. None of a batch has been sent, so it still sees every write
    /// that was acknowledged before it was asked for.
    Popular(Cmd),
    Turn(Turn),
}

/// One call of a joint script; see `lua/turns.lua`.
pub struct Turn {
    hash: Arc<str>,
    /// The common keys, the call's own keys, then its arguments.
    values: Cmd,
    common_keys: usize,
    keys: usize,
    bytes: usize,
}

impl Turn {
    pub fn new(hash: Arc<str>, keys: &[&str], own_keys: usize, arguments: &[u8], extra: &[&[u8]]) -> Self {
        let all = || keys.iter().map(|key| key.as_bytes()).chain([arguments]).chain(extra.iter().copied());
        let bytes = all().map(<[u8]>::len).sum();
        let mut values = Cmd::with_capacity(all().count(), bytes);
        values.arg(keys).arg(arguments).arg(extra);
        Self { hash, values, common_keys: keys.len() - own_keys, keys: keys.len(), bytes }
    }

    /// The turns must be able to share a run.
    pub fn command(verb: &str, code: &str, turns: &[Self]) -> Cmd {
        let first = &turns[0];
        let own_keys = turns.iter().flat_map(|turn| turn.values().take(turn.keys).skip(turn.common_keys));
        let arguments = turns.iter().flat_map(|turn| turn.values().skip(turn.keys));
        let bytes: usize = turns.iter().map(|turn| turn.bytes).sum();
        let mut command = Cmd::with_capacity(4 + turns.len() * first.values().count(), 64 + bytes);
        command.arg(verb).arg(code).arg(first.common_keys + turns.len() * (first.keys - first.common_keys));
        for value in first.common().chain(own_keys).chain(arguments) {
            command.arg(value);
        }
        command.arg(turns.len());
        command
    }

    fn values(&self) -> impl Iterator<Item = &[u8]> {
        self.values
            .args_iter()
            .filter_map(|value| if let Arg::Simple(bytes) = value { Some(bytes) } else { None })
    }

    fn common(&self) -> impl Iterator<Item = &[u8]> {
        self.values().take(self.common_keys)
    }

    fn can_share_a_run_with(&self, other: &Self) -> bool {
        self.hash == other.hash && self.common().eq(other.common())
    }
}

enum Work {
    Command(Cmd),
    Turns { turns: Vec<Turn>, bytes: usize },
}

/// Commands to send, each with those who wait for it.
#[derive(Default)]
pub struct Batch {
    entries: Vec<(Work, Vec<Waiter>)>,
    reads: HashMap<Vec<u8>, usize>,
    /// The last run of each script and first key, by a hash of the two.
    runs: HashMap<u64, usize>,
}

impl Batch {
    pub fn add(&mut self, request: Request, waiter: Waiter) {
        let end = self.entries.len();
        match request {
            Request::Alone(command) => self.entries.push((Work::Command(command), vec![waiter])),
            Request::Popular(command) => {
                let place = *self.reads.entry(command.get_packed_command()).or_insert(end);
                match self.entries.get_mut(place) {
                    Some((_, waiters)) => waiters.push(waiter),
                    None => self.entries.push((Work::Command(command), vec![waiter])),
                }
            }
            Request::Turn(turn) => {
                let kind = self.runs.hasher().hash_one((&turn.hash, turn.common().next()));
                let place = self.runs.entry(kind).or_insert(end);
                match self.entries.get_mut(*place) {
                    Some((Work::Turns { turns, bytes }, waiters))
                        if turns.len() < MAX_TURNS
                            && *bytes + turn.bytes <= MAX_TURNS_BYTES
                            && turn.can_share_a_run_with(&turns[0]) =>
                    {
                        *bytes += turn.bytes;
                        turns.push(turn);
                        waiters.push(waiter);
                    }
                    _ => {
                        *place = end;
                        self.entries
                            .push((Work::Turns { bytes: turn.bytes, turns: vec![turn] }, vec![waiter]));
                    }
                }
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn take_commands(&mut self) -> impl Iterator<Item = Cmd> {
        self.entries.iter_mut().map(|(work, _)| match work {
            Work::Command(command) => std::mem::take(command),
            Work::Turns { turns, .. } => Turn::command("EVALSHA", &turns[0].hash, turns),
        })
    }

    /// Takes an outcome for each command.
    pub fn answer(self, outcomes: impl Iterator<Item = Outcome>) {
        for ((work, waiters), outcome) in self.entries.into_iter().zip(outcomes) {
            match (work, outcome) {
                (Work::Turns { .. }, Ok(Value::Array(replies))) => {
                    hand_out(waiters, replies.into_iter().map(outcome_of));
                }
                (_, outcome) => {
                    let outcomes = std::iter::repeat_n(outcome, waiters.len());
                    hand_out(waiters, outcomes);
                }
            }
        }
    }
}

pub fn outcome_of(reply: Value) -> Outcome {
    match reply {
        Value::ServerError(error) => Err(NodeError::Server(error)),
        reply => Ok(reply),
    }
}

fn hand_out(waiters: Vec<Waiter>, outcomes: impl Iterator<Item = Outcome>) {
    waiters.into_iter().zip(outcomes).for_each(|(waiter, outcome)| drop(waiter.send(outcome)));
}
