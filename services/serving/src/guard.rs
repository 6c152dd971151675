//! The layer in front of every RPC: the caller's key and role, a bound on open calls, a deadline, and
//! the call's span and metrics.

use std::{
    borrow::Cow,
    collections::HashMap,
    convert::Infallible,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
    time::{Duration, Instant},
};

use http::{Request, Response};
use nythros_proto::{METHODS, Method};
use nythros_telemetry::{
    METRICS, Span,
    metrics::Queue,
    traces::{SpanKind, TRACEPARENT},
};
use nythros_types::{Refusal, refusal::AccessError};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tonic::{Status, body::Body, service::Routes};
use tower::Service;

use crate::keys::KeyRing;

const MAX_OPEN_CALLS: usize = 16_384;
/// For a stream, this bounds only the wait for its response headers.
const CALL_DEADLINE: Duration = Duration::from_secs(10);

struct Rules {
    keys: KeyRing,
    methods: HashMap<&'static str, &'static Method>,
    open_calls: Arc<Semaphore>,
}

#[derive(Clone)]
pub(crate) struct Guard {
    routes: Routes,
    rules: Arc<Rules>,
}

impl Guard {
    pub fn new(routes: Routes, keys: KeyRing) -> Self {
        let methods = METHODS.iter().map(|method| (method.path, method)).collect();
        Self {
            routes,
            rules: Arc::new(Rules { keys, methods, open_calls: Arc::new(Semaphore::new(MAX_OPEN_CALLS)) }),
        }
    }

    fn admit(&self, request: &mut Request<Body>) -> Result<Option<OwnedSemaphorePermit>, Refusal> {
        let path = request.uri().path();
        // Probes carry no key, and must get through when the server is full.
        if path.starts_with("/grpc.health.v1.Health/") {
            return Ok(None);
        }
        // The key comes before the bound, so that strangers cannot use the places up.
        let caller = self.rules.keys.identify(request.headers())?;
        let allowed = match self.rules.methods.get(path) {
            Some(method) => caller.has_any(method.roles),
            None => path.starts_with("/grpc.reflection."),
        };
        if !allowed {
            return Err(AccessError::RoleNotAllowed.into());
        }
        request.extensions_mut().insert(caller.clone());
        let place = self.rules.open_calls.clone().try_acquire_owned();
        place.map(Some).map_err(|_| {
            METRICS.dropped(Queue::Calls);
            Refusal::not_done("the service is overloaded")
        })
    }
}

impl Service<Request<Body>> for Guard {
    type Response = Response<Body>;
    type Error = Infallible;
    type Future = Pin<Box<dyn Future<Output = Result<Response<Body>, Infallible>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, mut request: Request<Body>) -> Self::Future {
        let started = Instant::now();
        let method = self.rules.methods.get(request.uri().path()).copied();
        let admitted = self.admit(&mut request);
        let span = match method {
            Some(method) if admitted.is_ok() => span_for(method, &request),
            _ => Span::none(),
        };
        let admitted = admitted.map(|place| (place, span.over(self.routes.call(request))));
        Box::pin(async move {
            let refuse = |refusal: Refusal| Status::from(refusal).into_http();
            let response = match admitted {
                Ok((_place, handling)) => match tokio::time::timeout(CALL_DEADLINE, handling).await {
                    Ok(Ok(response)) => response,
                    Err(_) => refuse(Refusal::outcome_unknown("the call took too long")),
                },
                Err(refusal) => refuse(refusal),
            };
            if let Some(method) = method {
                let outcome = outcome_of(&response);
                span.conclude(&outcome);
                METRICS.request("grpc", &method.path[1..], outcome, started);
            }
            Ok(response)
        })
    }
}

/// Streams and heartbeats are not part of anything that anyone asked for.
fn span_for(method: &'static Method, request: &Request<Body>) -> Span {
    if method.streaming || method.path.ends_with("/Heartbeat") {
        return Span::none();
    }
    let parent = request.headers().get(TRACEPARENT).and_then(|header| header.to_str().ok());
    Span::start(&method.path[1..], SpanKind::Server, parent.unwrap_or_default())
}

fn outcome_of(response: &Response<Body>) -> Cow<'static, str> {
    match response.extensions().get::<Status>() {
        None => "ok".into(),
        // tonic itself refused the message, as too large or undecodable.
        Some(status) if status.details().is_empty() => "malformed".into(),
        Some(status) => Refusal::from(status.clone()).reason,
    }
}
