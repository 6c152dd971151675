//! One primary: commands that are waiting go out as one pipeline, so they share a write and an fsync.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use redis::{
    ConnectionInfo, PushInfo, PushKind, RedisResult, ServerError, Value, aio::MultiplexedConnection,
};
use tokio::sync::{mpsc, oneshot};

use crate::{
    batch::{Batch, Outcome, Request, Waiter, outcome_of},
    topology::{connect, timeouts},
};

const MAX_QUEUED_COMMANDS: usize = 16_384;
/// Well short of a caller's deadline, so that under overload Redis works only for callers who still wait.
const MAX_QUEUE_TIME: Duration = Duration::from_millis(1_500);
const MAX_BATCH_REQUESTS: usize = 512;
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

struct Job {
    request: Request,
    /// A key in the request's slot, free to be written.
    fence: Arc<str>,
    queued: Instant,
    waiter: Waiter,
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

    pub async fn send(&self, request: Request, fence: Arc<str>) -> Outcome {
        let (waiter, replied) = oneshot::channel();
        self.jobs
            .try_send(Job { request, fence, queued: Instant::now(), waiter })
            .map_err(|_| NodeError::Full)?;
        replied.await.unwrap_or_else(|_| Err(NodeError::Unknown("the process is stopping".to_owned())))
    }
}

/// Takes what is waiting, and refuses what has waited too long.
fn gather(first: Job, queue: &mut mpsc::Receiver<Job>) -> Batch {
    let (now, mut batch, mut room) = (Instant::now(), Batch::default(), MAX_BATCH_REQUESTS);
    let waiting = std::iter::once(first).chain(std::iter::from_fn(|| queue.try_recv().ok()));
    for Job { request, queued, waiter, .. } in waiting {
        if now - queued > MAX_QUEUE_TIME {
            let _ = waiter.send(Err(NodeError::Full));
            continue;
        }
        batch.add(request, waiter);
        room -= 1;
        if room == 0 {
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
            let fence = first.fence.clone();
            let mut batch = gather(first, &mut queue);
            if batch.is_empty() {
                continue;
            }
            match self.send(&mut batch, &fence).await {
                Ok((values, replicated)) => batch.answer(values.into_iter().map(|value| {
                    outcome_of(value)
                        .and_then(|value| replicated.then_some(value).ok_or(NodeError::Unreplicated))
                })),
                Err(error) => {
                    tracing::warn!(redis = %self.info.addr(), ?error, "Redis did not answer");
                    // What queued up behind the failure would only wait out the same timeout in turn.
                    let unsent = NodeError::Unreachable("it stopped answering".to_owned());
                    while let Ok(job) = queue.try_recv() {
                        let _ = job.waiter.send(Err(unsent.clone()));
                    }
                    batch.answer(std::iter::repeat(Err(error)));
                }
            }
        }
    }

    /// Gives the replies, and whether enough replicas hold everything up to them.
    async fn send(&mut self, batch: &mut Batch, fence: &str) -> Result<(Vec<Value>, bool), NodeError> {
        let mut link = match self.link.take().filter(|link| !link.lost.load(Ordering::Relaxed)) {
            Some(link) => link,
            None => self.connect().await.map_err(|error| NodeError::Unreachable(error.to_string()))?,
        };
        let mut pipeline = redis::Pipeline::new();
        for command in batch.take_commands() {
            pipeline.add_command(command);
        }
        let commands = pipeline.len();
        if self.replicas > 0 {
            // WAIT covers only this connection's writes. The fence is one, so the wait also covers
            // whatever the batch read or repeated from other connections' writes.
            pipeline.cmd("INCR").arg(fence);
            pipeline.cmd("WAIT").arg(self.replicas).arg(REPLICA_WAIT_MS);
        }
        let sent = link.connection.send_packed_commands(&pipeline, 0, pipeline.len()).await;
        let mut values = sent.map_err(|error| NodeError::Unknown(error.to_string()))?;
        self.link = Some(link);

        let replicated = match values.split_off(commands).as_slice() {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_has_waited_too_long_takes_no_room_in_a_batch() {
        let job = |age: Duration| Job {
            request: Request::Alone(redis::cmd("PING")),
            fence: "".into(),
            queued: Instant::now() - age,
            waiter: oneshot::channel().0,
        };
        let (jobs, mut queue) = mpsc::channel(MAX_QUEUED_COMMANDS);
        for age in [2 * MAX_QUEUE_TIME, Duration::ZERO] {
            (0..600).for_each(|_| assert!(jobs.try_send(job(age)).is_ok()));
        }
        let mut batch = gather(job(Duration::ZERO), &mut queue);
        assert_eq!(batch.take_commands().count(), MAX_BATCH_REQUESTS);
    }
}
