//! What the end-to-end tests stand on.
//!
//! - [`Realm`] runs `nythros dev` on free ports and a fresh data folder.
//! - [`Target`] is a running deployment, wherever it is: its edges, and its gRPC API in JSON.
//! - [`Client`] is one WebSocket, on either line.
//! - [`Rig`] is a realm whose [`Link`]s and [`Fleet`] of Redis servers can be made to fail.
//! - [`walks`] are the protocol's three acceptance walks, and [`chaos`] is the fault test.
//! - [`overload`] offers more than a realm can take.

pub mod chaos;
mod client;
mod fleet;
mod link;
pub mod overload;
mod realm;
mod rig;
mod target;
pub mod walks;

use std::time::Duration;

pub use client::{Client, Message, Socket, open_socket};
pub use fleet::{Fleet, Topology};
pub use link::{Condition, Link, Tripwire};
pub use realm::{Realm, Setup, program};
pub use rig::{Rig, SERVICES};
pub use serde_json::{Value, json};
pub use target::{Target, fitted_to, fresh_key};
use tokio::time::Instant;

/// Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(30);

/// Waits until the condition holds.
pub async fn eventually(what: &str, mut condition: impl AsyncFnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !condition().await {
        assert!(Instant::now() < deadline, "never happened: {what}");
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

/// A chat message without the two fields that differ from run to run.
#[track_caller]
pub fn unstamped(mut message: Value) -> Value {
    let fields = message.as_object_mut().unwrap();
    assert!(["id", "sentAt"].iter().all(|stamp| fields.remove(*stamp).is_some_and(|stamp| stamp.is_u64())));
    message
}

/// One field of each object in a list.
#[track_caller]
pub fn column(list: &Value, field: &str) -> Value {
    list.as_array()
        .unwrap_or_else(|| panic!("not a list: {list}"))
        .iter()
        .map(|row| row[field].clone())
        .collect()
}

/// In UTC, as a content file has it.
pub fn time_of_day(unix_seconds: i64) -> String {
    format!("{:02}:{:02}:{:02}", unix_seconds / 3_600 % 24, unix_seconds / 60 % 60, unix_seconds % 60)
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("not a string: {value}"))
}
