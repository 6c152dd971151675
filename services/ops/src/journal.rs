//! Reading the whole journal: from the archive as far as that goes, and the rest from the ledger.

use std::{
    io::Read,
    time::{Duration, Instant},
};

use flate2::read::GzDecoder;
use futures_util::{
    StreamExt,
    stream::{self, BoxStream},
};
use nythros_proto::{ledger::JournalEntry, ops::SearchJournalResponse};
use nythros_storage::{StreamId, fault};
use nythros_types::Refusal;

use crate::{
    Ops,
    archive::{Segment, Sortable, position},
};

const LIVE_PAGE_ENTRIES: u32 = 1_000;
const SEARCH_TIME: Duration = Duration::from_secs(1);
const MAX_FOUND_MOVEMENTS: usize = 10_000;

/// An empty text or a 0 matches anything.
#[derive(Clone, Default)]
pub struct Filter {
    pub uid: String,
    pub asset_id: String,
    pub caller: String,
    pub holder: String,
    pub op_key: String,
    pub from_ms: i64,
    /// Entries are before this.
    pub to_ms: i64,
}

impl Filter {
    fn matches(&self, entry: &JournalEntry) -> bool {
        let is = |wanted: &str, actual: &str| wanted.is_empty() || wanted == actual;
        let moves_asset = entry
            .movements
            .iter()
            .any(|moved| is(&self.asset_id, &moved.item_id) || is(&self.asset_id, &moved.currency));
        (self.from_ms..if self.to_ms == 0 { i64::MAX } else { self.to_ms }).contains(&entry.time_ms)
            && is(&self.caller, &entry.caller)
            && is(&self.op_key, &entry.op_key)
            && entry.players.iter().any(|uid| is(&self.uid, uid))
            && entry.movements.iter().any(|moved| is(&self.holder, &moved.holder))
            && moves_asset
    }

    /// The entries of a segment's file that match. Only lines that hold every wanted text are parsed.
    fn pick(&self, file: &[u8]) -> anyhow::Result<Vec<JournalEntry>> {
        let mut lines = Vec::new();
        GzDecoder::new(file).read_to_end(&mut lines)?;
        let wanted = [&self.op_key, &self.holder, &self.uid, &self.caller, &self.asset_id]
            .into_iter()
            .filter(|text| !text.is_empty());
        let needles: Vec<_> = wanted
            .map(|text| memchr::memmem::Finder::new(&serde_json::json!(text).to_string()).into_owned())
            .collect();
        let (mut entries, mut start) = (Vec::new(), 0);
        for end in memchr::memchr_iter(b'\n', &lines) {
            let line = &lines[std::mem::replace(&mut start, end + 1)..end];
            if needles.iter().all(|needle| needle.find(line).is_some()) {
                entries.extend(Some(serde_json::from_slice(line)?).filter(|entry| self.matches(entry)));
            }
        }
        Ok(entries)
    }
}

/// The entries that match in one stretch of the journal, in the order of reading, and where that stretch ends.
type Stretch = (Vec<JournalEntry>, StreamId);

fn is_between(entry: &JournalEntry, after: StreamId, before: Option<StreamId>) -> bool {
    entry.position.parse::<StreamId>().is_ok_and(|at| at > after && before.is_none_or(|before| at < before))
}

impl Ops {
    /// Oldest first. The filter must have an end.
    pub fn journal_pages<'a>(
        &'a self,
        filter: &'a Filter,
    ) -> BoxStream<'a, Result<Vec<JournalEntry>, Refusal>> {
        let start = StreamId { ms: (filter.from_ms - 1).max(0), sequence: 0 };
        let next = move |after: StreamId| async move {
            if after.ms >= filter.to_ms { Ok(None) } else { self.stretch_after(after, filter).await }
        };
        stream::try_unfold(start, next).boxed()
    }

    /// Newest first.
    pub async fn search(
        &self,
        filter: &Filter,
        cursor: Option<StreamId>,
        limit: usize,
    ) -> Result<SearchJournalResponse, Refusal> {
        let (started, mut found, mut movements) = (Instant::now(), Vec::new(), 0);
        let mut before = cursor.or((filter.to_ms > 0).then_some(StreamId { ms: filter.to_ms, sequence: 0 }));
        let page = |entries, next: Option<StreamId>| SearchJournalResponse {
            entries,
            next_cursor: next.map(|next| next.to_string()).unwrap_or_default(),
            searched_to_ms: next.map_or(filter.from_ms, |next| next.ms),
        };
        while let Some((entries, end)) = self.stretch_before(before, filter).await? {
            for entry in entries {
                let at = position(&entry.position)?;
                movements += entry.movements.len();
                found.push(entry);
                if found.len() == limit || movements >= MAX_FOUND_MOVEMENTS {
                    return Ok(page(found, Some(at)));
                }
            }
            before = Some(end);
            if end.ms < filter.from_ms {
                break;
            }
            if started.elapsed() > SEARCH_TIME {
                return Ok(page(found, before));
            }
        }
        Ok(page(found, None))
    }

    async fn stretch_after(&self, after: StreamId, filter: &Filter) -> Result<Option<Stretch>, Refusal> {
        let live = match self.segment_after(after).await? {
            Some(_) => None,
            None => Some(self.live_page(Some(after), false, LIVE_PAGE_ENTRIES).await?),
        };
        // Asked again, since what was archived and trimmed meanwhile is missing from that page.
        if let Some(segment) = self.segment_after(after).await? {
            let mut entries = self.read_archived(segment, filter).await?;
            entries.retain(|entry| is_between(entry, after, None));
            return Ok(Some((entries, segment.last)));
        }
        live_stretch(live.unwrap_or_default().entries, filter)
    }

    async fn stretch_before(
        &self,
        before: Option<StreamId>,
        filter: &Filter,
    ) -> Result<Option<Stretch>, Refusal> {
        let (mut segment, mut live) = (self.segment_before(before).await?, Vec::new());
        if self.segment_reaching(before).await?.is_none() {
            live = self.live_page(before, true, LIVE_PAGE_ENTRIES).await?.entries;
            // Asked again, for the same reason.
            segment = self.segment_before(before).await?;
        }
        live.retain(|entry| is_between(entry, segment.map(|segment| segment.last).unwrap_or_default(), None));
        let Some(segment) = segment.filter(|_| live.is_empty()) else { return live_stretch(live, filter) };
        let entries = self.read_archived(segment, filter).await?.into_iter().rev();
        Ok(Some((
            entries.filter(|entry| is_between(entry, StreamId::default(), before)).collect(),
            segment.first,
        )))
    }

    /// The first segment that ends at the position or after it.
    async fn segment_reaching(&self, position: Option<StreamId>) -> Result<Option<Segment>, Refusal> {
        self.segment_from(
            &position.map_or("+".to_owned(), |position| format!("[{}", Sortable(position))),
            false,
        )
        .await
    }

    /// The last segment that has an entry before the position.
    async fn segment_before(&self, position: Option<StreamId>) -> Result<Option<Segment>, Refusal> {
        let start = position.map_or("+".to_owned(), |position| format!("({}", Sortable(position)));
        let reaching =
            self.segment_reaching(position).await?.filter(|segment| Some(segment.first) < position);
        if reaching.is_some() { Ok(reaching) } else { self.segment_from(&start, true).await }
    }

    async fn read_archived(&self, segment: Segment, filter: &Filter) -> Result<Vec<JournalEntry>, Refusal> {
        let (file, filter) = (self.files.get(&segment.file_name()).await?, filter.clone());
        let picked = tokio::task::spawn_blocking(move || filter.pick(&file))
            .await
            .unwrap_or_else(|error| Err(error.into()));
        picked.map_err(|error| {
            fault("a file of the archive is damaged", format!("{}: {error}", segment.file_name()))
        })
    }
}

fn live_stretch(mut entries: Vec<JournalEntry>, filter: &Filter) -> Result<Option<Stretch>, Refusal> {
    let Some(last) = entries.last() else { return Ok(None) };
    let end = position(&last.position)?;
    entries.retain(|entry| filter.matches(entry));
    Ok(Some((entries, end)))
}
