//! The one web port of `nythros dev`, beside its probes and metrics.

use std::{net::SocketAddr, sync::Arc};

use axum::{
    Router,
    extract::Request,
    http::StatusCode,
    response::{IntoResponse, Redirect, Response},
    routing::{any, get},
};
use hyper_util::rt::TokioIo;
use include_dir::{Dir, include_dir};
use nythros_serving::pages;
use tokio::net::TcpStream;

use super::Plan;

static PLAYGROUND: Dir = include_dir!("$CARGO_MANIFEST_DIR/../sdk/playground");
static SDK: Dir = include_dir!("$CARGO_MANIFEST_DIR/../sdk/src");

pub fn pages(plan: &Plan) -> Router {
    let consoles: Arc<[SocketAddr]> =
        plan.components.iter().filter_map(|component| component.console).collect();
    let console = any(async move |request: Request| match forward(&consoles, request).await {
        Ok(response) => response,
        Err(_) => (StatusCode::SERVICE_UNAVAILABLE, "ops is not running").into_response(),
    });
    Router::new()
        .route("/", get(Redirect::to("/playground/")))
        .merge(pages::under("/playground", &PLAYGROUND))
        .merge(pages::under("/src", &SDK))
        .route("/console", console.clone())
        .route("/console/", console.clone())
        .route("/console/{*rest}", console)
}

/// To the first copy of ops that is up.
async fn forward(consoles: &[SocketAddr], request: Request) -> anyhow::Result<Response> {
    let (mut sender, connection) =
        hyper::client::conn::http1::handshake(TokioIo::new(TcpStream::connect(consoles).await?)).await?;
    tokio::spawn(connection);
    Ok(sender.send_request(request).await?.into_response())
}
