//! Sends the messages that are waiting in one script, which costs Redis far less than one script each.

use std::sync::Arc;

use nythros_storage::fault;
use nythros_types::{PlayerId, Refusal, Sanction};
use serde::{Deserialize, Serialize};
use tokio::sync::{mpsc, oneshot};

use crate::{error::SocialError, graph::Graph};

const MESSAGES_PER_SCRIPT: usize = 64;

/// In the order of `lua/chat/send.lua`: uid, scope, content as JSON, target, map, channel, and whether to keep it.
#[derive(Clone, Serialize)]
pub struct Draft(
    pub String,
    pub &'static str,
    pub String,
    pub Option<PlayerId>,
    pub Option<String>,
    pub Option<String>,
    pub bool,
);

#[derive(Default, Deserialize)]
#[serde(default)]
struct Outcome {
    id: u64,
    refused: Option<String>,
    mute: Option<Sanction>,
}

impl Outcome {
    fn into_result(self) -> Result<u64, Refusal> {
        match (self.refused, self.mute) {
            (None, _) => Ok(self.id),
            (_, Some(mute)) => Err(mute.explain(SocialError::Muted)),
            (Some(reason), None) => Err(SocialError::decode(&reason)
                .unwrap_or_else(|| fault("a script gave an unknown reason", reason))),
        }
    }
}

type Waiting = (Draft, oneshot::Sender<Result<u64, Refusal>>);

/// Its queue is bounded by the limit on open calls.
pub struct Courier(mpsc::UnboundedSender<Waiting>);

impl Courier {
    pub fn start(graph: Arc<Graph>) -> Self {
        let (sender, mut queue) = mpsc::unbounded_channel();
        tokio::spawn(async move {
            let mut waiting = Vec::new();
            while queue.recv_many(&mut waiting, MESSAGES_PER_SCRIPT).await > 0 {
                tokio::spawn(send_together(graph.clone(), std::mem::take(&mut waiting)));
            }
        });
        Self(sender)
    }

    /// Gives the message's id.
    pub async fn send(&self, draft: Draft) -> Result<u64, Refusal> {
        let (waiter, sent) = oneshot::channel();
        let _ = self.0.send((draft, waiter));
        sent.await.unwrap_or_else(|_| Err(Refusal::outcome_unknown("social is stopping")))
    }
}

async fn send_together(graph: Arc<Graph>, waiting: Vec<Waiting>) {
    let (drafts, waiters): (Vec<_>, Vec<_>) = waiting.into_iter().unzip();
    match graph.run::<Vec<Outcome>>(&graph.scripts.chat, &[graph.shard.key("chat-id")], &(drafts,)).await {
        Ok(outcomes) => waiters
            .into_iter()
            .zip(outcomes)
            .for_each(|(waiter, outcome)| drop(waiter.send(outcome.into_result()))),
        Err(failure) => waiters.into_iter().for_each(|waiter| drop(waiter.send(Err(failure.clone())))),
    }
}
