//! Plays a scene through each interface. Many casts take each step at once, and each step is a row.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use futures_util::future::join_all;
use nythros_tests::{Client, Value, fitted_to, fresh_key, json};

use crate::{
    ours::Ours,
    report::System,
    run::{Bench, Sample, for_all, micros_since},
};

pub struct Scene {
    pub name: String,
    pub casts: usize,
    pub edges: usize,
    /// The sockets of each of a cast's two players.
    pub sockets: &'static [&'static str],
    /// On the board `$board`.
    pub scores: usize,
    pub opening: Vec<Step>,
    /// Repeated until the time is up.
    pub round: Vec<Step>,
}

/// One request. In its fields, `$0` and `$1` are the players, `$n` is an id for each repetition,
/// `$group` one for each thousand, and `$amount` a number that varies with it. Any other `$word` is that field of the cast's latest reply or push, in lower case.
#[derive(Clone, Default)]
pub struct Step {
    /// The edge and the frame type, or none for a call that only gRPC has.
    pub frame: Option<(&'static str, &'static str)>,
    pub method: &'static str,
    /// Names its row, in place of the request.
    pub label: &'static str,
    pub player: usize,
    pub fields: Value,
    /// Who must then get which push.
    pub push: Option<(usize, &'static str)>,
    /// How long a list in the reply must be.
    pub listed: Option<usize>,
    /// Makes this setting-up: done so many times over gRPC, and not measured.
    pub repetitions: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Via {
    WebSocket,
    Grpc,
}

struct Cast {
    notes: HashMap<String, Value>,
    sockets: HashMap<(usize, &'static str), Client>,
}

pub async fn play(bench: &Bench, scene: &Scene) {
    if !bench.wants(&scene.name) || (scene.edges > 1 && !bench.options.grpc.is_empty()) {
        return;
    }
    let (ours, board) = (Ours::start(bench, scene.edges), bench.name());
    ours.fill_board(bench, &board, scene.scores).await;
    let mut casts = for_all(0..scene.casts, async |_| Cast::gather(bench, &ours, scene, &board).await).await;
    for step in &scene.opening {
        take(&ours, &mut casts, step, Via::Grpc).await;
    }
    let processes = ours.server.processes();
    for via in [Via::WebSocket, Via::Grpc] {
        let mut samples: Vec<Sample> = scene.round.iter().map(|_| Sample::default()).collect();
        let end = Instant::now() + bench.options.seconds.mul_f32(0.5).max(Duration::from_millis(1));
        while Instant::now() < end {
            for (step, sample) in scene.round.iter().zip(&mut samples) {
                sample.add(|| processes.cpu(), take(&ours, &mut casts, step, via)).await;
            }
        }
        let mut shown = Vec::new();
        for (step, sample) in scene.round.iter().zip(samples).filter(|(step, _)| step.repetitions.is_none()) {
            let request = match (via, step.frame) {
                (Via::WebSocket, None) => continue,
                (Via::WebSocket, Some((_, kind))) => kind,
                (Via::Grpc, _) => step.method.rsplit('.').next().unwrap_or_default(),
            };
            let request =
                if step.label.is_empty() { request.to_owned() } else { format!("{request}, {}", step.label) };
            if !shown.contains(&request) {
                shown.push(request.clone());
                bench.show(sample.into_row(
                    &format!("{}: {request}", scene.name),
                    System::Nythros,
                    &processes,
                ));
            }
        }
    }
}

async fn take(ours: &Ours, casts: &mut [Cast], step: &Step, via: Via) -> Vec<u32> {
    let timed = async |cast: &mut Cast| {
        let started = Instant::now();
        cast.take(ours, step, via).await;
        micros_since(started)
    };
    join_all(casts.iter_mut().map(timed)).await
}

fn holds_list(value: &Value, length: usize) -> bool {
    match value {
        Value::Object(fields) => fields.values().any(|field| holds_list(field, length)),
        _ => value.as_array().is_some_and(|list| list.len() == length),
    }
}

impl Cast {
    async fn gather(bench: &Bench, ours: &Ours, scene: &Scene, board: &str) -> Self {
        let (uids, mut sockets) = (bench.names(2), HashMap::new());
        for (player, uid) in uids.iter().enumerate() {
            for role in scene.sockets {
                sockets.insert((player, *role), ours.join(role, uid).await);
            }
        }
        ours.furnish(&uids).await;
        let notes = [
            ("0", &*uids[0]),
            ("1", &uids[1]),
            ("board", board),
            ("password", &fresh_key()),
            ("secret", &fresh_key().repeat(2)),
        ];
        Self { notes: notes.map(|(name, value)| (name.to_owned(), value.into())).into(), sockets }
    }

    async fn take(&mut self, ours: &Ours, step: &Step, via: Via) {
        let replies = match (step.frame, step.repetitions) {
            (Some((role, kind)), None) if via == Via::WebSocket => {
                vec![self.send(ours, step, role, kind).await]
            }
            (_, repetitions) => {
                for_all(0..repetitions.unwrap_or(1), async |n| self.call(ours, step, n).await).await
            }
        };
        for reply in replies {
            let has_list = |length| holds_list(&reply, length);
            assert!(step.listed.is_none_or(has_list), "{} did not list {:?}", step.method, step.listed);
            self.note(reply);
        }
        if let Some((player, kind)) = step.push {
            let (kind, fields) = kind
                .split_once(' ')
                .map_or((kind, json!({})), |(kind, inner)| (kind, json!({"type": inner})));
            for role in ["chat", "map"].into_iter().filter(|role| *role == "chat" || kind == "mail:new") {
                if let Some(client) = self.sockets.get_mut(&(player, role)) {
                    let push = client.expect(kind, fields.clone()).await;
                    client.inbox.clear();
                    self.note(push);
                }
            }
        }
    }

    async fn send(&mut self, ours: &Ours, step: &Step, role: &'static str, kind: &str) -> Value {
        let fields = self.fill(&step.fields, 0);
        if kind == "auth" {
            return ours.dial(role, &fresh_key()).await.authenticated(fields).await.welcome;
        }
        let client = self.sockets.get_mut(&(step.player, role)).expect("the scene opens this socket");
        if kind == "chat:send" && step.push.is_some() {
            client.tell(kind, fields).await;
            return Value::Null;
        }
        let reply = client.ask(kind, fields).await;
        let is_done =
            !reply.kind.ends_with("error") && reply.payload.get("code").is_none_or(|code| code == "ok");
        assert!(is_done, "{kind}: {reply:?}");
        client.inbox.retain(|push| step.push.is_some_and(|(_, kind)| kind.starts_with(&push.kind)));
        reply.payload
    }

    async fn call(&self, ours: &Ours, step: &Step, repetition: usize) -> Value {
        let mut fields = self.fill(&step.fields, repetition);
        fields["opKey"] = fresh_key().into();
        let own_uid = || self.notes[&step.player.to_string()].clone();
        fields.as_object_mut().unwrap().entry("uid").or_insert_with(own_uid);
        ours.call(step.method, fitted_to(step.method, fields)).await
    }

    fn note(&mut self, fields: Value) {
        let Value::Object(fields) = fields else { return };
        let texts = fields.into_iter().filter(|(_, value)| value.is_string());
        self.notes.extend(texts.map(|(name, value)| (name.replace('_', "").to_lowercase(), value)));
    }

    fn fill(&self, template: &Value, repetition: usize) -> Value {
        match template {
            Value::String(text) if text == "$n" => {
                format!("{}-{repetition}", nythros_tests::text(&self.notes["0"])).into()
            }
            Value::String(text) if text == "$group" => self.fill(&"$n".into(), repetition / 1_000),
            Value::String(text) if text == "$amount" => (1 + repetition * 7_919 % 100_000).into(),
            Value::String(text) if text.starts_with('$') => self.notes[&text[1..]].clone(),
            Value::Array(items) => items.iter().map(|item| self.fill(item, repetition)).collect(),
            Value::Object(fields) => {
                fields.iter().map(|(name, value)| (name.clone(), self.fill(value, repetition))).collect()
            }
            plain => plain.clone(),
        }
    }
}
