//! An export: each of its tables as JSON and as CSV, in a ZIP that is uploaded while it is written.

mod player;
mod sheet;
mod zipper;

use std::sync::atomic::{AtomicU64, Ordering};

use futures_util::{StreamExt, TryStreamExt, stream::BoxStream};
use nythros_types::Refusal;
use sheet::{Format, Row, Sheet};
use zipper::Zipper;

use crate::{Ops, jobs::Job, journal::Filter, plan::Plan, worker::Outcome};

/// A table of up to this many rows is read once, so that both its files show the same moment.
const MAX_ROWS_HELD: usize = 2_000;

type Pages<'a, R> = BoxStream<'a, Result<Vec<R>, Refusal>>;

/// One try at an export's file. Its text form is what `files` lists.
pub struct ExportFile<'a> {
    pub job: &'a str,
    pub fence: u64,
    pub upload_id: &'a str,
}

impl<'a> ExportFile<'a> {
    pub fn parse(listed: &'a str) -> Self {
        let mut words = listed.splitn(3, ' ');
        let mut word = || words.next().unwrap_or_default();
        Self { job: word(), fence: word().parse().unwrap_or(0), upload_id: word() }
    }

    pub fn name(&self) -> String {
        format!("exports/{0}.{1}/{0}.zip", self.job, self.fence)
    }
}

impl Ops {
    pub async fn export(&self, job: &Job, plan: &Plan, rows: &AtomicU64) -> Outcome {
        // An export changes nothing, so no try leaves it in doubt.
        self.write_export(job, plan, rows).await.unwrap_or_else(|cause| match cause.code {
            tonic::Code::Unavailable => Outcome::new("pending", cause),
            _ => Outcome::new("failed", cause),
        })
    }

    async fn write_export(&self, job: &Job, plan: &Plan, rows: &AtomicU64) -> Result<Outcome, Refusal> {
        let name = ExportFile { job: &job.id, fence: job.fence, upload_id: "" }.name();
        let upload_id = self.files.reserve(&name).await?;
        let listed = format!("{} {} {upload_id}", job.id, job.fence);
        self.list_file(&listed).await?;
        let mut zipper = Zipper::new(self.files.upload(&name, upload_id).await?);

        let mut filter = Filter { to_ms: job.created + 1, ..Filter::default() };
        if let Plan::ExportJournal { from_ms, to_ms } = *plan {
            filter.from_ms = from_ms;
            filter.to_ms = if to_ms == 0 { filter.to_ms } else { to_ms.min(filter.to_ms) };
        }
        if let Plan::ExportPlayer { uid } = plan {
            for table in player::TABLES {
                write_table(&mut zipper, table.name, || table.pages(&self.services, uid), rows).await?;
            }
            filter.uid = uid.to_string();
        }
        let entries =
            || self.journal_pages(&filter).map_ok(|page| player::own_parts(page, &filter.uid)).boxed();
        write_table(&mut zipper, "journal", entries, rows).await?;

        // Again, in case this worker stood still for so long that the file was given up.
        self.list_file(&listed).await?;
        let file = Some((listed, zipper.finish().await?, rows.load(Ordering::Relaxed)));
        Ok(Outcome { file, ..Outcome::new("succeeded", "") })
    }

    async fn list_file(&self, listed: &str) -> Result<(), Refusal> {
        self.shard.query(redis::cmd("ZADD").arg(self.shard.key("files")).arg(0).arg(listed)).await
    }
}

async fn write_table<'a, R: Row + Clone + Send + 'a>(
    zipper: &mut Zipper,
    name: &str,
    read: impl Fn() -> Pages<'a, R>,
    rows: &AtomicU64,
) -> Result<(), Refusal> {
    let mut held = Some(Vec::new());
    for format in [Format::Json, Format::Csv] {
        let mut pages = match held.take_if(|_| format == Format::Csv) {
            Some(all) => futures_util::stream::iter([Ok(all)]).boxed(),
            None => read(),
        };
        let mut sheet = Sheet::new(format);
        zipper.start_file(format!("{name}.{}", format.extension())).await?;
        while let Some(page) = pages.try_next().await? {
            zipper.write(sheet.rows(&page)).await?;
            if format == Format::Json {
                rows.fetch_add(page.len() as u64, Ordering::Relaxed);
                held = held
                    .filter(|held| held.len() + page.len() <= MAX_ROWS_HELD)
                    .map(|held| [held, page].concat());
            }
        }
        zipper.write(sheet.end()).await?;
    }
    Ok(())
}
