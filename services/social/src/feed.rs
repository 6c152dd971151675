//! The feed for game servers: a capped Redis Stream whose entries are numbered without holes.

use std::{collections::HashMap, time::Duration};

use nythros_proto::{
    feed::{feed_service_server::FeedService, watch_response, *},
    goods::Equipment,
};
use nythros_serving::{Reply, reply};
use nythros_storage::{Shard, StreamId, decode};
use nythros_types::{PlayerId, Refusal};
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Status};

use crate::{Social, teams::Lineup};

const IDLE_INTERVAL: Duration = Duration::from_secs(2);
const READ_PAGE: usize = 256;

type Entries = Vec<(StreamId, (String, Vec<u8>))>;

/// As `announce` stores them.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Event {
    Kicked {
        uid: String,
        session: u64,
        reason: String,
    },
    Equipment {
        uid: PlayerId,
        weapon: String,
        armor: String,
        accessory: String,
        revision: u64,
    },
    #[serde(skip_serializing)]
    Team(Lineup),
}

impl From<Event> for watch_response::Event {
    fn from(event: Event) -> Self {
        match event {
            Event::Kicked { uid, session, reason } => Self::Kicked(Kicked { uid, session, reason }),
            Event::Team(Lineup { id, members }) => Self::TeamChanged(TeamChanged { team_id: id, members }),
            Event::Equipment { uid, weapon, armor, accessory, revision } => {
                Self::EquipmentChanged(EquipmentChanged {
                    uid: uid.into(),
                    equipment: Some(Equipment { weapon, armor, accessory, revision }),
                })
            }
        }
    }
}

#[tonic::async_trait]
impl FeedService for Social {
    type WatchStream = ReceiverStream<Result<WatchResponse, Status>>;

    async fn watch(&self, request: Request<WatchRequest>) -> Reply<Self::WatchStream> {
        let cursor = request.into_inner().cursor;
        let cursor = (!cursor.is_empty()).then(|| cursor.parse()).transpose();
        let cursor =
            cursor.map_err(|_| Refusal::invalid("cursor must come from an earlier message of the feed"))?;
        let (responses, stream) = mpsc::channel(READ_PAGE);
        let shard = self.graph.shard.clone();
        self.lifecycle.spawn(async move {
            if let Err(failure) = follow(&shard, cursor, &responses).await {
                let _ = responses.send(Err(failure.into())).await;
            }
        });
        reply(ReceiverStream::new(stream))
    }

    async fn publish_equipment(
        &self,
        request: Request<PublishEquipmentRequest>,
    ) -> Reply<PublishEquipmentResponse> {
        let EquipmentChanged { uid, equipment } = request.into_inner().change.unwrap_or_default();
        let Equipment { weapon, armor, accessory, revision } = equipment.unwrap_or_default();
        let event =
            Event::Equipment { uid: PlayerId::parse("uid", uid)?, weapon, armor, accessory, revision };
        self.graph.run::<()>(&self.graph.scripts.publish_equipment, &[], &(event,)).await?;
        reply(PublishEquipmentResponse {})
    }
}

/// Streams the feed until the watcher leaves or Redis fails.
async fn follow(
    shard: &Shard,
    start: Option<u64>,
    responses: &mpsc::Sender<Result<WatchResponse, Status>>,
) -> Result<(), Refusal> {
    let send = async |cursor: u64, event| {
        responses
            .send(Ok(WatchResponse { cursor: cursor.to_string(), event }))
            .await
            .map_err(|_| Refusal::not_done("the watcher left"))
    };
    let gap = || Some(watch_response::Event::Gap(true));
    let key = shard.key("feed");
    let mut connection = shard.dedicated(IDLE_INTERVAL).await?;
    let last: Entries =
        shard.query(redis::cmd("XREVRANGE").arg(&key).arg("+").arg("-").arg("COUNT").arg(1)).await?;
    let newest = last.first().map_or(0, |(id, _)| id.sequence);

    // A cursor from the future means that the store lost its tail.
    let mut cursor = start.unwrap_or(newest).min(newest);
    send(cursor, if start > Some(newest) { gap() } else { None }).await?;
    loop {
        let mut read = redis::cmd("XREAD");
        read.arg("COUNT")
            .arg(READ_PAGE)
            .arg("BLOCK")
            .arg(IDLE_INTERVAL.as_millis() as u64)
            .arg("STREAMS")
            .arg(&key)
            .arg(format!("0-{cursor}"));
        let streams: Option<HashMap<String, Entries>> = read
            .query_async(&mut connection)
            .await
            .map_err(|_| Refusal::not_done("storage is unreachable"))?;
        let Some(entries) = streams.and_then(|mut streams| streams.remove(&key)) else {
            send(cursor, None).await?;
            continue;
        };
        for (id, (_, packed)) in entries {
            if id.sequence != cursor + 1 {
                send(id.sequence - 1, gap()).await?;
            }
            cursor = id.sequence;
            send(cursor, Some(decode::<Event>(&packed)?.into())).await?;
        }
    }
}
