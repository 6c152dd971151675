//! Copies the journal into files, and trims Redis behind them.
//!
//! A segment's range is fixed in Redis before its file is written, and listed after. So whichever copy writes
//! it, however often, writes the same entries under the same name: a crash leaves no gap and no repeat.
//!
//! | Key | Holds |
//! |---|---|
//! | `archive` | the [`State`] |
//! | `archive-index` | each [`Segment`] that is written, in order |

use std::{fmt, io::Write, sync::LazyLock, time::Duration};

use flate2::{Compression, write::GzEncoder};
use jiff::Timestamp;
use nythros_proto::{
    ledger::{ListJournalRequest, ListJournalResponse, TrimJournalRequest},
    ops::GetArchiveResponse,
};
use nythros_storage::{Script, StreamId, decode, fault};
use nythros_telemetry::METRICS;
use nythros_types::{Refusal, now_ms};
use serde::{Deserialize, Serialize};

use crate::{Ops, ms};

/// Of JSON. A reader holds one segment in memory.
const SEGMENT_BYTES: usize = 1 << 20;
const PAGE_ENTRIES: u32 = 1_000;
/// After this, a segment that one copy began is taken up by any.
const HEAD_START_MS: i64 = 5_000;

// Allowed when Redis is full, which only archiving can cure.
static STEP: LazyLock<Script> = LazyLock::new(|| Script::freeing(include_str!("../lua/archive.lua")));

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Segment {
    pub first: StreamId,
    pub last: StreamId,
    entries: u64,
}

/// Padded, so that its text sorts as it does.
pub struct Sortable(pub StreamId);

impl fmt::Display for Sortable {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:015}-{:010}", self.0.ms, self.0.sequence)
    }
}

impl From<Segment> for String {
    fn from(Segment { first, last, entries }: Segment) -> Self {
        format!("{} {first} {entries}", Sortable(last))
    }
}

impl TryFrom<String> for Segment {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let mut words = text.split(' ');
        let mut parse = || {
            Some(Self {
                last: words.next()?.parse().ok()?,
                first: words.next()?.parse().ok()?,
                entries: words.next()?.parse().ok()?,
            })
        };
        parse().ok_or("not a segment")
    }
}

impl Segment {
    pub fn file_name(&self) -> String {
        let day = Timestamp::from_millisecond(self.first.ms).unwrap_or_default().strftime("%F");
        format!("journal/{day}/{}.jsonl.gz", Sortable(self.first))
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct State {
    revision: u64,
    newest: Option<Segment>,
    /// Being written, and since when.
    pending: Option<(Segment, i64)>,
    /// The newest that is no longer in Redis.
    trimmed: Option<Segment>,
    entries: u64,
    entries_trimmed: u64,
    files: u64,
}

pub fn position(text: &str) -> Result<StreamId, Refusal> {
    text.parse().map_err(|error| fault("bad journal position", error))
}

impl Ops {
    /// Says whether more may be due.
    pub async fn archive_some(self) -> Result<bool, Refusal> {
        Ok(self.trim_one().await? | self.write_one().await?)
    }

    pub async fn archive_status(&self) -> Result<GetArchiveResponse, Refusal> {
        let State { newest, entries, files, .. } = self.state().await?;
        let waiting = self.live_page(newest.map(|newest| newest.last), false, 1).await?.entries.pop();
        Ok(GetArchiveResponse {
            archived_to_ms: newest.map_or(0, |newest| newest.last.ms),
            entries,
            files,
            waiting_since_ms: waiting.map_or(0, |entry| entry.time_ms),
        })
    }

    /// The first of the index from `start`, which is in the terms of `ZRANGE BYLEX`.
    pub async fn segment_from(&self, start: &str, backward: bool) -> Result<Option<Segment>, Refusal> {
        let mut range = redis::cmd("ZRANGE");
        range.arg(self.shard.key("archive-index")).arg(start).arg(if backward { "-" } else { "+" });
        let mut found: Vec<String> =
            self.shard.query(range.arg(backward.then_some("REV")).arg(&["BYLEX", "LIMIT", "0", "1"])).await?;
        found
            .pop()
            .map(Segment::try_from)
            .transpose()
            .map_err(|error| fault("the archive's index is damaged", error))
    }

    /// The first that has an entry after the position.
    pub async fn segment_after(&self, position: StreamId) -> Result<Option<Segment>, Refusal> {
        self.segment_from(&format!("({}!", Sortable(position)), false).await
    }

    pub async fn live_page(
        &self,
        past: Option<StreamId>,
        newest_first: bool,
        limit: u32,
    ) -> Result<ListJournalResponse, Refusal> {
        let after = past.map(|past| past.to_string()).unwrap_or_default();
        Ok(self
            .services
            .ledger()
            .list_journal(ListJournalRequest { after, limit, newest_first })
            .await?
            .into_inner())
    }

    async fn write_one(&self) -> Result<bool, Refusal> {
        let (mut state, now) = (self.state().await?, now_ms());
        let (after, reserved) =
            (state.newest.map(|newest| newest.last), state.pending.map(|(segment, _)| segment));
        let oldest = self.live_page(after, false, 1).await?.entries.pop();
        let overdue_ms = oldest.map(|entry| now - entry.time_ms - ms(self.timing.archive_seconds));
        let overdue = Duration::from_millis(overdue_ms.unwrap_or(0).max(0) as u64);
        METRICS.outbox(&self.shard.key("archive"), overdue, 0);
        let is_due = match state.pending {
            Some((_, since)) => now - since > HEAD_START_MS,
            None => overdue_ms.is_some_and(|overdue_ms| overdue_ms >= 0),
        };
        if !is_due {
            return Ok(false);
        }
        let Some((segment, lines)) = self.read_segment(after, reserved.map(|reserved| reserved.last)).await?
        else {
            return Ok(false);
        };
        // This also fails if another copy has moved on, and perhaps trimmed what was being read.
        state.pending = Some((segment, now));
        if !self.step(&mut state, None).await? {
            return Ok(false);
        }
        let compress = move || {
            let mut file = GzEncoder::new(Vec::new(), Compression::new(3));
            file.write_all(&lines).and_then(|()| file.finish()).expect("writing to a Vec cannot fail")
        };
        let file =
            tokio::task::spawn_blocking(compress).await.map_err(|error| fault("cannot compress", error))?;
        self.files.put(&segment.file_name(), file).await?;
        self.list_segment(segment).await.map(|()| true)
    }

    /// However long the writing took, and whoever else has taken it up meanwhile.
    async fn list_segment(&self, segment: Segment) -> Result<(), Refusal> {
        loop {
            let mut state = self.state().await?;
            if state.pending.take().is_none_or(|(pending, _)| pending != segment) {
                return Ok(());
            }
            (state.newest, state.entries, state.files) =
                (Some(segment), state.entries + segment.entries, state.files + 1);
            self.step(&mut state, Some(segment)).await?;
        }
    }

    /// Reads up to `last`, or else as much as a segment takes, as lines of JSON.
    async fn read_segment(
        &self,
        mut after: Option<StreamId>,
        last: Option<StreamId>,
    ) -> Result<Option<(Segment, Vec<u8>)>, Refusal> {
        let (mut segment, mut lines) = (None::<Segment>, Vec::new());
        loop {
            let page = self.live_page(after, false, PAGE_ENTRIES).await?.entries;
            for entry in &page {
                let position = position(&entry.position)?;
                if last.map_or(lines.len() >= SEGMENT_BYTES, |last| position > last) && segment.is_some() {
                    return Ok(segment.map(|segment| (segment, lines)));
                }
                serde_json::to_writer(&mut lines, entry).expect("writing to a Vec cannot fail");
                lines.push(b'\n');
                let so_far = segment.get_or_insert(Segment { first: position, last: position, entries: 0 });
                (so_far.last, so_far.entries, after) = (position, so_far.entries + 1, Some(position));
            }
            // A short page is the journal's end, unless its entries are large. Waiting for an empty one could be for ever.
            if page.is_empty() || (last.is_none() && page.len() < PAGE_ENTRIES as usize) {
                return Ok(segment.map(|segment| (segment, lines)));
            }
        }
    }

    async fn trim_one(&self) -> Result<bool, Refusal> {
        let mut state = self.state().await?;
        let Some(oldest) =
            self.segment_after(state.trimmed.map(|trimmed| trimmed.last).unwrap_or_default()).await?
        else {
            return Ok(false);
        };
        let is_old = now_ms() - oldest.last.ms >= ms(self.timing.journal_seconds);
        if !is_old && state.entries.saturating_sub(state.entries_trimmed) <= self.timing.journal_entries {
            return Ok(false);
        }
        self.services.ledger().trim_journal(TrimJournalRequest { before: oldest.last.to_string() }).await?;
        (state.trimmed, state.entries_trimmed) = (Some(oldest), state.entries_trimmed + oldest.entries);
        self.step(&mut state, None).await
    }

    async fn state(&self) -> Result<State, Refusal> {
        let packed: Option<Vec<u8>> =
            self.shard.query(redis::cmd("GET").arg(self.shard.key("archive"))).await?;
        packed.map_or(Ok(State::default()), |packed| decode(&packed))
    }

    /// Stores the state unless another copy has changed it since it was read.
    async fn step(&self, state: &mut State, written: Option<Segment>) -> Result<bool, Refusal> {
        let keys = ["archive", "archive-index"].map(|name| self.shard.key(name));
        self.shard.call(&STEP, &[&keys[0], &keys[1]], &(state.revision, &state, written)).await
    }
}
