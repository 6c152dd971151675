//! The HTTP port for probes and metrics.

use std::net::SocketAddr;

use axum::{
    Router,
    http::{StatusCode, header::CONTENT_TYPE},
    routing::get,
};
use nythros_telemetry::{METRICS, metrics};

use crate::process::Lifecycle;

/// Serves until the process ends. Neither probe looks at Redis or at another service: restarting or
/// hiding this process would not help, and it answers 503 by itself meanwhile.
pub fn start(address: SocketAddr, lifecycle: &Lifecycle, pages: Router) -> anyhow::Result<()> {
    let lifecycle = lifecycle.clone();
    let ready = async move || {
        if lifecycle.ready.is_cancelled() && !lifecycle.unready.is_cancelled() {
            StatusCode::OK
        } else {
            StatusCode::SERVICE_UNAVAILABLE
        }
    };
    let routes = pages
        .route("/livez", get(async || StatusCode::OK))
        .route("/readyz", get(ready))
        .route("/metrics", get(async || ([(CONTENT_TYPE, metrics::CONTENT_TYPE)], METRICS.render())));
    tokio::spawn(axum::serve(crate::bind(address, "set NYTHROS_ADMIN_LISTEN")?, routes).into_future());
    Ok(())
}
