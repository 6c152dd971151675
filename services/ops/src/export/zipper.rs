//! A ZIP that is compressed off the async threads, and uploaded a part at a time.

use std::{
    io::{self, Write},
    sync::Arc,
};

use jiff::{Timestamp, tz::TimeZone};
use nythros_storage::fault;
use nythros_types::Refusal;
use parking_lot::Mutex;
use zip::{
    DateTime, ZipWriter,
    result::ZipResult,
    write::{SimpleFileOptions, StreamWriter},
};

use crate::files::{PART_BYTES, Upload};

/// Several times as fast as the default, and a sixth larger.
const COMPRESSION_LEVEL: i64 = 2;

/// What is compressed and not yet uploaded.
#[derive(Clone, Default)]
struct Spool(Arc<Mutex<Vec<u8>>>);

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

type Writer = ZipWriter<StreamWriter<Spool>>;

pub struct Zipper {
    /// Away while a step runs.
    writer: Option<Writer>,
    spool: Spool,
    upload: Upload,
    bytes: u64,
}

impl Zipper {
    pub fn new(upload: Upload) -> Self {
        let spool = Spool::default();
        Self { writer: Some(ZipWriter::new_stream(spool.clone())), spool, upload, bytes: 0 }
    }

    pub async fn start_file(&mut self, name: String) -> Result<(), Refusal> {
        let now = TimeZone::UTC.to_datetime(Timestamp::now());
        let [month, day, hour, minute] =
            [now.month(), now.day(), now.hour(), now.minute()].map(i8::unsigned_abs);
        let now = DateTime::from_date_and_time(now.year().unsigned_abs(), month, day, hour, minute, 0)
            .unwrap_or_default();
        let options =
            SimpleFileOptions::default().compression_level(Some(COMPRESSION_LEVEL)).large_file(true);
        self.step(move |mut writer| {
            writer.start_file(name, options.last_modified_time(now)).map(|()| Some(writer))
        })
        .await
    }

    pub async fn write(&mut self, content: Vec<u8>) -> Result<(), Refusal> {
        self.step(move |mut writer| Ok(writer.write_all(&content).map(|()| Some(writer))?)).await
    }

    /// Gives its size.
    pub async fn finish(mut self) -> Result<u64, Refusal> {
        self.step(|writer| writer.finish().map(|_| None)).await?;
        self.upload.finish().await.map(|()| self.bytes)
    }

    async fn step(
        &mut self,
        step: impl FnOnce(Writer) -> ZipResult<Option<Writer>> + Send + 'static,
    ) -> Result<(), Refusal> {
        let writer = self.writer.take().ok_or_else(Refusal::internal)?;
        let stepped = tokio::task::spawn_blocking(|| step(writer))
            .await
            .map_err(|error| fault("cannot write a ZIP", error))?;
        self.writer = stepped.map_err(|error| fault("cannot write a ZIP", error))?;
        while let Some(part) = self.next_part() {
            self.bytes += part.len() as u64;
            self.upload.add(part).await?;
        }
        Ok(())
    }

    /// All but the last are of one size, which some stores insist on.
    fn next_part(&self) -> Option<Vec<u8>> {
        let mut spool = self.spool.0.lock();
        let length = spool.len().min(PART_BYTES);
        (length == PART_BYTES || (self.writer.is_none() && length > 0))
            .then(|| spool.drain(..length).collect())
    }
}
