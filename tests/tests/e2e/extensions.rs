//! The two services that a studio may implement.

use std::time::Duration;

use nythros_proto::extension::{
    credential_service_server::{CredentialService, CredentialServiceServer},
    text_filter_service_server::{TextFilterService, TextFilterServiceServer},
    *,
};
use nythros_tests::*;
use tonic::{
    Request, Response, Status,
    transport::{Server, server::TcpIncoming},
};

use crate::accounts::attempt;

struct Studio;

#[tonic::async_trait]
impl CredentialService for Studio {
    async fn verify(&self, request: Request<VerifyRequest>) -> Result<Response<VerifyResponse>, Status> {
        if request.metadata().get("authorization").is_none_or(|key| key != "Bearer ours") {
            return Err(Status::unauthenticated("who?"));
        }
        match request.into_inner().credential.as_str() {
            "outage" => Err(Status::internal("the store is down")),
            ticket => Ok(Response::new(VerifyResponse {
                subject: ticket.strip_prefix("valid ").unwrap_or_default().into(),
            })),
        }
    }
}

#[tonic::async_trait]
impl TextFilterService for Studio {
    async fn check(&self, request: Request<CheckRequest>) -> Result<Response<CheckResponse>, Status> {
        let CheckRequest { uid, text, context } = request.into_inner();
        match text.as_str() {
            "slow" => tokio::time::sleep(Duration::from_secs(60)).await,
            "broken" => return Err(Status::internal("broken")),
            _ => {}
        }
        let replacement = text.starts_with("echo").then(|| format!("{uid} {context} {text}"));
        Ok(Response::new(CheckResponse { refused: text == "rude", replacement }))
    }
}

fn start_studio() -> String {
    let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap();
    let address = incoming.local_addr().unwrap().to_string();
    let services = Server::builder()
        .add_service(CredentialServiceServer::new(Studio))
        .add_service(TextFilterServiceServer::new(Studio));
    tokio::spawn(services.serve_with_incoming(incoming));
    address
}

#[tokio::test]
async fn another_credential_is_checked_by_the_studio() {
    let realm = Setup::default()
        .split()
        .with("CREDENTIAL_SERVICE", &start_studio())
        .with("EXTENSION_KEY", "ours")
        .start();
    let log_in = async |edge, provider: &str, ticket: &str| {
        attempt(&realm, edge, json!({"provider": provider, "credential": ticket})).await.1
    };
    let uid = log_in(0, "store", "valid 7").await.is("auth_ok")["uid"].take();
    assert_eq!(log_in(1, "store", "valid 7").await.is("auth_ok")["uid"], uid);
    assert_ne!(log_in(1, "console", "valid 7").await.is("auth_ok")["uid"], uid);
    log_in(0, "store", "forged").await.is("auth_failed 401");
    log_in(0, "store", "outage").await.is("auth_failed 503 unavailable");
    log_in(0, "two words", "valid 7").await.is("auth_failed 400 provider");
    log_in(0, "store", &"x".repeat(32 << 10)).await.is("auth_failed 401");
    log_in(0, "store", &"x".repeat((32 << 10) + 1)).await.is("auth_failed 400");
}

#[tokio::test]
async fn the_studios_filter_has_a_deadline_and_a_stated_outcome_when_down() {
    for (when_down, answer) in [("refuse", "error 503 unavailable"), ("allow", "chat:ok")] {
        let setup = Setup::default()
            .split()
            .with("FILTER_SERVICE", &start_studio())
            .with("FILTER_DEADLINE_MS", "1500");
        let realm = setup.with("FILTER_WHEN_DOWN", when_down).start();
        let (mut a, mut b) = (realm.join("chat", "a").await, realm.join("chat", "b").await);
        let mut say = async |content: &str| {
            a.ask("chat:send", json!({"scope": "world", "content": content, "ack": true})).await
        };
        say("rude").await.is("chat:error 400 text_refused");
        say("echo noob").await.is("chat:ok");
        assert_eq!(b.next().await.payload["content"], "a world echo ****");
        say("slow").await.is(answer);
        say("broken").await.is(answer);
        say("last").await.is("chat:ok");
        assert_eq!(b.next().await.payload["content"], if when_down == "allow" { "slow" } else { "last" });
        b.ask("account:rename", json!({"name": "echo"})).await.is("account:error 400 text_refused");
    }
}
