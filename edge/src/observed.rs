//! A request's span and metrics.

use std::{borrow::Cow, time::Instant};

use nythros_telemetry::{METRICS, Span, traces::SpanKind};

use crate::codec::vocabulary;

/// The requests that have no code on the map line.
const JSON_ONLY: [&str; 10] = [
    "chat:send",
    "map:enter",
    "map:join",
    "team:invite",
    "team:accept",
    "team:reject",
    "team:leave",
    "team:disband",
    "guild:join",
    "guild:leave",
];

pub struct Observed {
    pub span: Span,
    route: &'static str,
    started: Instant,
}

impl Observed {
    pub fn start(kind: &str) -> Self {
        // Clients choose the type, so only a known one may become a label.
        let known = JSON_ONLY
            .into_iter()
            .find(|known| *known == kind)
            .or_else(|| vocabulary::frame_name(vocabulary::frame_code(kind)?));
        let route = known.unwrap_or("none");
        // A move calls nothing, and there are very many.
        let span = if matches!(route, "move" | "none") {
            Span::none()
        } else {
            Span::start(route, SpanKind::Server, "")
        };
        Self { span, route, started: Instant::now() }
    }

    pub fn finish(self, refused_because: Option<Cow<'static, str>>) {
        let outcome = refused_because.unwrap_or("ok".into());
        self.span.conclude(&outcome);
        METRICS.request("websocket", self.route, outcome, self.started);
    }
}
