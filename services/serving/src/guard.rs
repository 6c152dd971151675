//! The layer in front of every RPC: its route, the caller's key and role, a bound on open calls, a
//! deadline, and the call's span and metrics.

use std::{
    borrow::Cow,
    convert::Infallible,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
    time::{Duration, Instant},
};

use foldhash::HashMap;
use http::{HeaderValue, Request, Response, Uri, header::AUTHORIZATION};
use nythros_proto::{METHODS, Method};
use nythros_telemetry::{
    METRICS, Span,
    metrics::{Queue, Route},
    traces::{SpanKind, TRACEPARENT},
};
use nythros_types::{Refusal, refusal::AccessError};
use tokio::sync::Semaphore;
use tonic::{Status, body::Body};
use tower::{Service, util::BoxCloneSyncService};

use crate::{Caller, keys::KeyRing};

const MAX_OPEN_CALLS: usize = 16_384;
/// For a stream, this bounds only the wait for its response headers.
const CALL_DEADLINE: Duration = Duration::from_secs(10);

pub(crate) type Handler = BoxCloneSyncService<Request<Body>, Response<Body>, Infallible>;
/// By the service's full name.
pub(crate) type Handlers = HashMap<&'static str, Handler>;

struct Rule {
    method: &'static Method,
    uri: Uri,
    metrics: Route,
}

struct Gate {
    keys: KeyRing,
    rules: HashMap<&'static str, Rule>,
    open_calls: Semaphore,
}

#[derive(Clone)]
pub(crate) struct Guard {
    gate: Arc<Gate>,
    handlers: Arc<Handlers>,
}

impl Guard {
    pub fn new(handlers: Handlers, keys: KeyRing) -> Self {
        let rule = |method: &'static Method| {
            let metrics = Route::new("grpc", &method.path[1..]);
            (method.path, Rule { method, uri: Uri::from_static(method.path), metrics })
        };
        let rules = METHODS.iter().map(rule).collect();
        let gate = Gate { keys, rules, open_calls: Semaphore::new(MAX_OPEN_CALLS) };
        Self { gate: Arc::new(gate), handlers: Arc::new(handlers) }
    }

    /// The same gate, with one more service behind it.
    pub fn with(&self, name: &'static str, handler: Handler) -> Self {
        let mut handlers = Handlers::clone(&self.handlers);
        handlers.insert(name, handler);
        Self { gate: self.gate.clone(), handlers: Arc::new(handlers) }
    }

    /// Runs a unary call under a key that has been checked.
    pub async fn call_as(
        &self,
        (caller, key): &(Arc<Caller>, HeaderValue),
        path: &str,
        traceparent: &str,
        body: Body,
    ) -> Response<Body> {
        let Some(rule) = self.gate.rules.get(path).filter(|rule| !rule.method.streaming) else {
            return refuse(AccessError::RoleNotAllowed);
        };
        let mut request = Request::new(body);
        *request.uri_mut() = rule.uri.clone();
        // For a handler that passes the call on.
        request.headers_mut().insert(AUTHORIZATION, key.clone());
        self.observe(rule, Ok(caller), traceparent, request).await
    }

    async fn call_with_key(self, request: Request<Body>) -> Response<Body> {
        let (path, caller) = (request.uri().path(), self.gate.keys.identify(request.headers()));
        match (self.gate.rules.get(path), caller) {
            (Some(rule), caller) => {
                let parent = request.headers().get(TRACEPARENT).and_then(|header| header.to_str().ok());
                let parent = parent.unwrap_or_default().to_owned();
                self.observe(rule, caller, &parent, request).await
            }
            // Probes carry no key, and must get through when the server is full.
            _ if path.starts_with("/grpc.health.v1.Health/") => self.handle(request).await,
            (None, Ok(_)) if path.starts_with("/grpc.reflection.") => self.handle(request).await,
            (None, caller) => refuse(caller.err().unwrap_or(AccessError::RoleNotAllowed)),
        }
    }

    async fn observe(
        &self,
        Rule { method, metrics, .. }: &Rule,
        caller: Result<&Arc<Caller>, AccessError>,
        traceparent: &str,
        mut request: Request<Body>,
    ) -> Response<Body> {
        let started = Instant::now();
        // The key comes before the bound, so that strangers cannot use the places up.
        let allowed = caller.and_then(|caller| {
            caller.has_any(method.roles).then_some(caller).ok_or(AccessError::RoleNotAllowed)
        });
        // Streams and heartbeats are not part of anything that anyone asked for.
        let span = match allowed.is_err() || method.streaming || method.path.ends_with("/Heartbeat") {
            true => Span::none(),
            false => Span::start(&method.path[1..], SpanKind::Server, traceparent),
        };
        let response = match allowed.map(|caller| (caller, self.gate.open_calls.try_acquire())) {
            Err(refusal) => refuse(refusal),
            Ok((_, Err(_))) => {
                METRICS.dropped(Queue::Calls);
                refuse(Refusal::not_done("the service is overloaded"))
            }
            Ok((caller, Ok(_place))) => {
                request.extensions_mut().insert(caller.clone());
                let handling = tokio::time::timeout(CALL_DEADLINE, span.over(self.handle(request)));
                handling.await.unwrap_or_else(|_| refuse(Refusal::outcome_unknown("the call took too long")))
            }
        };
        let outcome = outcome_of(&response);
        span.conclude(&outcome);
        metrics.record(outcome, started);
        response
    }

    async fn handle(&self, request: Request<Body>) -> Response<Body> {
        let service = request.uri().path().split('/').nth(1).unwrap_or_default();
        let Some(handler) = self.handlers.get(service) else {
            return Status::unimplemented(format!("this process does not serve {service}")).into_http();
        };
        // Generated servers are always ready.
        let Ok(response) = handler.clone().call(request).await;
        response
    }
}

impl Service<Request<Body>> for Guard {
    type Response = Response<Body>;
    type Error = Infallible;
    type Future = Pin<Box<dyn Future<Output = Result<Response<Body>, Infallible>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        let guard = self.clone();
        Box::pin(async move { Ok(guard.call_with_key(request).await) })
    }
}

fn refuse(refusal: impl Into<Refusal>) -> Response<Body> {
    Status::from(refusal.into()).into_http()
}

fn outcome_of(response: &Response<Body>) -> Cow<'static, str> {
    match response.extensions().get::<Status>() {
        None => "ok".into(),
        // tonic itself refused the message, as too large or undecodable.
        Some(status) if status.details().is_empty() => "malformed".into(),
        Some(status) => Refusal::from(status.clone()).reason,
    }
}
