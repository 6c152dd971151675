//! Calling another service.

mod pool;

use std::{
    error::Error as _,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
    time::{Duration, Instant},
};

use anyhow::Context as _;
use http::{HeaderValue, Request, Response, Uri, header::AUTHORIZATION, uri::Authority};
use http_body_util::{BodyExt, Full};
use nythros_proto::METHODS;
use nythros_telemetry::traces;
use nythros_types::{Refusal, Secret, refusal::OUTCOME_UNKNOWN};
use pool::Pool;
use tonic::{Status, body::Body};

/// For a stream, this bounds only the wait for its response headers.
const CALL_DEADLINE: Duration = Duration::from_secs(5);
/// How many copies a call that none has seen is offered to.
const MAX_OFFERS: usize = 3;
const SETTLE_PAUSES: [Duration; 2] = [Duration::from_millis(20), Duration::from_millis(200)];
const SETTLE_BUDGET: Duration = Duration::from_secs(3);

/// How a process identifies itself to the services that it calls.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Other services")]
pub struct ClientConfig {
    /// The secret of this process's own key
    #[arg(long, env = "NYTHROS_KEY", hide_env_values = true)]
    pub key: Secret,
}

impl ClientConfig {
    /// `addresses` is `host:port`, or several separated by commas. Each address of a name is used.
    pub fn connect(&self, service: &str, addresses: &str) -> anyhow::Result<Upstream> {
        let mut authorization: HeaderValue =
            format!("Bearer {}", self.key.expose()).parse().context("NYTHROS_KEY must be printable ASCII")?;
        authorization.set_sensitive(true);
        let names: Vec<Authority> = addresses
            .split(',')
            .map(|name| name.trim().parse().ok().filter(|name: &Authority| name.port().is_some()))
            .collect::<Option<_>>()
            .with_context(|| format!("the address of {service} must be host:port, not {addresses:?}"))?;
        Ok(Upstream { pool: Pool::start(service, names), authorization })
    }
}

/// A connection to every live copy of one service. Pass a clone to any generated client.
#[derive(Clone)]
pub struct Upstream {
    pool: Arc<Pool>,
    authorization: HeaderValue,
}

impl Upstream {
    /// Sends a call as it is, under whatever key it carries.
    pub async fn forward(self, request: Request<Body>) -> Result<Response<Body>, Refusal> {
        let sending = tokio::time::timeout(CALL_DEADLINE, self.send(request));
        sending.await.unwrap_or_else(|_| Err(self.no_answer()))
    }

    async fn send(&self, request: Request<Body>) -> Result<Response<Body>, Refusal> {
        let (mut head, body) = request.into_parts();
        let mut uri = head.uri.into_parts();
        (uri.scheme, uri.authority) = (Some(http::uri::Scheme::HTTP), Some(self.pool.authority()));
        head.uri = Uri::from_parts(uri).map_err(|_| Refusal::internal())?;

        if METHODS.iter().any(|method| method.streaming && method.path == head.uri.path()) {
            let response = self.pool.pick().await?.send_request(Request::from_parts(head, body)).await;
            return Ok(response.map_err(|_| self.no_answer())?.map(Body::new));
        }
        // A unary request is kept whole, so that it can go to another copy if the first is stopping.
        let message =
            body.collect().await.map_err(|_| Refusal::not_done("the request broke off"))?.to_bytes();
        for _ in 0..MAX_OFFERS {
            let request = Request::from_parts(head.clone(), Body::new(Full::new(message.clone())));
            match self.pool.pick().await?.try_send_request(request).await {
                Ok(response) => return Ok(response.map(Body::new)),
                Err(error) if error.message().is_some() || was_turned_away(error.error()) => {}
                Err(_) => return Err(self.no_answer()),
            }
        }
        Err(self.pool.unreachable())
    }

    fn no_answer(&self) -> Refusal {
        Refusal::outcome_unknown(format!("{} did not answer", self.pool.service))
    }
}

/// Whether HTTP/2 promises that the server never began the call (RFC 9113, section 8.7).
fn was_turned_away(error: &hyper::Error) -> bool {
    error.source().and_then(|cause| cause.downcast_ref::<h2::Error>()).is_some_and(|cause| {
        cause.is_remote() && (cause.is_go_away() || cause.reason() == Some(h2::Reason::REFUSED_STREAM))
    })
}

impl tower::Service<Request<Body>> for Upstream {
    type Response = Response<Body>;
    type Error = Status;
    type Future = Pin<Box<dyn Future<Output = Result<Response<Body>, Status>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Status>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, mut request: Request<Body>) -> Self::Future {
        request.headers_mut().insert(AUTHORIZATION, self.authorization.clone());
        if let Some(parent) = traces::traceparent().and_then(|parent| parent.parse().ok()) {
            request.headers_mut().insert(traces::TRACEPARENT, parent);
        }
        let upstream = self.clone();
        Box::pin(async move { Ok(upstream.forward(request).await?) })
    }
}

/// Makes a call that is safe to repeat, and repeats it briefly while its outcome is unknown.
pub async fn settle<T, F>(mut call: impl FnMut() -> F) -> Result<T, Refusal>
where
    F: Future<Output = Result<tonic::Response<T>, Status>>,
{
    let started = Instant::now();
    let unknown = match call().await.map_err(Refusal::from) {
        Err(refusal) if refusal.reason == OUTCOME_UNKNOWN => refusal,
        outcome => return outcome.map(tonic::Response::into_inner),
    };
    for pause in SETTLE_PAUSES {
        if started.elapsed() > SETTLE_BUDGET {
            break;
        }
        tokio::time::sleep(pause).await;
        match call().await.map_err(Refusal::from) {
            // That this try did nothing says nothing of the first.
            Err(refusal) if !refusal.is_verdict() => {}
            outcome => return outcome.map(tonic::Response::into_inner),
        }
    }
    Err(unknown)
}
