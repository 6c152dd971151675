//! Turning a plan into items. Doing it again adds none twice.

use std::collections::HashSet;

use nythros_proto::{
    auth::{self, account_service_client::AccountServiceClient},
    profile::{self, profile_service_client::ProfileServiceClient},
};
use nythros_types::{JobId, PlayerId, Refusal};
use serde_json::json;

use crate::{
    Ops,
    jobs::{Job, job_script},
    plan::{Grant, Plan, Recipients},
};

const PAGE_ITEMS: u32 = 1_000;

job_script!(ADD_ITEMS, "add_items.lua");

/// Its subject, whether to do it rather than skip it, and the mail that it takes back.
type NewItem<'a> = (&'a str, bool, Option<&'a str>);

impl Ops {
    pub async fn plan_items(&self, job: &Job) -> Result<(), Refusal> {
        let whole: Option<String> =
            self.shard.query(redis::cmd("GET").arg(self.shard.key_of("plan", &job.id))).await?;
        // A cancel has taken it away.
        let Some(whole) = whole else { return Ok(()) };
        let mut unknown_players = 0;
        match Plan::stored(&whole)? {
            Plan::Grant(Grant { to: Recipients::Everyone, .. }) => self.plan_everyone(job).await?,
            Plan::Grant(Grant { to: Recipients::List(uids), include_unknown, .. }) => {
                unknown_players = self.plan_list(job, &uids, include_unknown).await?;
            }
            Plan::TakeBack { job: grant } => self.plan_take_back(job, &grant).await?,
            Plan::ExportPlayer { uid } | Plan::Erase { uid } => {
                // It goes ahead, since a game server may have paid a uid that never logged in.
                unknown_players +=
                    usize::from(self.find_recipients(vec![uid.to_string()], false).await? != [true]);
                self.add_items(job, vec![(uid.as_str(), true, None)]).await?
            }
            Plan::ExportJournal { .. } => self.add_items(job, vec![("journal", true, None)]).await?,
        }
        self.on_job(&ADD_ITEMS, &job.id, &[], &(job.fence, Vec::<NewItem>::new(), unknown_players)).await
    }

    async fn add_items(&self, job: &Job, items: Vec<NewItem<'_>>) -> Result<(), Refusal> {
        self.on_job(&ADD_ITEMS, &job.id, &[], &(job.fence, items)).await
    }

    /// Gives how many players are unknown. The approver is told that even if they are to be paid.
    async fn plan_list(&self, job: &Job, uids: &[PlayerId], include_unknown: bool) -> Result<usize, Refusal> {
        let mut unknown = HashSet::new();
        for page in uids.chunks(PAGE_ITEMS as usize) {
            let known = self.find_recipients(page.iter().map(ToString::to_string).collect(), false).await?;
            let mut items = Vec::new();
            for (uid, is_known) in page.iter().zip(known) {
                if !is_known {
                    unknown.insert(uid);
                }
                items.push((uid.as_str(), is_known || include_unknown, None));
            }
            self.add_items(job, items).await?;
        }
        Ok(unknown.len())
    }

    /// A player is anyone who has an account, or has logged in without one.
    async fn plan_everyone(&self, job: &Job) -> Result<(), Refusal> {
        for method in ["auth.v1.AccountService/ListPlayers", "profile.v1.ProfileService/ListPlayers"] {
            let mut request = Some(json!({}));
            while let Some(page) = self.services.next_page(method, &mut request).await? {
                let uids = page["uids"].as_array().into_iter().flatten().filter_map(|uid| uid.as_str());
                self.add_items(job, uids.map(|uid| (uid, true, None)).collect()).await?;
            }
        }
        Ok(())
    }

    /// Says which of them count as players.
    pub async fn find_recipients(
        &self,
        uids: Vec<String>,
        include_unknown: bool,
    ) -> Result<Vec<bool>, Refusal> {
        if include_unknown {
            return Ok(vec![true; uids.len()]);
        }
        let (mut accounts, mut profiles) = (
            AccountServiceClient::new(self.services.auth.clone()),
            ProfileServiceClient::new(self.services.social.clone()),
        );
        let (with_account, logged_in) = tokio::try_join!(
            accounts.find_players(auth::FindPlayersRequest { uids: uids.clone() }),
            profiles.find_players(profile::FindPlayersRequest { uids }),
        )?;
        Ok(with_account
            .into_inner()
            .found
            .into_iter()
            .zip(logged_in.into_inner().found)
            .map(|(a, b)| a || b)
            .collect())
    }

    async fn plan_take_back(&self, job: &Job, grant: &JobId) -> Result<(), Refusal> {
        let mut cursor = String::new();
        loop {
            let paid = self.items(grant, "succeeded", &cursor, PAGE_ITEMS).await?;
            self.add_items(
                job,
                paid.items.iter().map(|item| (&*item.subject, true, Some(&*item.detail))).collect(),
            )
            .await?;
            cursor = paid.next_cursor;
            if cursor.is_empty() {
                return Ok(());
            }
        }
    }
}
