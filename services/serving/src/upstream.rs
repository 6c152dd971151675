//! Calling another service.

mod batcher;
mod pool;

use std::{
    error::Error as _,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
    time::{Duration, Instant},
};

use anyhow::Context as _;
use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Request, Response, header::AUTHORIZATION, uri::Authority};
use http_body_util::{BodyExt, Full};
use nythros_proto::{METHODS, batch::ExchangeResponse};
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
        self.upstream(service, addresses, true)
    }

    /// The same without batching: each call is an HTTP/2 stream of its own.
    pub fn connect_plain(&self, service: &str, addresses: &str) -> anyhow::Result<Upstream> {
        self.upstream(service, addresses, false)
    }

    fn upstream(&self, service: &str, addresses: &str, batched: bool) -> anyhow::Result<Upstream> {
        let mut authorization: HeaderValue =
            format!("Bearer {}", self.key.expose()).parse().context("NYTHROS_KEY must be printable ASCII")?;
        authorization.set_sensitive(true);
        let names: Vec<Authority> = addresses
            .split(',')
            .map(|name| name.trim().parse().ok().filter(|name: &Authority| name.port().is_some()))
            .collect::<Option<_>>()
            .with_context(|| format!("the address of {service} must be host:port, not {addresses:?}"))?;
        Ok(Upstream(Pool::start(service, names, authorization, batched)))
    }
}

/// A connection to every live copy of one service. Pass a clone to any generated client.
#[derive(Clone)]
pub struct Upstream(Arc<Pool>);

impl Upstream {
    /// Sends a call as it is, under whatever key it carries.
    pub async fn forward(self, request: Request<Body>) -> Result<Response<Body>, Status> {
        self.send(request, false).await
    }

    async fn send(self, request: Request<Body>, with_own_key: bool) -> Result<Response<Body>, Status> {
        let sending = tokio::time::timeout(CALL_DEADLINE, self.offer(request, with_own_key));
        sending.await.unwrap_or_else(|_| Err(self.no_answer()))
    }

    async fn offer(&self, request: Request<Body>, with_own_key: bool) -> Result<Response<Body>, Status> {
        let ((head, body), traceparent) = (request.into_parts(), traces::traceparent().unwrap_or_default());
        let plain = |body| {
            let mut head = head.clone();
            head.uri = self.0.locate(head.uri);
            if with_own_key {
                head.headers.insert(AUTHORIZATION, self.0.key.clone());
            }
            if let Some(parent) = traceparent.parse().ok().filter(|_| !traceparent.is_empty()) {
                head.headers.insert(traces::TRACEPARENT, parent);
            }
            Request::from_parts(head, body)
        };

        if METHODS.iter().any(|method| method.streaming && method.path == head.uri.path()) {
            let response = self.0.pick().await?.connection.clone().send_request(plain(body)).await;
            return Ok(response.map_err(|_| self.no_answer())?.map(Body::new));
        }
        // A unary request is kept whole, so that it can go to another copy if the first is stopping.
        let message =
            body.collect().await.map_err(|_| Refusal::not_done("the request broke off"))?.to_bytes();
        for _ in 0..MAX_OFFERS {
            let copy = self.0.pick().await?;
            let batcher = copy.batcher.as_ref().filter(|_| with_own_key);
            if let Some(answer) =
                batcher.and_then(|batcher| batcher.send(head.uri.path(), &message, &traceparent))
            {
                return unpack(answer.await.map_err(|_| self.no_answer())?);
            }
            let request = plain(Body::new(Full::new(message.clone())));
            match Box::pin(copy.connection.clone().try_send_request(request)).await {
                Ok(response) => return Ok(response.map(Body::new)),
                Err(error) if error.message().is_some() || was_turned_away(error.error()) => {}
                Err(_) => return Err(self.no_answer()),
            }
        }
        Err(self.0.unreachable().into())
    }

    fn no_answer(&self) -> Status {
        Refusal::outcome_unknown(format!("{} did not answer", self.0.service)).into()
    }
}

fn unpack(ExchangeResponse { code, body, message, .. }: ExchangeResponse) -> Result<Response<Body>, Status> {
    if code != 0 {
        return Err(Status::with_details(code.into(), message, body));
    }
    let trailers = HeaderMap::from_iter([(Status::GRPC_STATUS, HeaderValue::from_static("0"))]);
    Ok(Response::new(Body::new(
        Full::<Bytes>::new(body).with_trailers(std::future::ready(Some(Ok(trailers)))),
    )))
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

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        Box::pin(self.clone().send(request, true))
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
