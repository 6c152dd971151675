//! Every metric. No label holds anything that a player or a caller chooses.

use std::{
    borrow::Cow,
    sync::{LazyLock, OnceLock},
    time::{Duration, Instant},
};

pub use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::{
    encoding::text::encode,
    metrics::{counter::Counter, family::Family, histogram::Histogram},
    registry::Registry,
};

pub const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
const SECONDS_BUCKETS: [f64; 12] =
    [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 2.5, 10.0];

pub static METRICS: LazyLock<Metrics> = LazyLock::new(Metrics::new);

type Labels<const N: usize> = [(&'static str, Cow<'static, str>); N];
type Histograms<const N: usize> = Family<Labels<N>, Histogram, fn() -> Histogram>;

pub struct Metrics {
    registry: Registry,
    requests: Family<Labels<3>, Counter>,
    request_seconds: Histograms<2>,
    sockets: Family<Labels<1>, Gauge>,
    socket_closes: Family<Labels<1>, Counter>,
    queue_drops: Family<Labels<1>, Counter>,
    link_breaks: Family<Labels<1>, Counter>,
    outbox_age: Family<Labels<1>, Gauge>,
    outbox_parked: Family<Labels<1>, Gauge>,
    stuck_jobs: Family<Labels<0>, Gauge>,
    tick_seconds: Histograms<0>,
    world_players: Family<Labels<0>, Gauge>,
}

/// One route's metrics. They are looked up once, and show from its first request.
pub struct Route {
    labels: Labels<2>,
    seconds: OnceLock<Histogram>,
    successes: OnceLock<Counter>,
}

impl Route {
    pub const fn new(protocol: &'static str, route: &'static str) -> Self {
        let labels = [("protocol", Cow::Borrowed(protocol)), ("route", Cow::Borrowed(route))];
        Self { labels, seconds: OnceLock::new(), successes: OnceLock::new() }
    }

    /// `outcome` is `ok` or a refusal's reason.
    pub fn record(&self, outcome: Cow<'static, str>, started: Instant) {
        let seconds = self.seconds.get_or_init(|| METRICS.request_seconds.get_or_create_owned(&self.labels));
        seconds.observe(started.elapsed().as_secs_f64());
        let counter = |outcome| {
            let [protocol, route] = self.labels.clone();
            METRICS.requests.get_or_create_owned(&[protocol, route, ("outcome", outcome)])
        };
        match outcome == "ok" {
            true => self.successes.get_or_init(|| counter(outcome)).inc(),
            false => counter(outcome).inc(),
        };
    }
}

/// A bounded queue that can turn work away.
#[derive(Clone, Copy)]
pub enum Queue {
    /// A client's outgoing messages.
    Socket,
    /// An edge's open sockets.
    Accept,
    Calls,
    Redis,
    PubSub,
    WorldLink,
    /// A service's pushes, on their way to social.
    Notices,
}

const QUEUE_NAMES: [&str; 7] = ["socket", "accept", "calls", "redis", "pubsub", "world_link", "notices"];

impl Metrics {
    fn new() -> Self {
        fn histograms<const N: usize>() -> Histograms<N> {
            Family::new_with_constructor(|| Histogram::new(SECONDS_BUCKETS))
        }
        let mut registry = Registry::with_prefix("nythros");
        macro_rules! register {
            ($name:literal, $help:literal, $metric:expr) => {{
                let metric = $metric;
                registry.register($name, $help, Clone::clone(&metric));
                metric
            }};
        }
        let metrics = Self {
            requests: register!("requests", "Requests answered, by route and outcome", Family::default()),
            request_seconds: register!("request_duration_seconds", "Time to answer a request", histograms()),
            sockets: register!("sockets", "Open WebSockets", Family::default()),
            socket_closes: register!("socket_closes", "Ended WebSockets, by close reason", Family::default()),
            queue_drops: register!("queue_drops", "Work turned away by a full queue", Family::default()),
            link_breaks: register!(
                "link_breaks",
                "Ended streams from an edge to social or a world",
                Family::default()
            ),
            outbox_age: register!(
                "outbox_age_seconds",
                "Age of the oldest undelivered entry",
                Family::default()
            ),
            outbox_parked: register!("outbox_parked", "Entries that wait for an operator", Family::default()),
            stuck_jobs: register!(
                "jobs_needing_attention",
                "Jobs with only stuck items left",
                Family::default()
            ),
            tick_seconds: register!(
                "tick_duration_seconds",
                "Time from when a world tick was due to its end",
                histograms()
            ),
            world_players: register!("world_players", "Players in this world's channels", Family::default()),
            registry,
        };
        // A counter that first appears at 1 shows no increase.
        for queue in QUEUE_NAMES {
            drop(metrics.queue_drops.get_or_create(&[("queue", queue.into())]));
        }
        metrics
    }

    pub fn render(&self) -> String {
        let mut text = String::new();
        encode(&mut text, &self.registry).expect("writing to a String cannot fail");
        text
    }

    pub fn sockets(&self, role: &'static str) -> Gauge {
        self.sockets.get_or_create_owned(&[("role", role.into())])
    }

    pub fn socket_closed(&self, reason: &'static str) {
        self.socket_closes.get_or_create(&[("reason", reason.into())]).inc();
    }

    pub fn dropped(&self, queue: Queue) {
        self.queue_drops.get_or_create(&[("queue", QUEUE_NAMES[queue as usize].into())]).inc();
    }

    pub fn link_broke(&self, to: &'static str) {
        self.link_breaks.get_or_create(&[("to", to.into())]).inc();
    }

    pub fn outbox(&self, name: &str, oldest: Duration, parked: i64) {
        let labels = [("outbox", name.to_owned().into())];
        self.outbox_age.get_or_create(&labels).set(oldest.as_secs() as i64);
        self.outbox_parked.get_or_create(&labels).set(parked);
    }

    pub fn jobs_needing_attention(&self, count: i64) {
        self.stuck_jobs.get_or_create(&[]).set(count);
    }

    pub fn tick(&self, took: Duration, players: usize) {
        self.tick_seconds.get_or_create(&[]).observe(took.as_secs_f64());
        self.world_players.get_or_create(&[]).set(players as i64);
    }
}
