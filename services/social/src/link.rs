//! One edge's stream. It has a lease and a Pub/Sub connection of its own, and ends at the first doubt
//! about either: the edge then attaches again, and every socket is checked against what is stored.

mod router;

use std::{sync::Arc, time::Duration};

use nythros_proto::delivery::{link_service_server::LinkService, *};
use nythros_serving::{Reply, process::Lifecycle, reply};
use nythros_storage::Subscription;
use nythros_types::{PlayerId, Refusal, random_hex};
use router::Router;
use serde::Serialize;
use tokio::{sync::mpsc, time::sleep};
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Status, Streaming};

use crate::{Social, graph::Graph};

/// Few enough that one script holds up no chat.
const SOCKETS_PER_SCRIPT: usize = 64;
const MESSAGES_PER_READ: usize = 1_024;
const MAX_RESPONSE_BYTES: usize = 1 << 20;
const URGE_INTERVAL: Duration = Duration::from_millis(250);
const HANDOVER_GRACE: Duration = Duration::from_secs(2);
const ROLES: [&str; 4] = ["gateway", "chat", "team", "map"];

type Responses = mpsc::Sender<Result<AttachResponse, Status>>;

#[derive(Serialize)]
struct SocketArgument {
    id: u64,
    uid: PlayerId,
    role: String,
    session: u64,
    resumed: bool,
}

/// The leases, and one link's sockets.
pub fn link_keys(graph: &Graph, link: &str) -> [String; 2] {
    [graph.shard.key("links"), graph.shard.key_of("link", link)]
}

#[tonic::async_trait]
impl LinkService for Social {
    type AttachStream = ReceiverStream<Result<AttachResponse, Status>>;

    async fn attach(&self, request: Request<Streaming<AttachRequest>>) -> Reply<Self::AttachStream> {
        if self.lifecycle.unready.is_cancelled() {
            return Err(Refusal::not_done("this copy of social is stopping").into());
        }
        let (responses, stream) = mpsc::channel(1);
        let (graph, lifecycle) = (self.graph.clone(), self.lifecycle.clone());
        tokio::spawn(async move {
            let outcome = tokio::select! {
                outcome = relay(graph, request.into_inner(), &responses) => outcome,
                () = retire(&lifecycle, &responses) => Ok(()),
            };
            if let Err(cause) = outcome {
                tracing::debug!(%cause, "an edge's link ended");
                let _ = responses.try_send(Err(cause.into()));
            }
        });
        reply(ReceiverStream::new(stream))
    }
}

/// Once this copy is on its way out, urges the edge to move. Returns when it can wait no longer.
async fn retire(lifecycle: &Lifecycle, responses: &Responses) {
    lifecycle.unready.cancelled().await;
    let urging = async {
        let events = vec![LinkEvent { event: Some(link_event::Event::Retiring(true)) }];
        while responses.send(Ok(AttachResponse { events: events.clone() })).await.is_ok() {
            sleep(URGE_INTERVAL).await;
        }
    };
    let deadline = async {
        lifecycle.stopping.cancelled().await;
        sleep(HANDOVER_GRACE).await;
    };
    tokio::select! {
        () = urging => {}
        () = deadline => {}
    }
}

async fn relay(
    graph: Arc<Graph>,
    mut requests: Streaming<AttachRequest>,
    responses: &Responses,
) -> Result<(), Refusal> {
    let Some(first) = requests.message().await? else { return Ok(()) };
    let id = format!("{}.{}", PlayerId::parse("edge_id", &first.edge_id)?, random_hex::<4>());
    let link = Link { channel: graph.shard.key_of("to-link", &id), keys: link_keys(&graph, &id), id, graph };
    let subscription =
        link.graph.shard.subscribe(&[&link.channel, &link.graph.shard.key("to-groups")]).await?;
    link.update(true, &[], &[]).await?;

    let upward = async {
        link.apply(first).await?;
        while let Some(request) = requests.message().await? {
            link.apply(request).await?;
        }
        Ok(())
    };
    tokio::select! {
        outcome = upward => outcome,
        outcome = forward(subscription, Router::new(link.id.clone()), responses) => outcome,
    }
}

struct Link {
    graph: Arc<Graph>,
    id: String,
    channel: String,
    keys: [String; 2],
}

impl Link {
    async fn apply(
        &self,
        AttachRequest { opened, closed, renew, sync, .. }: AttachRequest,
    ) -> Result<(), Refusal> {
        for opened in parse_sockets(opened)?.chunks(SOCKETS_PER_SCRIPT) {
            self.update(false, opened, &[]).await?;
        }
        for closed in parse_sockets(closed)?.chunks(SOCKETS_PER_SCRIPT) {
            self.update(false, &[], closed).await?;
        }
        if renew {
            self.update(false, &[], &[]).await?;
        }
        if sync != 0 {
            // Its return proves that nothing published before it was missed.
            self.graph
                .shard
                .query::<()>(redis::cmd("SPUBLISH").arg(&self.channel).arg(format!("synced {sync}")))
                .await?;
        }
        Ok(())
    }

    async fn update(
        &self,
        is_new: bool,
        opened: &[SocketArgument],
        closed: &[SocketArgument],
    ) -> Result<(), Refusal> {
        self.graph.run(&self.graph.scripts.update_link, &self.keys, &(&self.id, is_new, opened, closed)).await
    }
}

fn parse_sockets(sockets: Vec<Socket>) -> Result<Vec<SocketArgument>, Refusal> {
    let parse = |Socket { id, uid, role, session, resumed }| {
        if !ROLES.contains(&role.as_str()) {
            return Err(Refusal::invalid("role must be gateway, chat, team or map"));
        }
        Ok(SocketArgument { id, uid: PlayerId::parse("uid", uid)?, role, session, resumed })
    };
    sockets.into_iter().map(parse).collect()
}

/// Turns what is published into events for the edge, as many to a message as are waiting.
async fn forward(
    mut subscription: Subscription,
    mut router: Router,
    responses: &Responses,
) -> Result<(), Refusal> {
    let mut published = Vec::new();
    while subscription.receive(&mut published, MESSAGES_PER_READ).await {
        let publications = std::mem::take(&mut published);
        let messages: Vec<&str> =
            publications.iter().flat_map(|publication| router::messages_in(publication)).collect();
        let mut waiting = messages.into_iter().peekable();
        while waiting.peek().is_some() {
            let (mut events, mut bytes) = (Vec::new(), 0);
            while bytes < MAX_RESPONSE_BYTES
                && let Some(message) = waiting.next()
            {
                let Some(event) = router.route(message) else { continue };
                if let link_event::Event::Delivery(delivery) = &event {
                    bytes += message.len() + 4 * delivery.sockets.len();
                }
                events.push(LinkEvent { event: Some(event) });
            }
            if !events.is_empty() && responses.send(Ok(AttachResponse { events })).await.is_err() {
                return Ok(());
            }
        }
    }
    Err(Refusal::not_done("Pub/Sub was cut, or the edge fell behind"))
}
