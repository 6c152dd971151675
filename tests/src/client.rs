use std::collections::VecDeque;

use futures_util::{SinkExt, StreamExt};
use nythros_edge::codec::{binary, json as json_codec};
use serde_json::{Value, json};
use tokio::{
    net::TcpStream,
    time::{Instant, timeout_at},
};
use tokio_tungstenite::{
    MaybeTlsStream, WebSocketStream,
    tungstenite::{self, client::IntoClientRequest, protocol::WebSocketConfig},
};

use crate::PATIENCE;

pub type Socket = WebSocketStream<MaybeTlsStream<TcpStream>>;

pub async fn open_socket(request: impl IntoClientRequest + Unpin) -> tungstenite::Result<Socket> {
    // The default buffer is 128 KiB, and is cleared for each read.
    let config = WebSocketConfig::default().read_buffer_size(8 << 10);
    Ok(tokio_tungstenite::connect_async_with_config(request, Some(config), true).await?.0)
}

/// A frame from the server. On the map line, raw bytes show as a list of numbers.
#[derive(Clone, Debug, serde::Deserialize)]
pub struct Message {
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(rename = "requestId")]
    pub request_id: Option<String>,
    pub payload: Value,
}

impl Message {
    /// The type, the code, and the reason or message, as in `team:error 409 team_full`.
    pub fn summary(&self) -> String {
        let keys: &[&str] =
            if self.payload["code"].is_string() { &["op", "code"] } else { &["code", "reason", "message"] };
        let words = keys
            .iter()
            .filter_map(|key| self.payload.get(key))
            .map(|value| value.as_str().map_or_else(|| value.to_string(), String::from));
        [self.kind.clone()].into_iter().chain(words).collect::<Vec<_>>().join(" ")
    }

    /// Asserts how the summary starts, and gives the payload.
    #[track_caller]
    pub fn is(self, expected: &str) -> Value {
        assert!(
            format!("{} ", self.summary()).starts_with(&format!("{expected} ")),
            "expected {expected}, got {self:?}"
        );
        self.payload
    }
}

pub struct Client {
    /// What has arrived and has not been taken yet, oldest first.
    pub inbox: VecDeque<Message>,
    /// The payload of `auth_ok`.
    pub welcome: Value,
    socket: Socket,
    is_binary: bool,
    requests: u32,
    close: Option<(u16, String)>,
}

impl Client {
    pub async fn connect(address: &str, is_binary: bool) -> Self {
        Self::try_connect(address, is_binary, None).await.expect("the edge accepts")
    }

    pub async fn try_connect(
        address: &str,
        is_binary: bool,
        forwarded_for: Option<&str>,
    ) -> tungstenite::Result<Self> {
        let mut request = format!("ws://{address}").into_client_request()?;
        if let Some(hops) = forwarded_for {
            request.headers_mut().insert("x-forwarded-for", hops.parse().unwrap());
        }
        let socket = open_socket(request).await?;
        Ok(Self { inbox: VecDeque::new(), welcome: Value::Null, socket, is_binary, requests: 0, close: None })
    }

    pub fn into_socket(self) -> Socket {
        self.socket
    }

    /// A failed write shows as the close that follows it.
    pub async fn send_raw(&mut self, message: impl Into<tungstenite::Message>) {
        let _ = self.socket.send(message.into()).await;
    }

    /// Sends a request, and gives its id.
    pub async fn tell(&mut self, kind: &str, payload: Value) -> String {
        self.requests += 1;
        let id = format!("r{}", self.requests);
        let envelope = json!({"type": kind, "requestId": id, "timestamp": 1, "payload": payload}).to_string();
        match self.is_binary {
            true => self.send_raw(binary::encode(&[json_codec::decode(envelope.as_bytes()).unwrap()])).await,
            false => self.send_raw(envelope).await,
        }
        id
    }

    /// Sends a request, and waits for the frame that echoes its id.
    pub async fn ask(&mut self, kind: &str, payload: Value) -> Message {
        self.try_ask(kind, payload)
            .await
            .unwrap_or_else(|| panic!("closed with {:?} before answering {kind}", self.close))
    }

    /// Makes a request whose answer is an `economy:result` with this code.
    pub async fn gets(&mut self, code: &str, kind: &str, payload: Value) -> Value {
        self.ask(kind, payload).await.is(&format!("economy:result {kind} {code}"))
    }

    /// `None` if the socket closes first.
    pub async fn try_ask(&mut self, kind: &str, payload: Value) -> Option<Message> {
        let id = self.tell(kind, payload).await;
        self.take(kind, |message| message.request_id.as_ref() == Some(&id)).await
    }

    /// Sends `auth`, which must succeed.
    pub async fn authenticated(mut self, payload: Value) -> Self {
        self.welcome = self.ask("auth", payload).await.is("auth_ok");
        assert!(self.inbox.iter().all(|message| message.kind != "error"), "{:?}", self.inbox);
        self
    }

    /// Waits for a frame of this type whose payload has these fields.
    pub async fn expect(&mut self, kind: &str, fields: Value) -> Value {
        let matches = |message: &Message| {
            message.kind == kind
                && fields.as_object().unwrap().iter().all(|(key, value)| message.payload[key] == *value)
        };
        let found = self.take(&format!("{kind} {fields}"), matches).await;
        found.unwrap_or_else(|| panic!("closed with {:?} before {kind} {fields}", self.close)).payload
    }

    pub async fn next(&mut self) -> Message {
        self.take("any frame", |_| true).await.expect("the socket is open")
    }

    /// Takes the frames of this type that have already arrived.
    pub fn received(&mut self, kind: &str) -> Vec<Value> {
        let (taken, kept) = std::mem::take(&mut self.inbox)
            .into_iter()
            .partition::<VecDeque<_>, _>(|message| message.kind == kind);
        self.inbox = kept;
        taken.into_iter().map(|message| message.payload).collect()
    }

    /// Waits for the server's close code and reason.
    pub async fn closed(&mut self) -> (u16, &str) {
        self.take("the close", |_| false).await;
        self.close.as_ref().map_or((1006, ""), |(code, reason)| (*code, reason))
    }

    /// `None` if the socket closes first.
    pub async fn take(&mut self, what: &str, wanted: impl Fn(&Message) -> bool) -> Option<Message> {
        let (deadline, mut searched) = (Instant::now() + PATIENCE, 0);
        loop {
            if let Some(position) = self.inbox.iter().skip(searched).position(&wanted) {
                return self.inbox.remove(searched + position);
            }
            searched = self.inbox.len();
            let Ok(incoming) = timeout_at(deadline, self.socket.next()).await else {
                let seen: Vec<_> =
                    self.inbox.iter().filter(|message| message.kind != "entity_moved").collect();
                panic!("timed out waiting for {what}; have {seen:?}");
            };
            match incoming?.ok()? {
                tungstenite::Message::Text(text) if !self.is_binary => {
                    self.inbox.push_back(serde_json::from_str(&text).unwrap())
                }
                tungstenite::Message::Binary(packet) if self.is_binary => {
                    self.inbox.extend(binary::decode(&packet).unwrap().into_iter().map(|frame| Message {
                        kind: frame.kind.into(),
                        request_id: frame.request_id,
                        payload: json!(frame.payload),
                    }));
                }
                tungstenite::Message::Close(frame) => {
                    self.close = frame.map(|frame| (frame.code.into(), frame.reason.to_string()))
                }
                tungstenite::Message::Pong(data) => self.inbox.push_back(Message {
                    kind: "pong".into(),
                    request_id: None,
                    payload: json!(*data),
                }),
                unexpected => panic!("the server must not send {unexpected:?}"),
            }
        }
    }
}
