//! Keeping a stream to social open: renewing its lease, replacing it when it breaks, and moving to
//! another copy without a gap when its own is stopping.

use std::{convert::Infallible, sync::Arc, time::Duration};

use nythros_proto::delivery::{
    AttachRequest, AttachResponse, link_event::Event, link_service_client::LinkServiceClient,
};
use nythros_serving::Upstream;
use nythros_types::Refusal;
use tokio::{
    sync::mpsc,
    time::{Instant, timeout_at},
};
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Code, Streaming};

use super::SocialLink;

const RENEW_INTERVAL: Duration = Duration::from_secs(2);
/// Each renewal is echoed. Silence for this long means that pushes may be going missing.
const ECHO_DEADLINE: Duration = Duration::from_secs(5);
const REATTACH_PAUSE: Duration = Duration::from_millis(100);
/// Calls take turns over the copies, so a try may reach one that is stopping.
const HANDOVER_TRIES: usize = 4;
const MAX_RESPONSE_BYTES: usize = 64 << 20;

type Client = LinkServiceClient<Upstream>;

struct Stream {
    requests: mpsc::Sender<AttachRequest>,
    incoming: Incoming,
}

struct Incoming {
    responses: Streaming<AttachResponse>,
    deadline: Instant,
}

impl Incoming {
    async fn next(&mut self) -> Result<Vec<Event>, Refusal> {
        let response = timeout_at(self.deadline, self.responses.message())
            .await
            .map_err(|_| Refusal::not_done("social stopped echoing"))??;
        let events = response.ok_or_else(|| Refusal::not_done("social ended the stream"))?.events;
        let events: Vec<Event> = events.into_iter().filter_map(|event| event.event).collect();
        if events.iter().any(|event| matches!(event, Event::Registered(_) | Event::Synced(_))) {
            self.deadline = Instant::now() + ECHO_DEADLINE;
        }
        Ok(events)
    }
}

impl Stream {
    async fn open(client: &mut Client) -> Result<Self, Refusal> {
        let (requests, outgoing) = mpsc::channel(1);
        let responses = client.attach(ReceiverStream::new(outgoing)).await?.into_inner();
        Ok(Self { requests, incoming: Incoming { responses, deadline: Instant::now() + ECHO_DEADLINE } })
    }

    /// Sends the requests, and hands `receive` all events up to the echo of the last.
    async fn exchange(
        &mut self,
        requests: Vec<AttachRequest>,
        mut receive: impl FnMut(Vec<Event>),
    ) -> Result<(), Refusal> {
        let echo = Event::Synced(requests.last().map_or(0, |last| last.sync));
        self.incoming.deadline = Instant::now() + ECHO_DEADLINE;
        let sending = async {
            for request in requests {
                // If the stream has ended, the reason comes down the other half.
                let _ = self.requests.send(request).await;
            }
            Ok(())
        };
        let receiving = async {
            loop {
                let events = self.incoming.next().await?;
                let is_last = events.contains(&echo);
                receive(events);
                if is_last {
                    return Ok(());
                }
            }
        };
        tokio::try_join!(sending, receiving).map(drop)
    }
}

impl SocialLink {
    pub async fn maintain(self: Arc<Self>, social: Upstream) {
        let mut client = LinkServiceClient::new(social).max_decoding_message_size(MAX_RESPONSE_BYTES);
        let mut last_cause = None;
        loop {
            let Err(cause) = self.stay_attached(&mut client).await;
            self.detach();
            // Social being away is routine at start; a refused key is not.
            if cause.code != Code::Unavailable && last_cause.as_ref() != Some(&cause) {
                tracing::warn!(%cause, "the link to social ended; attaching again");
            }
            last_cause = Some(cause);
            tokio::time::sleep(REATTACH_PAUSE).await;
        }
    }

    async fn stay_attached(&self, client: &mut Client) -> Result<Infallible, Refusal> {
        let mut stream = Stream::open(client).await?;
        self.attach();
        let mut renew_at = Instant::now();
        loop {
            self.pump_until_retiring(&mut stream, &mut renew_at).await?;
            for _ in 0..HANDOVER_TRIES {
                if let Ok(successor) = Stream::open(client).await {
                    stream = self.hand_over(stream, successor).await?;
                    break;
                }
            }
        }
    }

    async fn pump_until_retiring(
        &self,
        Stream { requests, incoming }: &mut Stream,
        renew_at: &mut Instant,
    ) -> Result<(), Refusal> {
        let upward = async {
            while let Ok(slot) = requests.reserve().await {
                let _ = timeout_at(*renew_at, self.news.notified()).await;
                let renew = Instant::now() >= *renew_at;
                if renew {
                    *renew_at = Instant::now() + RENEW_INTERVAL;
                }
                slot.send(self.next_request(renew));
            }
            // The reason comes down the other half.
            std::future::pending().await
        };
        let downward = async {
            loop {
                let events = incoming.next().await?;
                let is_retiring = events.contains(&Event::Retiring(true));
                self.dispatch(events);
                if is_retiring {
                    return Ok(());
                }
            }
        };
        tokio::select! {
            never = upward => never,
            outcome = downward => outcome,
        }
    }

    /// One script moves a socket from one stream to the other, so each push goes down exactly one of them,
    /// and all of the old stream's come first.
    async fn hand_over(&self, mut old: Stream, mut new: Stream) -> Result<Stream, Refusal> {
        // A registration still on its way up the old stream would take its socket back.
        old.exchange(vec![self.next_request(true)], |events| self.dispatch(events)).await?;
        self.attach();
        let mut registrations = Vec::new();
        while !self.state.lock().opened.is_empty() {
            registrations.push(self.next_request(false));
        }
        let marker = self.marker();
        registrations.push(marker.clone());

        let mut held = Vec::new();
        new.exchange(registrations, |events| held.extend(events)).await?;
        // The sockets are on the new stream by now, whatever becomes of the old one.
        let pass_on = |mut events: Vec<Event>| {
            // Replies wait for the new stream's echo, which comes behind the pushes that are held.
            events.retain(|event| !matches!(event, Event::Synced(_)));
            self.dispatch(events);
        };
        let _ = old.exchange(vec![marker], pass_on).await;
        self.dispatch(held);
        // The wait for an old stream that hung is no silence of the new one.
        new.incoming.deadline = Instant::now() + ECHO_DEADLINE;
        Ok(new)
    }
}
