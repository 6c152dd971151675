//! Removing one player from every service. Each step can be done again, so after a crash it starts over.

use nythros_types::{PlayerId, Refusal};
use serde_json::json;

use crate::{Ops, jobs::job_script, worker::Outcome};

/// Logins stop first. What can still pay the player comes before the ledger, and the ledger before the mail that
/// it sends.
const STEPS: [&str; 6] = [
    "auth.v1.AccountService/Erase",
    "profile.v1.ProfileService/Erase",
    "leaderboard.v1.LeaderboardService/Erase",
    "quest.v1.QuestService/Reset",
    "ledger.v1.LedgerService/Erase",
    "mail.v1.MailService/Erase",
];

job_script!(EXPIRE_FILE, "expire_file.lua");

impl Ops {
    pub async fn erase(&self, uid: &PlayerId) -> Outcome {
        // Once begun, it is neither skipped nor called failed.
        let erased = self.erase_everywhere(uid).await;
        erased.map_or_else(|cause| Outcome::new("unknown", cause), |()| Outcome::new("succeeded", ""))
    }

    async fn erase_everywhere(&self, uid: &PlayerId) -> Result<(), Refusal> {
        for method in STEPS {
            let mut request = Some(json!({"uid": uid}));
            while self.services.next_page(method, &mut request).await?.is_some() {}
        }
        let exports: Vec<String> =
            self.shard.query(redis::cmd("SMEMBERS").arg(self.shard.key_of("exports-of", uid))).await?;
        for id in exports {
            self.on_job::<bool>(&EXPIRE_FILE, &id, &[], &()).await?;
            self.delete_files().await?;
            if !self.on_job::<bool>(&EXPIRE_FILE, &id, &[], &()).await? {
                return Err(Refusal::not_done(format!(
                    "the export {id} is still being written or downloaded"
                )));
            }
        }
        Ok(())
    }
}
