//! Accepting sockets, and letting them go.

use std::{io, sync::Arc, time::Duration};

use socket2::{SockRef, TcpKeepalive};
use tokio::{net::TcpListener, time::Instant};
use tokio_util::task::TaskTracker;

use crate::{
    Edge, Lifecycle,
    connection::{self, Arrival},
};

/// Few enough that a storm of arrivals leaves turns for those who are in.
const ACCEPTS_PER_TURN: u64 = 8;

const ACCEPT_RETRY_PAUSE: Duration = Duration::from_millis(50);
const DRAIN_RECHECK: Duration = Duration::from_millis(200);

/// Finds a vanished peer in about a minute. TCP probes need no answer from the client's own code, which
/// WebSocket pings would. Accepted sockets inherit the options.
pub fn watch_for_dead_peers(listener: &TcpListener) -> io::Result<()> {
    let socket = SockRef::from(listener);
    socket.set_tcp_keepalive(
        &TcpKeepalive::new()
            .with_time(Duration::from_secs(30))
            .with_interval(Duration::from_secs(10))
            .with_retries(3),
    )?;
    #[cfg(target_os = "linux")]
    socket.set_tcp_user_timeout(Some(Duration::from_secs(60)))?;
    socket.set_tcp_nodelay(true)
}

pub async fn run(listener: TcpListener, edge: Arc<Edge>, lifecycle: Lifecycle) {
    // The link outlives the sockets, so that social hears of each close.
    let link = tokio::spawn(edge.link.clone().maintain(edge.social.clone()));
    let connections = TaskTracker::new();
    let mut accepted: u64 = 0;
    while let Some(outcome) = lifecycle.stopping.run_until_cancelled(listener.accept()).await {
        match outcome {
            Ok((stream, peer)) => {
                accepted += 1;
                match edge.admission.accept(connections.len()) {
                    Ok(place) => {
                        let (peer, stopping) = (peer.ip().to_canonical(), lifecycle.stopping.clone());
                        connections.spawn(connection::serve(
                            edge.clone(),
                            Arrival { id: accepted, stream, peer, place, stopping },
                        ));
                    }
                    Err(rejection) => drop(SockRef::from(&stream).send(&rejection.response())),
                }
                if accepted.is_multiple_of(ACCEPTS_PER_TURN) {
                    tokio::task::yield_now().await;
                }
            }
            Err(error) => {
                tracing::warn!(%error, "cannot accept a socket");
                tokio::time::sleep(ACCEPT_RETRY_PAUSE).await;
            }
        }
    }
    drop(listener);
    connections.close();
    drain(&edge, &connections).await;
    edge.link.sync().await;
    link.abort();
}

async fn drain(edge: &Edge, connections: &TaskTracker) {
    let (sockets, started) = (edge.link.sockets(), Instant::now());
    let period = Duration::from_secs(edge.config.drain_seconds.into());
    for (index, socket) in sockets.iter().enumerate() {
        tokio::time::sleep_until(started + period.mul_f64(index as f64 / sockets.len() as f64)).await;
        socket.retire();
    }
    drop(sockets);
    // Logins that were under way join the link late.
    while tokio::time::timeout(DRAIN_RECHECK, connections.wait()).await.is_err() {
        edge.link.sockets().iter().for_each(|socket| socket.retire());
    }
}
