//! Sends unary calls to one copy over one stream, so that those waiting together share a write.

use std::{collections::HashMap, sync::Arc};

use bytes::Bytes;
use http::{HeaderValue, Request, header::AUTHORIZATION};
use hyper::client::conn::http2::SendRequest;
use nythros_proto::batch::{ExchangeRequest, ExchangeResponse, batch_service_client::BatchServiceClient};
use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::{Streaming, body::Body};

use crate::exchange::MAX_MESSAGE_BYTES;

/// Past this, calls go as plain ones, whose callers can take them back.
const MAX_WAITING_CALLS: usize = 16_384;

#[derive(Default)]
struct State {
    /// `None` once the stream takes no more.
    calls: Option<mpsc::UnboundedSender<ExchangeRequest>>,
    last_id: u64,
    waiting: HashMap<u64, oneshot::Sender<ExchangeResponse>, foldhash::fast::RandomState>,
}

/// Dropping it ends the stream, once its calls are answered.
pub struct Batcher(Arc<Mutex<State>>);

impl Batcher {
    /// `None` if the copy does not serve batches, as a studio's own service need not.
    pub async fn open(connection: &SendRequest<Body>, origin: http::Uri, key: &HeaderValue) -> Option<Self> {
        let transport = tower::service_fn(|mut request: Request<Body>| {
            request.headers_mut().insert(AUTHORIZATION, key.clone());
            connection.clone().send_request(request)
        });
        let (calls, queue) = mpsc::unbounded_channel();
        let mut client =
            BatchServiceClient::with_origin(transport, origin).max_decoding_message_size(MAX_MESSAGE_BYTES);
        let answers = client.exchange(UnboundedReceiverStream::new(queue)).await.ok()?.into_inner();
        let state = Arc::new(Mutex::new(State { calls: Some(calls), ..State::default() }));
        tokio::spawn(hand_out(answers, state.clone()));
        Some(Self(state))
    }

    /// `None` if the call was not taken. The receiver fails if the stream breaks.
    pub fn send(
        &self,
        path: &str,
        body: &Bytes,
        traceparent: &str,
    ) -> Option<oneshot::Receiver<ExchangeResponse>> {
        let state = &mut *self.0.lock();
        let calls = state.calls.as_ref().filter(|_| state.waiting.len() < MAX_WAITING_CALLS)?;
        state.last_id += 1;
        let (id, path, traceparent) = (state.last_id, path.to_owned(), traceparent.to_owned());
        calls.send(ExchangeRequest { id, path, body: body.clone(), traceparent }).ok()?;
        let (waiter, answer) = oneshot::channel();
        state.waiting.insert(id, waiter);
        Some(answer)
    }
}

impl Drop for Batcher {
    fn drop(&mut self) {
        self.0.lock().calls = None;
    }
}

async fn hand_out(mut answers: Streaming<ExchangeResponse>, state: Arc<Mutex<State>>) {
    while let Ok(Some(answer)) = answers.message().await {
        let mut state = state.lock();
        if answer.closing {
            state.calls = None;
        } else if let Some(waiter) = state.waiting.remove(&answer.id) {
            let _ = waiter.send(answer);
        }
    }
    *state.lock() = State::default();
}
