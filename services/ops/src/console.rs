//! The console's HTTP side: its pages, and the calls that they make. `console/` has the pages.

mod calls;
mod session;

use std::{net::SocketAddr, sync::Arc};

use axum::{
    Json, Router,
    body::Body,
    extract::{DefaultBodyLimit, Path, Request, State},
    http::{HeaderValue, Method, StatusCode, header},
    middleware::{self, Next},
    response::{IntoResponse, Redirect, Response},
    routing::{get, post},
};
use include_dir::{Dir, include_dir};
use nythros_serving::{KeyRing, pages};
use nythros_types::Refusal;
use serde_json::json;
use session::Operator;
use tonic::Code;

use crate::{MAX_INPUT_BYTES, Ops};

static PAGES: Dir = include_dir!("$CARGO_MANIFEST_DIR/console");
const POLICY: &str = "default-src 'self'; frame-ancestors 'none'; form-action 'self'; base-uri 'none'";
/// A form cannot send it, and another site's script only after a CORS check, which nothing here passes.
const OWN_PAGE_HEADER: &str = "x-nythros-console";
/// A file in base64.
const MAX_BODY_BYTES: usize = MAX_INPUT_BYTES / 2 * 3;

#[derive(Clone)]
struct Console {
    ops: Ops,
    keys: Arc<KeyRing>,
}

struct Failure(Refusal);

impl<T: Into<Refusal>> From<T> for Failure {
    fn from(refusal: T) -> Self {
        Self(refusal.into())
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let status = match self.0.code {
            Code::Unauthenticated => StatusCode::UNAUTHORIZED,
            Code::PermissionDenied => StatusCode::FORBIDDEN,
            Code::NotFound => StatusCode::NOT_FOUND,
            Code::InvalidArgument | Code::OutOfRange => StatusCode::BAD_REQUEST,
            Code::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
            Code::Internal => StatusCode::INTERNAL_SERVER_ERROR,
            _ => StatusCode::CONFLICT,
        };
        (status, Json(json!({"reason": self.0.reason, "message": self.0.message}))).into_response()
    }
}

pub fn start(address: SocketAddr, ops: Ops, keys: KeyRing) -> anyhow::Result<()> {
    let lifecycle = ops.lifecycle.clone();
    let routes = Router::new()
        .route("/", get(Redirect::to("/console/")))
        .route("/console/api/sign-in", post(session::sign_in))
        .route("/console/api/sign-out", post(session::sign_out))
        .route("/console/api/session", post(async |operator: Operator| operator.describe()))
        .route("/console/api/call/{*method}", post(calls::call).layer(DefaultBodyLimit::max(MAX_BODY_BYTES)))
        .route("/console/api/download/{job}", get(download))
        .merge(pages::under("/console", &PAGES))
        .layer(middleware::from_fn(shield))
        .with_state(Console { ops, keys: Arc::new(keys) });
    let serving = axum::serve(nythros_serving::bind(address, "set NYTHROS_CONSOLE_LISTEN")?, routes);
    lifecycle.spawn(async { drop(serving.await) });
    Ok(())
}

/// Keeps other sites from acting for an operator, and from showing or running anything in the console.
async fn shield(request: Request, next: Next) -> Response {
    let mut response = if request.method() == Method::POST && !request.headers().contains_key(OWN_PAGE_HEADER)
    {
        Failure(Refusal::new(
            Code::PermissionDenied,
            "other_site",
            "only the console's own pages may ask this",
        ))
        .into_response()
    } else {
        next.run(request).await
    };
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

async fn download(
    State(console): State<Console>,
    operator: Operator,
    Path(id): Path<String>,
) -> Result<Response, Failure> {
    let id = crate::grpc::job_id(id)?;
    let headers = [
        (header::CONTENT_TYPE, "application/zip".to_owned()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{id}.zip\"")),
    ];
    Ok((headers, Body::from_stream(console.ops.open_download(id, &operator.0.name).await?)).into_response())
}
