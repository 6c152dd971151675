use std::{
    collections::BTreeSet,
    io::{Read, Write},
    net::TcpStream,
    sync::{Arc, Mutex},
};

use nix::sys::signal::{SIGCONT, SIGSTOP};
use nythros_tests::*;
use opentelemetry_proto::tonic::{
    collector::trace::v1::{
        ExportTraceServiceRequest, ExportTraceServiceResponse,
        trace_service_server::{TraceService, TraceServiceServer},
    },
    common::v1::any_value,
    trace::v1::Span,
};
use tonic::{
    Request, Response, Status,
    transport::{Server, server::TcpIncoming},
};

/// An OTLP receiver that keeps each span with its service's name.
#[derive(Clone, Default)]
struct Receiver(Arc<Mutex<Vec<(String, Span)>>>);

#[tonic::async_trait]
impl TraceService for Receiver {
    async fn export(
        &self,
        request: Request<ExportTraceServiceRequest>,
    ) -> Result<Response<ExportTraceServiceResponse>, Status> {
        for batch in request.into_inner().resource_spans {
            let name = batch
                .resource
                .unwrap()
                .attributes
                .into_iter()
                .find(|attribute| attribute.key == "service.name");
            let Some(any_value::Value::StringValue(name)) = name.unwrap().value.unwrap().value else {
                panic!("no service name")
            };
            self.0.lock().unwrap().extend(
                batch.scope_spans.into_iter().flat_map(|scope| scope.spans).map(|span| (name.clone(), span)),
            );
        }
        Ok(Response::new(ExportTraceServiceResponse::default()))
    }
}

impl Receiver {
    /// Each span's line of descent, as `service name > service name > …`.
    fn paths(&self) -> BTreeSet<String> {
        let spans = self.0.lock().unwrap();
        let parent = |(_, child): &&(String, Span)| {
            spans
                .iter()
                .find(|(_, span)| (&span.trace_id, &span.span_id) == (&child.trace_id, &child.parent_span_id))
        };
        let path = |span| {
            let line: Vec<_> = std::iter::successors(Some(span), parent).collect();
            let step = |(service, span): &&(String, Span)| {
                format!(
                    "{} {}",
                    service.trim_start_matches("nythros-"),
                    span.name.rsplit('/').next().unwrap()
                )
            };
            line.iter().rev().map(step).collect::<Vec<_>>().join(" > ")
        };
        spans.iter().map(path).collect()
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_purchase_is_one_trace_and_logs_carry_its_id() {
    let (receiver, incoming) = (Receiver::default(), TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap());
    let endpoint = format!("http://{}", incoming.local_addr().unwrap());
    tokio::spawn(Server::builder().serve_with_incoming(TraceServiceServer::new(receiver.clone()), incoming));
    let variables = [
        ("OTEL_EXPORTER_OTLP_ENDPOINT", endpoint.as_str()),
        ("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc"),
        ("OTEL_BSP_SCHEDULE_DELAY", "100"),
    ];
    let realm = variables
        .iter()
        .fold(Setup::default().split(), |setup, (name, value)| setup.with_variable(name, value))
        .start();

    realm.grant("a", "sword", 1).await;
    realm.deposit("b", 5).await;
    let lot = realm
        .call(
            "auction.v1.AuctionService/Sell",
            json!({"op_key": "s", "uid": "a", "item_id": "sword", "count": 1, "price": 5}),
        )
        .await;
    let mut buyer = realm.join("map", "b").await;
    buyer
        .ask("auction:buy", json!({"auctionId": lot["auction_id"], "price": 5}))
        .await
        .is("economy:result auction:buy ok");
    let expected = [
        "edge-map auction:buy > auction-ledger Buy > auction-ledger redis",
        "edge-map auction:buy > auction-ledger Buy > auction-ledger outbox > mail Deliver > mail redis",
        "edge-map auction:buy > auction-ledger Buy > auction-ledger outbox > mail Deliver > social AnnounceMail > social redis",
    ];
    eventually("the whole trace arrives", async || {
        expected.iter().all(|path| receiver.paths().contains(*path))
    })
    .await;

    realm.redis::<()>(&["SET", "nythros:{nythros.ledger}:balances", "not a hash"]);
    buyer.ask("economy:deposit", json!({"count": 1})).await.is("error 500");
    eventually("the fault's log line names its trace", async || {
        let spans = receiver.0.lock().unwrap();
        let Some((_, span)) = spans.iter().find(|(_, span)| span.name == "economy:deposit") else {
            return false;
        };
        let id: String = span.trace_id.iter().map(|byte| format!("{byte:02x}")).collect();
        let log = realm.log();
        let mut lines = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        lines.any(|line| line["trace_id"] == id && line["message"] == "Redis refused a command")
    })
    .await;
}

pub fn admin_addresses(realm: &Realm) -> Vec<String> {
    let mut listed: Value =
        serde_json::from_slice(&std::fs::read(realm.folder().join("metrics-targets.json")).unwrap()).unwrap();
    serde_json::from_value(listed[0]["targets"].take()).unwrap()
}

pub fn get(address: &str, path: &str) -> String {
    let (mut stream, mut response) = (TcpStream::connect(address).unwrap(), String::new());
    write!(stream, "GET {path} HTTP/1.0\r\n\r\n").unwrap();
    stream.read_to_string(&mut response).unwrap();
    response
}

#[tokio::test]
async fn every_process_serves_probes_and_metrics_with_bounded_labels() {
    let realm = Setup::default().split().start();
    let targets = admin_addresses(&realm);
    assert_eq!(targets.len(), realm.all_processes().len() - 1);
    let scrape = || targets.iter().map(|target| get(target, "/metrics")).collect::<String>();

    let mut player = realm.log_in("1001").await;
    player.ask("made-up-by-a-client", json!({})).await.is("error 404");
    player.ask("team:invite", json!({"targetUid": "away"})).await.is("team:error");
    let outbox = "nythros:{nythros.ledger}:outbox:mail";
    let (long_ago, fields) = ("1000-0", ["effect", "x", "lane", "", "after", "", "trace", ""]);
    realm.redis::<String>(&[&["XADD", outbox, long_ago], fields.as_slice()].concat());
    let expected = [
        r#"nythros_sockets{role="gateway"} 1"#,
        r#"nythros_requests_total{protocol="websocket",route="auth",outcome="ok"} 1"#,
        r#"nythros_requests_total{protocol="websocket",route="none",outcome="unknown_type"} 1"#,
        r#"nythros_requests_total{protocol="websocket",route="team:invite",outcome="target_offline"} 1"#,
        r#"nythros_requests_total{protocol="grpc",route="nythros.team.v1.TeamService/Invite",outcome="target_offline"} 1"#,
        r#"nythros_request_duration_seconds_count{protocol="websocket",route="auth"} 1"#,
        r#"nythros_queue_drops_total{queue="socket"} 0"#,
        &format!(r#"nythros_outbox_parked{{outbox="{outbox}"}} 1"#),
        "nythros_tick_duration_seconds_count",
    ];
    eventually("the metrics show", async || {
        let metrics = scrape();
        assert!(!metrics.contains("made-up"));
        expected.iter().all(|line| metrics.contains(line))
    })
    .await;

    realm.signal("redis", SIGSTOP);
    assert!(
        targets
            .iter()
            .all(|target| ["/livez", "/readyz"].iter().all(|path| get(target, path).contains("200 OK")))
    );
    realm.signal("redis", SIGCONT);
}

#[tokio::test]
async fn a_stopping_process_turns_unready_while_it_still_serves() {
    let realm = Setup::default().split().with("UNREADY_SECONDS", "20").start();
    let unready =
        || admin_addresses(&realm).iter().filter(|target| get(target, "/readyz").contains("503")).count();
    realm.signal("auction-ledger", nix::sys::signal::SIGTERM);
    eventually("both copies are unready", async || unready() == 2).await;
    realm.deposit("a", 1).await;
}
