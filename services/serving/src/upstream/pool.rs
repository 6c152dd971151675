//! One HTTP/2 connection to each live copy of a service, kept in step with DNS.

use std::{
    collections::HashSet,
    net::SocketAddr,
    sync::{
        Arc, Weak,
        atomic::{AtomicUsize, Ordering},
    },
    time::{Duration, Instant},
};

use http::{
    HeaderValue, Uri,
    uri::{Authority, Scheme},
};
use hyper::client::conn::http2::{Builder, SendRequest};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use nythros_types::Refusal;
use parking_lot::RwLock;
use tokio::{net::TcpStream, time::timeout};
use tonic::body::Body;

use super::batcher::Batcher;
use crate::host::{CONNECTION_WINDOW_BYTES, STREAM_WINDOW_BYTES};

const DISCOVERY_INTERVAL: Duration = Duration::from_secs(1);
const MIN_DISCOVERY_INTERVAL: Duration = Duration::from_millis(50);
const RESOLVE_TIMEOUT: Duration = Duration::from_secs(1);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(1);
const KEEPALIVE_INTERVAL: Duration = Duration::from_secs(1);
const KEEPALIVE_TIMEOUT: Duration = Duration::from_secs(3);

pub struct Copy {
    address: SocketAddr,
    pub connection: SendRequest<Body>,
    pub batcher: Option<Batcher>,
}

pub struct Pool {
    pub service: String,
    pub key: HeaderValue,
    batched: bool,
    names: Vec<Authority>,
    copies: RwLock<Vec<Arc<Copy>>>,
    turn: AtomicUsize,
    last_discovery: tokio::sync::Mutex<Option<Instant>>,
}

impl Pool {
    pub fn start(service: &str, names: Vec<Authority>, key: HeaderValue, batched: bool) -> Arc<Self> {
        let pool = Arc::new(Self {
            service: service.to_owned(),
            key,
            batched,
            names,
            copies: RwLock::default(),
            turn: AtomicUsize::new(0),
            last_discovery: tokio::sync::Mutex::default(),
        });
        tokio::spawn(Self::maintain(Arc::downgrade(&pool)));
        pool
    }

    /// Completes a path.
    pub fn locate(&self, path: Uri) -> Uri {
        let mut parts = path.into_parts();
        (parts.scheme, parts.authority) = (Some(Scheme::HTTP), Some(self.names[0].clone()));
        Uri::from_parts(parts).unwrap_or_default()
    }

    pub fn unreachable(&self) -> Refusal {
        Refusal::not_done(format!("{} is unreachable", self.service))
    }

    /// The next live copy in turn.
    pub async fn pick(&self) -> Result<Arc<Copy>, Refusal> {
        if let Some(copy) = self.next_live() {
            return Ok(copy);
        }
        Box::pin(self.discover()).await;
        self.next_live().ok_or_else(|| self.unreachable())
    }

    fn next_live(&self) -> Option<Arc<Copy>> {
        let copies = self.copies.read();
        let start = self.turn.fetch_add(1, Ordering::Relaxed) % copies.len().max(1);
        let mut in_turn = copies[start..].iter().chain(&copies[..start]);
        in_turn.find(|copy| !copy.connection.is_closed()).cloned()
    }

    async fn maintain(pool: Weak<Self>) {
        loop {
            tokio::time::sleep(DISCOVERY_INTERVAL).await;
            let Some(pool) = pool.upgrade() else { return };
            pool.discover().await;
        }
    }

    async fn discover(&self) {
        let mut last = self.last_discovery.lock().await;
        if last.is_some_and(|at| at.elapsed() < MIN_DISCOVERY_INTERVAL) {
            return;
        }
        let mut listed = HashSet::new();
        let mut resolved_all = true;
        for name in &self.names {
            match timeout(RESOLVE_TIMEOUT, tokio::net::lookup_host(name.as_str())).await {
                Ok(Ok(addresses)) => listed.extend(addresses),
                _ => resolved_all = false,
            }
        }
        // A failure of DNS must not take working connections with it.
        self.copies
            .write()
            .retain(|copy| !copy.connection.is_closed() && (listed.remove(&copy.address) || !resolved_all));

        let adopt = async |address| {
            if let Ok(Ok(copy)) = timeout(CONNECT_TIMEOUT, self.open(address)).await {
                self.copies.write().push(Arc::new(copy));
            }
        };
        futures_util::future::join_all(listed.into_iter().map(adopt)).await;
        *last = Some(Instant::now());
    }

    async fn open(&self, address: SocketAddr) -> anyhow::Result<Copy> {
        let connection = connect(address).await?;
        let batcher = match self.batched {
            true => Batcher::open(&connection, self.locate(Uri::default()), &self.key).await,
            false => None,
        };
        Ok(Copy { address, connection, batcher })
    }
}

async fn connect(address: SocketAddr) -> anyhow::Result<SendRequest<Body>> {
    let stream = TcpStream::connect(address).await?;
    stream.set_nodelay(true)?;
    // The kernel accepts connections even for a frozen process. A live server speaks first, with its settings.
    anyhow::ensure!(stream.peek(&mut [0]).await? > 0, "the server closed the connection");
    let (copy, connection) = Builder::new(TokioExecutor::new())
        .timer(TokioTimer::new())
        .initial_stream_window_size(STREAM_WINDOW_BYTES)
        .initial_connection_window_size(CONNECTION_WINDOW_BYTES)
        .keep_alive_interval(KEEPALIVE_INTERVAL)
        .keep_alive_timeout(KEEPALIVE_TIMEOUT)
        .keep_alive_while_idle(true)
        .handshake(TokioIo::new(stream))
        .await?;
    tokio::spawn(connection);
    Ok(copy)
}
