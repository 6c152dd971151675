//! A request's span and metrics.

use std::{borrow::Cow, sync::LazyLock, time::Instant};

use foldhash::HashMap;
use nythros_telemetry::{Span, metrics::Route, traces::SpanKind};

use crate::{codec::vocabulary, routes::json_line_types};

/// Clients choose the type, so only a known one may become a label.
static KNOWN: LazyLock<HashMap<&str, Route>> = LazyLock::new(|| {
    let kinds =
        json_line_types().map(|kind| &*kind.leak()).chain((0..=u8::MAX).filter_map(vocabulary::frame_name));
    kinds.map(|kind| (kind, Route::new("websocket", kind))).collect()
});
static UNKNOWN: Route = Route::new("websocket", "none");

pub struct Observed {
    pub span: Span,
    route: &'static Route,
    started: Instant,
}

impl Observed {
    pub fn start(kind: &str) -> Self {
        let (span, route) = match KNOWN.get_key_value(kind) {
            None => (Span::none(), &UNKNOWN),
            // A move calls nothing, and there are very many.
            Some((&"move", route)) => (Span::none(), route),
            Some((kind, route)) => (Span::start(*kind, SpanKind::Server, ""), route),
        };
        Self { span, route, started: Instant::now() }
    }

    pub fn finish(self, refused_because: Option<Cow<'static, str>>) {
        let outcome = refused_because.unwrap_or("ok".into());
        self.span.conclude(&outcome);
        self.route.record(outcome, self.started);
    }
}
