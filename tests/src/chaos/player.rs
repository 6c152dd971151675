//! One client, which makes one request at a time.

use std::{collections::HashMap, time::Duration};

use nythros_types::{Refusal, refusal::NOT_DONE};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use super::{Run, history::Outcome};
use crate::{Client, Value, json};

const RETRY_PAUSE: Duration = Duration::from_millis(50);

const SHARE_OF_FRAMES: f64 = 0.4;
/// After each failure, the chance that a caller stops retrying.
const GIVING_UP: f64 = 0.1;
/// The chance that an acknowledged call is sent once more.
const REPEATING: f64 = 0.05;

pub struct Player<'a> {
    pub run: &'a Run,
    pub uid: &'a str,
    pub dice: StdRng,
    /// By role.
    pub sockets: HashMap<&'static str, Client>,
    keys_drawn: u64,
}

impl<'a> Player<'a> {
    pub fn new(run: &'a Run, index: usize) -> Self {
        let dice = StdRng::seed_from_u64(run.options.seed << 16 | index as u64);
        Self { run, uid: &run.uids[index], dice, sockets: HashMap::new(), keys_drawn: 0 }
    }

    pub async fn play(mut self) -> Self {
        while !self.run.is_over.get() {
            match self.dice.random_range(0..100) {
                0..65 => self.trade().await,
                65..82 => self.deal().await,
                82..87 => self.compete().await,
                _ => self.mingle().await,
            }
        }
        self
    }

    pub fn anyone(&mut self) -> &'a str {
        self.run.uids.choose(&mut self.dice).unwrap()
    }

    pub fn prefers_frame(&mut self) -> bool {
        self.dice.random_bool(SHARE_OF_FRAMES)
    }

    pub fn next_key(&mut self) -> String {
        self.keys_drawn += 1;
        format!("{}.{}", self.uid, self.keys_drawn)
    }

    /// One try.
    pub async fn call(&self, method: &str, request: Value) -> Result<Value, Refusal> {
        let answer = self.run.rig.try_call(method, request).await;
        if let Some(failure) = answer.as_ref().err().filter(|refusal| !refusal.is_verdict()) {
            assert_eq!(failure.code, tonic::Code::Unavailable, "{method}: {failure}");
            tokio::time::sleep(RETRY_PAUSE).await;
        }
        answer
    }

    /// Tries under one op key until there is a verdict, or the caller gives up.
    pub async fn insist(&mut self, method: &str, request: Value) -> (Outcome, Value) {
        self.retry(method, request, GIVING_UP).await
    }

    /// Never gives up. For operations that share a signature, where an unknown one could hide a doubled one.
    pub async fn settle(&mut self, method: &str, request: Value) -> Outcome {
        self.retry(method, request, 0.0).await.0
    }

    async fn retry(&mut self, method: &str, request: Value, giving_up: f64) -> (Outcome, Value) {
        let mut outcome = Outcome::Refused;
        loop {
            match self.call(method, request.clone()).await {
                Ok(reply) => {
                    if self.dice.random_bool(REPEATING) {
                        match self.call(method, request.clone()).await {
                            Ok(again) => assert_eq!(again, reply, "a repeat of {method} {request}"),
                            Err(failure) => {
                                assert!(!failure.is_verdict(), "a repeat of {method} {request}: {failure}")
                            }
                        }
                    }
                    return (Outcome::Done, reply);
                }
                Err(refusal) if refusal.is_verdict() => return (Outcome::Refused, Value::Null),
                Err(failure) if failure.reason == NOT_DONE => {}
                Err(_) => outcome = Outcome::Unknown,
            }
            if self.dice.random_bool(giving_up) {
                return (outcome, Value::Null);
            }
        }
    }

    /// Sends a frame, which the edge retries under a key of its own. `None` if no socket can be opened.
    pub async fn send(&mut self, role: &'static str, kind: &str, payload: Value) -> Option<(Outcome, Value)> {
        let mut client = match self.sockets.remove(role) {
            Some(client) => client,
            None => self.connect(role).await?,
        };
        let Some(reply) = client.try_ask(kind, payload).await else {
            return Some((Outcome::Unknown, Value::Null));
        };
        client.inbox.clear();
        self.sockets.insert(role, client);
        let outcome = match (reply.summary().as_str(), reply.payload.get("code")) {
            ("error 503 unavailable", _) => Outcome::Refused,
            ("error 503 outcome_unknown", _) => Outcome::Unknown,
            _ if reply.kind == "error" => panic!("{kind}: {reply:?}"),
            (_, Some(code)) if code != "ok" => Outcome::Refused,
            _ => Outcome::Done,
        };
        if reply.kind == "error" {
            tokio::time::sleep(RETRY_PAUSE).await;
        }
        Some((outcome, reply.payload))
    }

    /// Sends a frame under one op key until there is a verdict, or the client gives up.
    pub async fn insist_by_frame(&mut self, kind: &str, payload: Value) -> (Outcome, Value) {
        let mut outcome = Outcome::Refused;
        loop {
            match self.send("chat", kind, payload.clone()).await {
                Some((Outcome::Unknown, _)) => outcome = Outcome::Unknown,
                Some((verdict, reply)) if reply["code"] != 503 => return (verdict, reply),
                _ => {}
            }
            if self.dice.random_bool(GIVING_UP) {
                return (outcome, Value::Null);
            }
        }
    }

    async fn connect(&mut self, role: &str) -> Option<Client> {
        let claims = json!({"uid": self.uid, "map_id": "map-1", "scopes": [role]});
        let issued = self.call("auth.v1.TokenService/Issue", claims).await.ok()?;
        let address = self.run.rig.edges[role].choose(&mut self.dice)?;
        let mut client = Client::try_connect(address, role == "map", None).await.ok()?;
        (client.try_ask("auth", issued).await?.kind == "auth_ok").then_some(client)
    }
}
