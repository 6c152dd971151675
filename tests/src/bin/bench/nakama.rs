//! As much of Nakama's client API as the workloads need, in protobuf, which is its cheaper format.

use std::net::SocketAddr;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use futures_util::{SinkExt, StreamExt};
use nythros_serving::{ClientConfig, Upstream};
use nythros_tests::{Socket, Value, open_socket, text};
use prost::Message;
use tonic::metadata::AsciiMetadataValue;

use crate::{
    conversation::Talker,
    run::{Bench, for_all},
    usage::Server,
};

/// `defaultkey:` in Base64: the server key of a Nakama that was given none.
const SERVER_KEY: &str = "Basic ZGVmYXVsdGtleTo=";
pub const ROOM: i32 = 1;
pub const DIRECT: i32 = 2;

/// Declares the fields that we use of each message.
macro_rules! messages {
    ($($name:ident { $($field:ident: $type:ty = ($($attribute:tt)*)),* })*) => {
        $(#[derive(Clone, PartialEq, Message)]
        pub struct $name { $(#[prost($($attribute)*)] pub $field: $type),* })*
    };
}

messages! {
    Named { id: String = (string, tag = "1") }
    Authenticate { account: Option<Named> = (message, tag = "1"), username: String = (string, tag = "3") }
    Session { token: String = (string, tag = "2") }
    Rpc { id: String = (string, tag = "1"), payload: String = (string, tag = "2") }
    AddFriends { ids: Vec<String> = (string, repeated, tag = "1") }
    ListFriends { limit: Option<i32> = (message, tag = "1"), state: Option<i32> = (message, tag = "2") }
    Friends { friends: Vec<()> = (message, repeated, tag = "1") }
    NewScore { score: i64 = (int64, tag = "1") }
    WriteScore { board: String = (string, tag = "1"), record: Option<NewScore> = (message, tag = "2") }
    Record { score: i64 = (int64, tag = "4") }
    ListScores { board: String = (string, tag = "1"), limit: Option<i32> = (message, tag = "3") }
    Records { records: Vec<Record> = (message, repeated, tag = "1"), size: i64 = (int64, tag = "5") }
    Join {
        target: String = (string, tag = "1"),
        kind: i32 = (int32, tag = "2"),
        stored: Option<bool> = (message, tag = "3"),
        hidden: Option<bool> = (message, tag = "4")
    }
    Say { channel: String = (string, tag = "1"), content: String = (string, tag = "2") }
    Envelope {
        channel: Option<Named> = (message, tag = "2"),
        join: Option<Join> = (message, tag = "3"),
        say: Option<Say> = (message, tag = "7"),
        error: Option<()> = (message, tag = "11")
    }
}

pub struct User {
    pub id: String,
    token: String,
    authorization: AsciiMetadataValue,
}

pub struct Nakama {
    pub server: Server,
    address: SocketAddr,
    grpc: Upstream,
}

impl Nakama {
    pub fn reach(bench: &Bench) -> Option<Self> {
        let address = bench.options.nakama?;
        let grpc_address = SocketAddr::new(address.ip(), address.port() - 1).to_string();
        let grpc =
            ClientConfig { key: "unused".parse().ok()? }.connect_plain("Nakama", &grpc_address).ok()?;
        let ports = [address.port(), bench.options.postgres_port];
        let server = Server::listening_on(if address.ip().is_loopback() { &ports } else { &[] });
        Some(Self { server, address, grpc })
    }

    async fn call_as<R: Message + Default + 'static>(
        &self,
        authorization: AsciiMetadataValue,
        method: &str,
        message: impl Message + 'static,
    ) -> R {
        let mut request = tonic::Request::new(message);
        request.metadata_mut().insert("authorization", authorization);
        let path = format!("/nakama.api.Nakama/{method}").parse().unwrap();
        let mut grpc = tonic::client::Grpc::new(tower::service_fn(|call| self.grpc.clone().forward(call)));
        let response = grpc.unary(request, path, tonic_prost::ProstCodec::default()).await;
        response.unwrap_or_else(|status| panic!("Nakama's {method}: {status}")).into_inner()
    }

    pub async fn call<R: Message + Default + 'static>(
        &self,
        user: &User,
        method: &str,
        message: impl Message + 'static,
    ) -> R {
        self.call_as(user.authorization.clone(), method, message).await
    }

    /// Calls a function of `for_nakama.lua`.
    pub async fn run(&self, user: &User, function: &str, request: Value) -> Value {
        let request = Rpc { id: function.to_owned(), payload: request.to_string() };
        let response: Rpc = self.call(user, "RpcFunc", request).await;
        serde_json::from_str::<Value>(&response.payload).unwrap()["result"].take()
    }

    pub async fn sign_up(&self, bench: &Bench, count: usize) -> Vec<User> {
        for_all(bench.names(count), async |username| {
            let request = Authenticate { account: Some(Named { id: username.clone() }), username };
            let Session { token } =
                self.call_as(SERVER_KEY.parse().unwrap(), "AuthenticateCustom", request).await;
            let claims = BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1).unwrap()).unwrap();
            let id = text(&serde_json::from_slice::<Value>(&claims).unwrap()["uid"]).to_owned();
            User { id, authorization: format!("Bearer {token}").parse().unwrap(), token }
        })
        .await
    }

    pub async fn befriend(&self, applicant: &User, target: &User) {
        for (from, to) in [(applicant, target), (target, applicant)] {
            self.call::<()>(from, "AddFriends", AddFriends { ids: vec![to.id.clone()] }).await;
        }
    }

    pub async fn connect(&self, user: &User) -> Socket {
        let url = format!("ws://{}/ws?format=protobuf&token={}", self.address, user.token);
        open_socket(url).await.expect("Nakama accepts the socket")
    }

    pub async fn talker(&self, user: &User, kind: i32, target: &str, stored: bool) -> Talker {
        let mut socket = self.connect(user).await;
        // Hidden, so that nobody is told of anybody's joining.
        let join = Join { target: target.to_owned(), kind, stored: Some(stored), hidden: Some(true) };
        socket
            .send(Envelope { join: Some(join), ..Envelope::default() }.encode_to_vec().into())
            .await
            .unwrap();
        let channel = loop {
            let answer = Envelope::decode(socket.next().await.unwrap().unwrap().into_data()).unwrap();
            assert!(answer.error.is_none(), "Nakama refused a join");
            if let Some(Named { id }) = answer.channel {
                break id;
            }
        };
        let wrap = move |text: &str| {
            let say = Say { channel: channel.clone(), content: format!(r#"{{"m":"{text}"}}"#) };
            Envelope { say: Some(say), ..Envelope::default() }.encode_to_vec().into()
        };
        Talker { socket, wrap: Box::new(wrap) }
    }
}
