//! Web pages that are built into a program.

use axum::{
    Router,
    extract::Path,
    http::{StatusCode, header::CONTENT_TYPE},
    response::{IntoResponse, Redirect, Response},
    routing::get,
};
use include_dir::Dir;

/// Serves a folder under a path such as `/console`.
pub fn under<S: Clone + Send + Sync + 'static>(path: &str, folder: &'static Dir) -> Router<S> {
    Router::new()
        .route(path, get(Redirect::to(&format!("{path}/"))))
        .route(&format!("{path}/"), get(async || page(folder, "index.html")))
        .route(&format!("{path}/{{*name}}"), get(async |Path(name): Path<String>| page(folder, &name)))
}

fn page(folder: &'static Dir, name: &str) -> Response {
    let content_type = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => return StatusCode::NOT_FOUND.into_response(),
    };
    let file = folder.get_file(name).map(|file| ([(CONTENT_TYPE, content_type)], file.contents()));
    file.ok_or(StatusCode::NOT_FOUND).into_response()
}
