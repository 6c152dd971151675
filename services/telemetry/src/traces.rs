//! Traces, set up by the standard `OTEL_*` variables, and carried between processes as W3C `traceparent`.

use std::{borrow::Cow, collections::HashMap, env, sync::OnceLock};

use anyhow::Context as _;
use futures_util::future::Either;
pub use opentelemetry::trace::SpanKind;
use opentelemetry::{
    Context, KeyValue, TraceId,
    propagation::TextMapPropagator,
    trace::{FutureExt, Status, TraceContextExt, Tracer, TracerProvider},
};
use opentelemetry_sdk::{
    Resource,
    propagation::TraceContextPropagator,
    trace::{SdkTracer, SdkTracerProvider},
};

/// The header that carries a trace.
pub const TRACEPARENT: &str = "traceparent";

static TRACING: OnceLock<(SdkTracerProvider, SdkTracer)> = OnceLock::new();

/// Starts exporting if an endpoint is named. Call it inside the runtime, which the gRPC exporter uses.
pub fn start(default_service_name: &str) -> anyhow::Result<()> {
    let variable = |name: &str| env::var(name).unwrap_or_default().to_lowercase();
    let has_endpoint = ["OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"]
        .iter()
        .any(|name| !variable(name).is_empty());
    let exporter = variable("OTEL_TRACES_EXPORTER");
    if variable("OTEL_SDK_DISABLED") == "true" || exporter == "none" || !(has_endpoint || exporter == "otlp")
    {
        return Ok(());
    }
    let mut resource = Resource::builder();
    if variable("OTEL_SERVICE_NAME").is_empty()
        && !variable("OTEL_RESOURCE_ATTRIBUTES").contains("service.name=")
    {
        resource = resource.with_service_name(default_service_name.to_owned());
    }
    let exporter = opentelemetry_otlp::SpanExporter::builder()
        .build()
        .context("cannot export traces; check the OTEL_* variables")?;
    let provider =
        SdkTracerProvider::builder().with_resource(resource.build()).with_batch_exporter(exporter).build();
    TRACING.get_or_init(|| (provider.clone(), provider.tracer("nythros")));
    Ok(())
}

/// Exports what is left.
pub async fn finish() {
    if let Some((provider, _)) = TRACING.get() {
        // It blocks, and the gRPC exporter needs the runtime to go on meanwhile.
        let _ = tokio::task::spawn_blocking(|| provider.shutdown()).await;
    }
}

pub(crate) fn trace_id() -> Option<TraceId> {
    TRACING.get()?;
    Context::map_current(|context| {
        context.has_active_span().then(|| context.span().span_context().trace_id())
    })
}

/// The current span, for another process to continue.
pub fn traceparent() -> Option<String> {
    TRACING.get()?;
    let mut headers = HashMap::new();
    TraceContextPropagator::new().inject(&mut headers);
    headers.remove(TRACEPARENT)
}

/// Ends when it and the future that it covers are dropped.
pub struct Span(Option<Context>);

impl Span {
    /// Continues the trace of `traceparent`, or starts one if that is empty.
    pub fn start(name: impl Into<Cow<'static, str>>, kind: SpanKind, traceparent: &str) -> Self {
        Self(TRACING.get().map(|(_, tracer)| {
            let headers = HashMap::from([(TRACEPARENT.to_owned(), traceparent.to_owned())]);
            let parent = TraceContextPropagator::new().extract_with_context(&Context::new(), &headers);
            parent.with_span(tracer.span_builder(name).with_kind(kind).start_with_context(tracer, &parent))
        }))
    }

    /// A step of the current trace. Background work outside any trace gets none.
    pub fn step(name: &'static str, kind: SpanKind) -> Self {
        let tracer = TRACING.get().filter(|_| Context::map_current(Context::has_active_span));
        Self(tracer.map(|(_, tracer)| {
            Context::current_with_span(tracer.span_builder(name).with_kind(kind).start(tracer))
        }))
    }

    pub const fn none() -> Self {
        Self(None)
    }

    /// Makes this the current span while the work runs.
    pub fn over<F: Future>(&self, work: F) -> impl Future<Output = F::Output> + use<F> {
        match &self.0 {
            Some(context) => Either::Left(work.with_context(context.clone())),
            None => Either::Right(work),
        }
    }

    pub fn set(&self, key: &'static str, value: &str) {
        if let Some(context) = &self.0 {
            context.span().set_attribute(KeyValue::new(key, value.to_owned()));
        }
    }

    /// `outcome` is `ok` or a refusal's reason. A refusal is an answer, so only a failure marks the span.
    pub fn conclude(&self, outcome: &str) {
        self.set("nythros.outcome", outcome);
        if let (Some(context), "unavailable" | "outcome_unknown" | "internal") = (&self.0, outcome) {
            context.span().set_status(Status::error(outcome.to_owned()));
        }
    }
}
