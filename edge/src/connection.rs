//! One socket, from its handshake to its close.
//!
//! Whatever is not needed while the socket idles is boxed, so that the task stays small.

use std::{future::poll_fn, net::IpAddr, num::NonZeroU32, sync::Arc, time::Duration};

use bytes::Bytes;
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use tokio::{
    net::{TcpStream, tcp::OwnedReadHalf},
    time::{Instant, timeout, timeout_at},
};
use tokio_util::sync::CancellationToken;

use crate::{
    Edge, Role, failure,
    frame::Frame,
    login,
    observed::Observed,
    reader::Reader,
    routes,
    socket::{Close, Socket},
    world_link::WorldSeat,
};

const LOGIN_DEADLINE: Duration = Duration::from_secs(10);
const CLOSE_DEADLINE: Duration = Duration::from_secs(2);

pub struct Connection {
    pub edge: Arc<Edge>,
    pub socket: Arc<Socket>,
    pub address: IpAddr,
    /// Empty until the login has succeeded.
    pub uid: String,
    pub session: u64,
    pub world: Option<WorldSeat>,
    limiter: Option<DefaultDirectRateLimiter>,
}

pub async fn serve(
    edge: Arc<Edge>,
    id: u64,
    stream: TcpStream,
    address: IpAddr,
    stopping: CancellationToken,
) {
    let (incoming, outgoing) = stream.into_split();
    let socket = Arc::new(Socket::new(id, outgoing));
    let quota = NonZeroU32::new(edge.config.frame_rate)
        .map(|rate| Quota::per_second(rate).allow_burst(edge.config.frame_burst));
    let limiter = quota.map(RateLimiter::direct);
    let mut connection = Connection {
        edge,
        socket: socket.clone(),
        address,
        uid: String::new(),
        session: 0,
        world: None,
        limiter,
    };

    connection.edge.open_sockets.inc();
    let mut reader = None;
    tokio::select! {
        // Reading comes first, so that a reply is written in the same turn.
        biased;
        close = connection.converse(incoming, &mut reader, stopping) => socket.close(close),
        () = poll_fn(|context| socket.poll_pump(context)) => {}
    }
    Box::pin(connection.end(reader)).await;
}

impl Connection {
    pub fn send(&self, frame: &Frame) {
        self.socket.send(self.edge.codec.encode(frame));
    }

    async fn converse(
        &mut self,
        incoming: OwnedReadHalf,
        reader: &mut Option<Reader>,
        stopping: CancellationToken,
    ) -> Close {
        let reader = match Box::pin(self.open(incoming, reader, stopping)).await {
            Ok(reader) => reader,
            Err(close) => return close,
        };
        loop {
            let request = match reader.next().await {
                Ok(message) => self.admit(message),
                Err(close) => return close,
            };
            if let Some(request) = request {
                Box::pin(routes::serve(self, request)).await;
            }
        }
    }

    /// Takes the socket through its handshake and login.
    async fn open<'a>(
        &mut self,
        incoming: OwnedReadHalf,
        reader: &'a mut Option<Reader>,
        stopping: CancellationToken,
    ) -> Result<&'a mut Reader, Close> {
        let deadline = Instant::now() + LOGIN_DEADLINE;
        let handshake = Reader::accept(
            incoming,
            self.socket.clone(),
            &mut self.address,
            &self.edge.config.trusted_proxies,
        );
        let accepted = stopping
            .run_until_cancelled(timeout_at(deadline, handshake))
            .await
            .and_then(Result::ok)
            .flatten();
        let reader = reader.insert(accepted.ok_or(Close::PROTOCOL_ERROR)?);
        loop {
            let waited = stopping.run_until_cancelled(timeout_at(deadline, reader.next())).await;
            let message = waited.ok_or(Close::RECONNECT)?.map_err(|_| Close::LOGIN_TIMEOUT)??;
            // A timeout is not noticed while input keeps coming.
            if Instant::now() >= deadline {
                return Err(Close::LOGIN_TIMEOUT);
            }
            let Some(request) = self.admit(message) else { continue };
            match request.kind.as_ref() {
                "auth" => {
                    login::serve(self, request).await?;
                    reader.trust();
                    return Ok(reader);
                }
                "move" if self.edge.config.service == Role::Map => {
                    self.send(&failure::error(401, "unauthorized").answering(request.request_id));
                    return Err(Close::AUTH_FAILED);
                }
                _ => self.send(&failure::unknown_type(request)),
            }
        }
    }

    /// The request in a message, unless it has been answered with an error.
    fn admit(&self, message: Bytes) -> Option<Frame> {
        let over_the_limit = self.limiter.as_ref().is_some_and(|limiter| limiter.check().is_err());
        let (outcome, error, request_id) = match self.edge.codec.decode_request(&message) {
            Ok(request) if !over_the_limit => return Some(request),
            Err(malformed) if !over_the_limit => {
                ("malformed", failure::error(400, malformed.cause), malformed.request_id)
            }
            decoded => (
                "rate_limited",
                failure::error(429, "rate_limited"),
                decoded.map_or_else(|malformed| malformed.request_id, |request| request.request_id),
            ),
        };
        Observed::start("").finish(Some(outcome.into()));
        self.send(&error.answering(request_id));
        None
    }

    async fn end(self, reader: Option<Reader>) {
        self.edge.open_sockets.dec();
        self.edge.link.unregister(self.socket.id);
        if let Some(world) = self.world {
            world.leave().await;
        }
        // Without a handshake there is no WebSocket to close.
        let Some(mut reader) = reader else { return };
        let closing = async {
            if self.socket.finish().await.is_ok() {
                reader.linger().await;
            }
        };
        let _ = timeout(CLOSE_DEADLINE, closing).await;
    }
}
