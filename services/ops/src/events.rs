//! The streams of what happened to a job, and of what operators did.

use nythros_proto::ops::Event;
use nythros_storage::{StreamId, decode, pack};
use nythros_types::{Refusal, page_size};

use crate::Ops;

/// As in `lua/job.lua`.
const MAX_ACTIONS: u32 = 1_000_000;
const DEFAULT_PAGE_EVENTS: u32 = 100;
const MAX_PAGE_EVENTS: u32 = 1_000;

impl Ops {
    pub async fn log_action(
        &self,
        operator: &str,
        action: &str,
        subject: &str,
        detail: &str,
    ) -> Result<(), Refusal> {
        let mut add = redis::cmd("XADD");
        add.arg(self.shard.key("actions")).arg(&["MAXLEN", "~"]).arg(MAX_ACTIONS).arg(&["*", "event"]);
        self.shard.query(add.arg(pack(&(operator, action, subject, detail))?)).await
    }

    /// Gives a page, newest first, and the next cursor.
    pub async fn events(
        &self,
        key: String,
        before: Option<StreamId>,
        limit: u32,
    ) -> Result<(Vec<Event>, String), Refusal> {
        let limit = page_size(limit, DEFAULT_PAGE_EVENTS, MAX_PAGE_EVENTS)?;
        let mut range = redis::cmd("XREVRANGE");
        range
            .arg(key)
            .arg(before.map_or("+".to_owned(), |before| format!("({before}")))
            .arg("-")
            .arg("COUNT")
            .arg(limit);
        let entries: Vec<(StreamId, (String, Vec<u8>))> = self.shard.query(&range).await?;
        let next_cursor = entries.get(limit as usize - 1).map(|(id, _)| id.to_string()).unwrap_or_default();
        let describe = |(id, (_, packed)): &(StreamId, (String, Vec<u8>))| {
            decode(packed).map(|(operator, action, subject, detail)| Event {
                time_ms: id.ms,
                operator,
                action,
                subject,
                detail,
            })
        };
        Ok((entries.iter().map(describe).collect::<Result<_, _>>()?, next_cursor))
    }
}
