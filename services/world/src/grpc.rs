use std::sync::atomic::{AtomicU32, Ordering};

use nythros_proto::world::{PlayRequest, PlayResponse, world_service_server::WorldService};
use nythros_serving::{Reply, process::Lifecycle, reply};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Status, Streaming};

use crate::engine::{Inbox, Message};

/// An edge that falls this many ticks behind is dropped.
const MAX_QUEUED_TICKS: usize = 200;

pub struct Links {
    inbox: Inbox,
    lifecycle: Lifecycle,
    opened: AtomicU32,
}

impl Links {
    pub fn new(inbox: Inbox, lifecycle: Lifecycle) -> Self {
        Self { inbox, lifecycle, opened: AtomicU32::new(0) }
    }
}

#[tonic::async_trait]
impl WorldService for Links {
    type PlayStream = ReceiverStream<Result<PlayResponse, Status>>;

    async fn play(&self, request: Request<Streaming<PlayRequest>>) -> Reply<Self::PlayStream> {
        let (link, inbox) = (self.opened.fetch_add(1, Ordering::Relaxed), self.inbox.clone());
        let (sender, responses) = mpsc::channel(MAX_QUEUED_TICKS);
        let mut requests = request.into_inner();
        self.lifecycle.spawn(async move {
            let _ = inbox.send(Message::LinkOpened(link, sender)).await;
            while let Ok(Some(request)) = requests.message().await {
                let _ = inbox.send(Message::Commands(link, request.commands)).await;
            }
            let _ = inbox.send(Message::LinkClosed(link)).await;
        });
        reply(ReceiverStream::new(responses))
    }
}
