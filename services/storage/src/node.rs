//! One primary: commands that are waiting go out as one pipeline, so they share a write and an fsync.

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use redis::{
    Cmd, ConnectionInfo, PushInfo, PushKind, RedisResult, ServerError, Value, aio::MultiplexedConnection,
};
use tokio::sync::{mpsc, oneshot};

use crate::topology::{connect, timeouts};

const MAX_QUEUED_COMMANDS: usize = 16_384;
/// Well short of a caller's deadline, so that under overload Redis works only for callers who still wait.
const MAX_QUEUE_TIME: Duration = Duration::from_millis(1_500);
const MAX_BATCH_COMMANDS: usize = 512;
const REPLICA_WAIT_MS: u32 = 1_000;

/// Why a command has no reply to show.
#[derive(Clone, Debug)]
pub enum NodeError {
    /// Too much is already waiting. Not sent.
    Full,
    /// Not sent.
    Unreachable(String),
    /// Sent, and may have run.
    Unknown(String),
    /// Ran, but too few replicas are known to hold what it wrote or read.
    Unreplicated,
    Server(ServerError),
}

/// Whether a command may be answered by an equal one in its batch. Only a read may.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    Alone,
    WithEqualReads,
}

type Waiter = oneshot::Sender<Result<Value, NodeError>>;

struct Job {
    command: Cmd,
    /// A key in the command's slot, free to be written.
    fence: Arc<str>,
    queued: Instant,
    sharing: Sharing,
    reply: Waiter,
    /// Those of the equal reads that it stands for.
    others: Vec<Waiter>,
}

impl Job {
    fn answer(self, outcome: Result<Value, NodeError>) {
        self.others.into_iter().for_each(|other| drop(other.send(outcome.clone())));
        let _ = self.reply.send(outcome);
    }
}

pub struct Node {
    pub info: ConnectionInfo,
    jobs: mpsc::Sender<Job>,
}

impl Node {
    pub fn start(info: ConnectionInfo, replicas: u8) -> Arc<Self> {
        let (jobs, queue) = mpsc::channel(MAX_QUEUED_COMMANDS);
        tokio::spawn(Writer { info: info.clone(), replicas, link: None }.run(queue));
        Arc::new(Self { info, jobs })
    }

    pub async fn send(&self, command: Cmd, fence: Arc<str>, sharing: Sharing) -> Result<Value, NodeError> {
        let (reply, replied) = oneshot::channel();
        self.jobs
            .try_send(Job { command, fence, queued: Instant::now(), sharing, reply, others: Vec::new() })
            .map_err(|_| NodeError::Full)?;
        replied.await.unwrap_or_else(|_| Err(NodeError::Unknown("the process is stopping".to_owned())))
    }
}

/// Takes what is waiting, and refuses what has waited too long.
fn gather(first: Job, queue: &mut mpsc::Receiver<Job>) -> Vec<Job> {
    let (now, mut batch, mut reads) = (Instant::now(), Vec::<Job>::new(), HashMap::new());
    for job in std::iter::once(first).chain(std::iter::from_fn(|| queue.try_recv().ok())) {
        if now - job.queued > MAX_QUEUE_TIME {
            job.answer(Err(NodeError::Full));
            continue;
        }
        // None of a batch has been sent, so a shared read still sees every write acknowledged before it was asked for.
        let place = match job.sharing {
            Sharing::Alone => batch.len(),
            Sharing::WithEqualReads => *reads.entry(job.command.get_packed_command()).or_insert(batch.len()),
        };
        match batch.get_mut(place) {
            Some(equal) => equal.others.push(job.reply),
            None => batch.push(job),
        }
        if batch.len() == MAX_BATCH_COMMANDS {
            break;
        }
    }
    batch
}

struct Link {
    connection: MultiplexedConnection,
    lost: Arc<AtomicBool>,
}

struct Writer {
    info: ConnectionInfo,
    replicas: u8,
    link: Option<Link>,
}

impl Writer {
    async fn run(mut self, mut queue: mpsc::Receiver<Job>) {
        while let Some(first) = queue.recv().await {
            let mut batch = gather(first, &mut queue);
            if batch.is_empty() {
                continue;
            }
            match self.send(&mut batch).await {
                Ok((values, replicated)) => {
                    for (job, value) in batch.drain(..).zip(values) {
                        job.answer(match value {
                            Value::ServerError(error) => Err(NodeError::Server(error)),
                            _ if !replicated => Err(NodeError::Unreplicated),
                            value => Ok(value),
                        });
                    }
                }
                Err(error) => {
                    tracing::warn!(redis = %self.info.addr(), ?error, "Redis did not answer");
                    // What queued up behind the failure would only wait out the same timeout in turn.
                    let unsent = NodeError::Unreachable("it stopped answering".to_owned());
                    while let Ok(job) = queue.try_recv() {
                        job.answer(Err(unsent.clone()));
                    }
                    for job in batch.drain(..) {
                        job.answer(Err(error.clone()));
                    }
                }
            }
        }
    }

    /// Gives the replies, and whether enough replicas hold everything up to them.
    async fn send(&mut self, batch: &mut [Job]) -> Result<(Vec<Value>, bool), NodeError> {
        let mut link = match self.link.take().filter(|link| !link.lost.load(Ordering::Relaxed)) {
            Some(link) => link,
            None => self.connect().await.map_err(|error| NodeError::Unreachable(error.to_string()))?,
        };
        let mut pipeline = redis::Pipeline::with_capacity(batch.len() + 2);
        for job in batch.iter_mut() {
            pipeline.add_command(std::mem::take(&mut job.command));
        }
        if self.replicas > 0 {
            // WAIT covers only this connection's writes. The fence is one, so the wait also covers
            // whatever the batch read or repeated from other connections' writes.
            pipeline.cmd("INCR").arg(&*batch[0].fence);
            pipeline.cmd("WAIT").arg(self.replicas).arg(REPLICA_WAIT_MS);
        }
        let sent = link.connection.send_packed_commands(&pipeline, 0, pipeline.len()).await;
        let mut values = sent.map_err(|error| NodeError::Unknown(error.to_string()))?;
        self.link = Some(link);

        let replicated = match values.split_off(batch.len()).as_slice() {
            [] => true,
            // A fence refused for lack of memory still leaves WAIT covering the batch's own writes.
            [Value::ServerError(refused), _] if refused.code() != "OOM" => false,
            [_, Value::Int(acknowledged)] => *acknowledged >= i64::from(self.replicas),
            _ => false,
        };
        Ok((values, replicated))
    }

    async fn connect(&self) -> RedisResult<Link> {
        let lost = Arc::new(AtomicBool::new(false));
        let flag = lost.clone();
        let config = timeouts().set_push_sender(move |push: PushInfo| {
            flag.fetch_or(push.kind == PushKind::Disconnection, Ordering::Relaxed);
            Ok::<(), ()>(())
        });
        Ok(Link { connection: connect(&self.info, &config).await?, lost })
    }
}
