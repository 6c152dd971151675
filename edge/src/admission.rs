//! Who may connect and log in, and how many at once.

use std::{
    collections::{HashMap, hash_map::Entry},
    net::IpAddr,
    num::NonZeroU32,
    sync::Arc,
    time::Duration,
};

use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use nythros_telemetry::{METRICS, metrics::Queue};
use nythros_types::{Refusal, network_of};
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, SemaphorePermit};

use crate::{Config, handshake::Rejection};

/// These two are few enough that a storm of arrivals delays nobody's chat. The rest wait their turn.
const STEPS_PER_TURN: usize = 32;
const TOKEN_LOGINS_AT_ONCE: usize = 32;
const MAX_TOKEN_LOGIN_WAIT: Duration = Duration::from_secs(5);
/// These wait in auth-token for a hash, so more are refused at once.
const PASSWORD_LOGINS_AT_ONCE: usize = 512;
const FORGETTING_INTERVAL: Duration = Duration::from_secs(10);

const EDGE_FULL: Rejection =
    Rejection("503 Service Unavailable", "this edge has reached its limit on sockets");
const TOO_MANY_UNFINISHED: Rejection = Rejection(
    "503 Service Unavailable",
    "this edge has reached its limit on sockets that have not logged in",
);
const ADDRESS_FULL: Rejection =
    Rejection("429 Too Many Requests", "this address has reached its limit on sockets");

pub struct Admission {
    max_sockets: usize,
    max_per_address: usize,
    sockets: Mutex<HashMap<IpAddr, usize>>,
    unfinished: Arc<Semaphore>,
    password_rate: Option<DefaultKeyedRateLimiter<IpAddr>>,
    steps: Semaphore,
    password_logins: Semaphore,
    token_logins: Semaphore,
}

impl Admission {
    pub fn new(config: &Config) -> Self {
        let quota = NonZeroU32::new(config.login_rate)
            .map(|rate| Quota::per_second(rate).allow_burst(config.login_burst));
        Self {
            max_sockets: config.max_sockets,
            max_per_address: config.max_sockets_per_address,
            sockets: Mutex::default(),
            unfinished: Arc::new(Semaphore::new(config.max_unfinished_logins as usize)),
            password_rate: quota.map(RateLimiter::keyed),
            steps: Semaphore::new(STEPS_PER_TURN),
            password_logins: Semaphore::new(PASSWORD_LOGINS_AT_ONCE),
            token_logins: Semaphore::new(TOKEN_LOGINS_AT_ONCE),
        }
    }

    /// Gives a place to hold until the socket has logged in.
    pub fn accept(&self, open_sockets: usize) -> Result<OwnedSemaphorePermit, Rejection> {
        let place = self.unfinished.clone().try_acquire_owned().map_err(|_| TOO_MANY_UNFINISHED);
        let place = if open_sockets < self.max_sockets { place } else { Err(EDGE_FULL) };
        place.inspect_err(|_| METRICS.dropped(Queue::Accept))
    }

    /// Counts a socket against its address, until [`Self::uncount`].
    pub fn count(&self, address: IpAddr) -> Result<(), Rejection> {
        let mut sockets = self.sockets.lock();
        let count = sockets.entry(network_of(address)).or_default();
        if self.max_per_address != 0 && *count >= self.max_per_address {
            METRICS.dropped(Queue::Accept);
            return Err(ADDRESS_FULL);
        }
        *count += 1;
        Ok(())
    }

    pub fn uncount(&self, address: IpAddr) {
        if let Entry::Occupied(mut count) = self.sockets.lock().entry(network_of(address)) {
            *count.get_mut() -= 1;
            if *count.get() == 0 {
                count.remove();
            }
        }
    }

    /// Comes before each step of a socket that has not logged in, so that those who have go first.
    pub async fn pace(&self) {
        let _step = self.steps.acquire().await;
        tokio::task::yield_now().await;
    }

    pub fn password_turn(&self, address: IpAddr) -> Result<SemaphorePermit<'_>, Refusal> {
        if self.password_rate.as_ref().is_some_and(|rate| rate.check_key(&network_of(address)).is_err()) {
            return Err(Refusal::rate_limited("too many logins from this address"));
        }
        self.password_logins.try_acquire().map_err(|_| too_many_logins())
    }

    pub async fn token_turn(&self) -> Result<SemaphorePermit<'_>, Refusal> {
        let waited = tokio::time::timeout(MAX_TOKEN_LOGIN_WAIT, self.token_logins.acquire()).await;
        waited.ok().and_then(Result::ok).ok_or_else(too_many_logins)
    }

    /// Drops the addresses whose logins no longer count.
    pub async fn keep_forgetting(&self) {
        while let Some(rate) = &self.password_rate {
            tokio::time::sleep(FORGETTING_INTERVAL).await;
            rate.retain_recent();
            rate.shrink_to_fit();
        }
    }
}

fn too_many_logins() -> Refusal {
    Refusal::not_done("too many logins at once; try again")
}
