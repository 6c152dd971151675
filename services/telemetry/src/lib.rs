//! Seeing inside a process.
//!
//! - [`logs`]: JSON or text lines, with the trace id.
//! - [`traces`]: OpenTelemetry spans over OTLP. When that is off, a span is one load and a branch.
//! - [`metrics`]: every Prometheus metric, in one place.

pub mod logs;
pub mod metrics;
pub mod traces;

pub use metrics::METRICS;
pub use traces::Span;
