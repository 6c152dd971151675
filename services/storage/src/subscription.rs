//! Sharded Pub/Sub with a bounded buffer. It ends at the first gap rather than hide one.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use nythros_telemetry::{METRICS, metrics::Queue};
use parking_lot::Mutex;
use redis::{ConnectionInfo, PushInfo, PushKind, RedisResult, Value, aio::MultiplexedConnection};
use tokio::sync::mpsc;

use crate::topology::{connect, timeouts};

const MAX_BUFFERED_BYTES: usize = 64 << 20;

pub struct Subscription {
    messages: mpsc::UnboundedReceiver<Vec<u8>>,
    buffered_bytes: Arc<AtomicUsize>,
    _connection: MultiplexedConnection,
}

impl Subscription {
    pub(crate) async fn open(info: &ConnectionInfo, channels: &[&str]) -> RedisResult<Self> {
        let (sender, messages) = mpsc::unbounded_channel();
        let sender = Mutex::new(Some(sender));
        let buffered_bytes = Arc::new(AtomicUsize::new(0));
        let buffered = buffered_bytes.clone();
        let config = timeouts().set_push_sender(move |mut push: PushInfo| {
            let mut sender = sender.lock();
            match (push.kind, push.data.pop(), &*sender) {
                (PushKind::SSubscribe, ..) => {}
                (PushKind::SMessage, Some(Value::BulkString(message)), Some(open)) => {
                    if buffered.fetch_add(message.len(), Ordering::Relaxed) < MAX_BUFFERED_BYTES {
                        let _ = open.send(message);
                    } else {
                        METRICS.dropped(Queue::PubSub);
                        *sender = None;
                    }
                }
                // A lost connection, or a slot that moved away.
                _ => *sender = None,
            }
            Ok::<(), ()>(())
        });
        let mut connection = connect(info, &config).await?;
        for channel in channels {
            redis::cmd("SSUBSCRIBE").arg(channel).exec_async(&mut connection).await?;
        }
        Ok(Self { messages, buffered_bytes, _connection: connection })
    }

    /// Waits for messages and appends up to `limit` of them. False once messages may have been missed.
    pub async fn receive(&mut self, into: &mut Vec<Vec<u8>>, limit: usize) -> bool {
        let before = into.len();
        let received = self.messages.recv_many(into, limit).await;
        self.buffered_bytes.fetch_sub(into[before..].iter().map(Vec::len).sum(), Ordering::Relaxed);
        received > 0
    }
}
