//! A service's pushes to players. They are best effort, and those that are waiting travel in one call.

use nythros_proto::delivery::{Notice, NotifyRequest, push_service_client::PushServiceClient};
use nythros_telemetry::{METRICS, metrics::Queue};
use serde::Serialize;
use tokio::sync::mpsc;

use crate::Upstream;

const MAX_WAITING: usize = 16_384;
const MAX_PER_CALL: usize = 1_000;
/// With the largest notice on top, this stays below a gRPC message's limit.
const MAX_BYTES_PER_CALL: usize = 1 << 20;

pub struct Herald(mpsc::Sender<Notice>);

impl Herald {
    pub fn start(social: Upstream) -> Self {
        let (notices, mut waiting) = mpsc::channel::<Notice>(MAX_WAITING);
        tokio::spawn(async move {
            let mut social = PushServiceClient::new(social);
            while let Some(first) = waiting.recv().await {
                let (mut bytes, mut notices) = (first.payload_json.len(), vec![first]);
                while notices.len() < MAX_PER_CALL
                    && bytes < MAX_BYTES_PER_CALL
                    && let Ok(next) = waiting.try_recv()
                {
                    bytes += next.payload_json.len();
                    notices.push(next);
                }
                if let Err(status) = social.notify(NotifyRequest { notices }).await {
                    tracing::debug!(cause = status.message(), "pushes were not sent");
                }
            }
        });
        Self(notices)
    }

    pub fn tell(&self, uid: &str, frame_type: &str, payload: &impl Serialize) {
        let payload_json = serde_json::to_string(payload).expect("a payload has only text keys");
        if self
            .0
            .try_send(Notice { uid: uid.to_owned(), r#type: frame_type.to_owned(), payload_json })
            .is_err()
        {
            METRICS.dropped(Queue::Notices);
        }
    }
}
