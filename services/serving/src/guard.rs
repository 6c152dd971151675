//! The layer in front of every RPC: the caller's key and role, a bound on open calls, and a deadline.

use std::{
    collections::HashMap,
    convert::Infallible,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
    time::Duration,
};

use http::{Request, Response};
use nythros_proto::{METHODS, Method};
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
        place.map(Some).map_err(|_| Refusal::not_done("the service is overloaded"))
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
        let refuse = |refusal: Refusal| Ok(Status::from(refusal).into_http());
        let place = match self.admit(&mut request) {
            Ok(place) => place,
            Err(refusal) => return Box::pin(std::future::ready(refuse(refusal))),
        };
        let response = self.routes.call(request);
        Box::pin(async move {
            let response = tokio::time::timeout(CALL_DEADLINE, response).await;
            drop(place);
            response.unwrap_or_else(|_| refuse(Refusal::outcome_unknown("the call took too long")))
        })
    }
}
