//! Reading an export's file, under a hold that keeps it from being deleted.

use std::time::{Duration, Instant};

use bytes::Bytes;
use futures_util::{StreamExt, stream::BoxStream};
use nythros_types::{JobId, Refusal, random_hex};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

use crate::{Ops, export::ExportFile, jobs::job_script};

/// A reader who takes nothing for this long loses the download, and so cannot keep the file for ever.
const PATIENCE: Duration = Duration::from_secs(60);
const RENEW_INTERVAL: Duration = Duration::from_secs(10);
const HOLD: Duration = Duration::from_secs(90);
const CHUNK_BYTES: usize = 256 << 10;

job_script!(DOWNLOAD, "download.lua");

type Chunk = Result<Bytes, Refusal>;

impl Ops {
    pub async fn open_download(
        &self,
        id: JobId,
        operator: &str,
    ) -> Result<BoxStream<'static, Chunk>, Refusal> {
        let (ops, hold) = (self.clone(), random_hex::<8>());
        let file = self.hold_file(&id, &hold, HOLD, Some(operator)).await?;
        let ((chunks, receiver), (end, ended)) = (mpsc::channel(4), tokio::sync::oneshot::channel());
        self.lifecycle.spawn(async move {
            let _ = end.send(ops.send_file(&id, &hold, &file, chunks).await);
            let _ = ops.hold_file(&id, &hold, Duration::ZERO, None).await;
        });
        // A stream that only ended would pass for a whole file.
        let failure = futures_util::stream::once(ended).filter_map(|outcome| async {
            outcome.unwrap_or_else(|_| Err(Refusal::not_done("the service is stopping"))).err().map(Err)
        });
        Ok(ReceiverStream::new(receiver).map(Ok).chain(failure).boxed())
    }

    async fn send_file(
        &self,
        id: &JobId,
        hold: &str,
        file: &str,
        chunks: mpsc::Sender<Bytes>,
    ) -> Result<(), Refusal> {
        let (mut content, mut renewed) =
            (self.files.stream(&ExportFile::parse(file).name()).await?, Instant::now());
        while let Some(mut read) = content.next().await.transpose()? {
            while !read.is_empty() {
                let chunk = read.split_to(read.len().min(CHUNK_BYTES));
                chunks
                    .send_timeout(chunk, PATIENCE)
                    .await
                    .map_err(|_| Refusal::not_done("the download stalled"))?;
                if renewed.elapsed() > RENEW_INTERVAL {
                    renewed = self.hold_file(id, hold, HOLD, None).await.map(|_| Instant::now())?;
                }
            }
        }
        Ok(())
    }

    async fn hold_file(
        &self,
        id: &JobId,
        hold: &str,
        life: Duration,
        operator: Option<&str>,
    ) -> Result<String, Refusal> {
        self.on_job(&DOWNLOAD, id.as_str(), &[], &(hold, life.as_millis() as u64, operator)).await
    }
}
