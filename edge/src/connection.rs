//! One socket, from its handshake to its close.
//!
//! Whatever is not needed while the socket idles is boxed, so that the task stays small.

use std::{future::poll_fn, net::IpAddr, num::NonZeroU32, sync::Arc, time::Duration};

use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use nythros_types::refusal::RATE_LIMITED;
use tokio::{
    net::{TcpStream, tcp::OwnedReadHalf},
    sync::OwnedSemaphorePermit,
    time::{Instant, timeout, timeout_at},
};
use tokio_util::sync::CancellationToken;

use crate::{
    Edge, Role, failure,
    frame::Frame,
    handshake::{self, Rejection},
    login,
    observed::Observed,
    reader::Reader,
    routes,
    socket::{Close, Socket},
    world_link::WorldSeat,
};

const LOGIN_DEADLINE: Duration = Duration::from_secs(10);
/// A longer message counts as several frames, and is not decoded once it is over the limit.
const BYTES_PER_FRAME: usize = 64 << 10;
const CLOSE_DEADLINE: Duration = Duration::from_secs(2);

/// A socket that has just been accepted.
pub struct Arrival {
    pub id: u64,
    pub stream: TcpStream,
    pub peer: IpAddr,
    /// Its place among those that have not logged in.
    pub place: OwnedSemaphorePermit,
    pub stopping: CancellationToken,
}

pub struct Connection {
    pub edge: Arc<Edge>,
    pub socket: Arc<Socket>,
    pub address: IpAddr,
    /// Empty until the login has succeeded.
    pub uid: String,
    pub session: u64,
    /// It logged in by more than a token or a resume token.
    pub showed_credential: bool,
    pub world: Option<WorldSeat>,
    /// Set by a request after whose answer the socket closes.
    pub closing: Option<Close>,
    limiter: Option<DefaultDirectRateLimiter>,
    /// Whether it counts against its address.
    is_counted: bool,
}

pub async fn serve(edge: Arc<Edge>, Arrival { id, stream, peer, place, stopping }: Arrival) {
    let (mut incoming, outgoing) = stream.into_split();
    let socket = Arc::new(Socket::new(id, outgoing));
    let quota = NonZeroU32::new(edge.config.frame_rate)
        .map(|rate| Quota::per_second(rate).allow_burst(edge.config.frame_burst));
    let mut connection = Connection {
        edge,
        socket: socket.clone(),
        address: peer,
        uid: String::new(),
        session: 0,
        showed_credential: false,
        world: None,
        limiter: quota.map(RateLimiter::direct),
        closing: None,
        is_counted: false,
    };
    connection.edge.open_sockets.inc();
    let deadline = Instant::now() + LOGIN_DEADLINE;
    let shaken =
        Box::pin(stopping.run_until_cancelled(timeout_at(deadline, connection.shake_hands(&mut incoming))))
            .await;
    let mut reader = Reader::new(incoming);
    match shaken {
        Some(Ok(Ok(()))) => {
            let conversation = async {
                Box::pin(connection.log_in(&mut reader, deadline, stopping)).await?;
                drop(place);
                connection.converse(&mut reader).await
            };
            tokio::select! {
                // Reading comes first, so that a reply is written in the same turn.
                biased;
                Err(close) = conversation => socket.close(close),
                () = poll_fn(|context| socket.poll_pump(context)) => {}
            }
        }
        Some(Ok(Err(rejection))) => socket.send(rejection.response().into()),
        _ => {}
    }
    Box::pin(connection.end(reader)).await;
}

impl Connection {
    pub fn is_on_map_line(&self) -> bool {
        self.edge.config.service == Role::Map
    }

    pub fn send(&self, frame: &Frame) {
        self.socket.send(self.edge.codec.encode(frame));
    }

    async fn shake_hands(&mut self, incoming: &mut OwnedReadHalf) -> Result<(), Rejection> {
        let (admission, trusted) = (&self.edge.admission, &self.edge.config.trusted_proxies);
        // A proxy's client is known only from the request. Anyone else counts even if that never comes.
        if !trusted.iter().any(|range| range.contains(&self.address)) {
            admission.count(self.address)?;
            self.is_counted = true;
        }
        let _ = incoming.readable().await;
        admission.pace().await;
        let handshake = handshake::read(incoming, self.address, trusted).await?;
        if !self.is_counted {
            admission.count(handshake.address)?;
            (self.address, self.is_counted) = (handshake.address, true);
        }
        self.socket.send(handshake.response.into());
        Ok(())
    }

    async fn log_in(
        &mut self,
        reader: &mut Reader,
        deadline: Instant,
        stopping: CancellationToken,
    ) -> Result<(), Close> {
        loop {
            let waited = stopping.run_until_cancelled(timeout_at(deadline, reader.next(&self.socket))).await;
            let message = waited.ok_or(Close::RECONNECT)?.map_err(|_| Close::LOGIN_TIMEOUT)??;
            // A timeout is not noticed while input keeps coming.
            if Instant::now() >= deadline {
                return Err(Close::LOGIN_TIMEOUT);
            }
            self.edge.admission.pace().await;
            let Some(request) = self.admit(message) else { continue };
            match request.kind.as_ref() {
                "auth" => {
                    reader.trust();
                    return Box::pin(login::serve(self, request)).await;
                }
                "move" if self.is_on_map_line() => {
                    self.send(&failure::error(401, "unauthorized").answering(request.request_id));
                    return Err(Close::AUTH_FAILED);
                }
                _ => self.send(&failure::unknown_type(request)),
            }
        }
    }

    async fn converse(&mut self, reader: &mut Reader) -> Result<(), Close> {
        loop {
            let message = reader.next(&self.socket).await?;
            if let Some(request) = self.admit(message) {
                Box::pin(routes::serve(self, request)).await;
                self.closing.map_or(Ok(()), Err)?;
            }
        }
    }

    /// The request in a message, unless it has been answered with an error.
    fn admit(&self, message: Vec<u8>) -> Option<Frame> {
        let frames =
            NonZeroU32::new(message.len().div_ceil(BYTES_PER_FRAME) as u32).unwrap_or(NonZeroU32::MIN);
        let cost = frames.min(self.edge.config.frame_burst);
        let over_the_limit = self.limiter.as_ref().is_some_and(|limiter| limiter.check_n(cost) != Ok(Ok(())));
        let readable = if over_the_limit && frames.get() > 1 { &[] } else { message.as_slice() };
        let (outcome, error, request_id) = match self.edge.codec.decode_request(readable) {
            Ok(request) if !over_the_limit => return Some(request),
            Err(malformed) if !over_the_limit => {
                ("malformed", failure::error(400, malformed.cause), malformed.request_id)
            }
            decoded => (
                RATE_LIMITED,
                failure::error(429, RATE_LIMITED),
                decoded.map_or_else(|malformed| malformed.request_id, |request| request.request_id),
            ),
        };
        Observed::start("").finish(Some(outcome.into()));
        self.send(&error.answering(request_id));
        None
    }

    async fn end(self, mut reader: Reader) {
        self.edge.open_sockets.dec();
        self.edge.link.unregister(self.socket.id);
        if let Some(world) = self.world {
            world.leave().await;
        }
        let closing = async {
            // One that was refused for its address must not fill the edge by lingering.
            if self.socket.finish().await.is_ok() && self.is_counted {
                reader.linger().await;
            }
        };
        let _ = timeout(CLOSE_DEADLINE, closing).await;
        if self.is_counted {
            self.edge.admission.uncount(self.address);
        }
    }
}
