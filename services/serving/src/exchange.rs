//! Serves unary calls that arrive in batches over one stream.

use std::{pin::pin, sync::Arc};

use futures_util::{FutureExt, StreamExt, stream::FuturesUnordered};
use http::{HeaderValue, header::AUTHORIZATION};
use http_body_util::{BodyExt, Full};
use nythros_proto::batch::{ExchangeRequest, ExchangeResponse, batch_service_server::BatchService};
use nythros_types::refusal::AccessError;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tokio_util::sync::CancellationToken;
use tonic::{Code, Request, Status, Streaming, body::Body};

use crate::{Caller, Reply, guard::Guard, reply, split};

/// Above the limit of any call, so that each call's own limit is the one that speaks.
pub const MAX_MESSAGE_BYTES: usize = 64 << 20;
const MAX_UNSENT_ANSWERS: usize = 1_024;

pub struct Exchange {
    pub guard: Guard,
    pub stopping: CancellationToken,
}

#[tonic::async_trait]
impl BatchService for Exchange {
    type ExchangeStream = ReceiverStream<Result<ExchangeResponse, Status>>;

    async fn exchange(&self, request: Request<Streaming<ExchangeRequest>>) -> Reply<Self::ExchangeStream> {
        let key = request.metadata().as_ref().get(AUTHORIZATION).cloned().ok_or(AccessError::MissingKey)?;
        let (caller, calls) = split(request)?;
        let caller = (caller, key);
        let (answers, stream) = mpsc::channel(MAX_UNSENT_ANSWERS);
        let (guard, stopping) = (self.guard.clone(), self.stopping.clone());
        tokio::spawn(async move {
            let (mut calls, mut running) = (calls.fuse(), FuturesUnordered::new());
            let mut stopping = pin!(stopping.cancelled().fuse());
            while !(calls.is_done() && running.is_empty()) {
                let answer = tokio::select! {
                    biased;
                    Some(answer) = running.next() => answer,
                    call = calls.next(), if !calls.is_done() => match call {
                        Some(Err(_)) => return,
                        call => {
                            running.extend(call.into_iter().flatten().map(|call| run(&guard, &caller, call)));
                            continue;
                        }
                    },
                    () = &mut stopping => ExchangeResponse { closing: true, ..ExchangeResponse::default() },
                };
                if answers.send(Ok(answer)).await.is_err() {
                    return;
                }
            }
        });
        reply(ReceiverStream::new(stream))
    }
}

async fn run(guard: &Guard, caller: &(Arc<Caller>, HeaderValue), call: ExchangeRequest) -> ExchangeResponse {
    let body = Body::new(Full::new(call.body));
    let mut response = guard.call_as(caller, &call.path, &call.traceparent, body).await;
    // A refusal that was passed on from another process is only in the headers.
    let refusal = response.extensions_mut().remove::<Status>();
    let status = match refusal.or_else(|| Status::from_header_map(response.headers())) {
        Some(status) => status,
        None => match response.into_body().collect().await {
            Ok(body) => match body.trailers().and_then(Status::from_header_map) {
                Some(status) if status.code() != Code::Ok => status,
                _ => {
                    return ExchangeResponse {
                        id: call.id,
                        body: body.to_bytes(),
                        ..ExchangeResponse::default()
                    };
                }
            },
            Err(status) => status,
        },
    };
    ExchangeResponse {
        id: call.id,
        code: status.code().into(),
        body: status.details().to_vec().into(),
        message: status.message().to_owned(),
        closing: false,
    }
}
