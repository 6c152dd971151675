//! Deletes the files that have expired or were never finished, and the jobs whose records have had their time.

use nythros_types::{Refusal, now_ms};

use crate::{Ops, export::ExportFile, jobs::job_script};

const AT_ONCE: usize = 100;

job_script!(CHECK_FILE, "check_file.lua");
job_script!(RETIRE, "retire.lua");

impl Ops {
    pub async fn tidy(self) -> Result<bool, Refusal> {
        for id in self.due("ended").await? {
            self.on_job::<()>(&RETIRE, &id, &["jobs"], &(&id, self.shard.key_of("exports-of", ""))).await?;
        }
        self.delete_files().await.map(|()| false)
    }

    pub async fn delete_files(&self) -> Result<(), Refusal> {
        for listed in self.due("files").await? {
            let file = ExportFile::parse(&listed);
            if self.on_job(&CHECK_FILE, file.job, &[], &(&listed, file.fence)).await? {
                self.files.remove(&file.name(), file.upload_id).await?;
                self.shard.query::<()>(redis::cmd("ZREM").arg(self.shard.key("files")).arg(&listed)).await?;
            }
        }
        Ok(())
    }

    async fn due(&self, set: &str) -> Result<Vec<String>, Refusal> {
        let mut range = redis::cmd("ZRANGE");
        self.shard
            .query(
                range
                    .arg(self.shard.key(set))
                    .arg(0)
                    .arg(now_ms())
                    .arg(&["BYSCORE", "LIMIT", "0"])
                    .arg(AT_ONCE),
            )
            .await
    }
}
