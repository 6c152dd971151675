//! What the world needs from other services.
//!
//! Kills, pickups and talks all go to the ledger's `Grant`, which commits loot and quest progress
//! together and keeps each player's progress in order, even while the quest service is down.

use std::time::{Duration, Instant};

use nythros_proto::{
    goods::Equipment,
    ledger::{GetEquipmentRequest, GrantRequest, inventory_service_client::InventoryServiceClient},
    team::{GetTeamRequest, team_service_client::TeamServiceClient},
};
use nythros_serving::Upstream;
use nythros_types::{PlayerId, Progress, QuestKind, Refusal, Stack, random_hex, refusal::NOT_DONE};

use crate::frames::Asker;

/// Half the life of a transient op record, so that no retry can outlast it.
const RETRY_BUDGET: Duration = Duration::from_secs(300);
const RETRY_PAUSE: Duration = Duration::from_millis(500);

#[derive(Clone, Debug)]
pub enum Task {
    LoadEquipment,
    Kill {
        monster: u64,
        progress: Progress,
    },
    Talk(Progress),
    Pickup {
        drop_id: String,
        stack: Stack,
    },
    CheckTeam {
        drop_id: String,
        owner: PlayerId,
    },
    /// Does nothing, once everything before it is done.
    Sync(u64),
}

#[derive(Clone, Debug)]
pub struct Errand {
    pub uid: PlayerId,
    pub asker: Asker,
    pub task: Task,
}

impl Errand {
    pub fn new(uid: &PlayerId, asker: &Asker, task: Task) -> Self {
        Self { uid: uid.clone(), asker: asker.clone(), task }
    }

    /// Whether it is worth retrying even though nothing has happened yet. A player can ask for the others again.
    pub fn must_happen(&self) -> bool {
        matches!(self.task, Task::LoadEquipment | Task::Kill { .. })
    }
}

pub enum Outcome {
    Done,
    Equipment(Equipment),
    SharesTeam(bool),
    /// It certainly did not happen.
    Refused(Refusal),
    /// Nobody can tell, and it is too late to ask again.
    Abandoned,
}

#[derive(Clone)]
pub struct Services {
    pub ledger: Upstream,
    pub social: Upstream,
}

impl Services {
    /// Runs an errand to its end under one op key. `stalled` is called if the first try settles nothing.
    pub async fn run(&self, errand: &Errand, stalled: impl AsyncFnOnce()) -> Outcome {
        let (op_key, started) = (format!("~{}", random_hex::<16>()), Instant::now());
        match self.try_once(errand, &op_key).await {
            Ok(outcome) => return outcome,
            Err(refusal) if refusal.is_verdict() || matches!(errand.task, Task::CheckTeam { .. }) => {
                return Outcome::Refused(refusal);
            }
            Err(refusal) if refusal.reason == NOT_DONE && !errand.must_happen() => {
                return Outcome::Refused(refusal);
            }
            Err(_) => stalled().await,
        }
        while started.elapsed() < RETRY_BUDGET {
            tokio::time::sleep(RETRY_PAUSE).await;
            match self.try_once(errand, &op_key).await {
                Ok(outcome) => return outcome,
                Err(refusal) if refusal.is_verdict() => return Outcome::Refused(refusal),
                Err(_) => {}
            }
        }
        tracing::error!(uid = %errand.uid, task = ?errand.task, op_key, "gave up on an errand; the journal tells whether it happened");
        Outcome::Abandoned
    }

    async fn try_once(&self, Errand { uid, task, .. }: &Errand, op_key: &str) -> Result<Outcome, Refusal> {
        let (uid, mut ledger) = (uid.to_string(), InventoryServiceClient::new(self.ledger.clone()));
        let (items, progress) = match task.clone() {
            Task::Sync(_) => return Ok(Outcome::Done),
            Task::LoadEquipment => {
                let worn = ledger.get_equipment(GetEquipmentRequest { uid }).await?.into_inner().equipment;
                return Ok(Outcome::Equipment(worn.unwrap_or_default()));
            }
            Task::CheckTeam { owner, .. } => {
                let team = TeamServiceClient::new(self.social.clone())
                    .get_team(GetTeamRequest { uid })
                    .await?
                    .into_inner()
                    .team;
                return Ok(Outcome::SharesTeam(
                    team.is_some_and(|team| team.members.contains(&owner.into())),
                ));
            }
            Task::Kill { progress, .. } | Task::Talk(progress) => (Vec::new(), progress),
            Task::Pickup { stack, .. } => {
                let progress =
                    Progress { kind: QuestKind::Collect, target: stack.0.id().clone(), count: stack.1 };
                (vec![stack.into()], progress)
            }
        };
        let (op_key, reason) = (op_key.to_owned(), "pickup".to_owned());
        ledger.grant(GrantRequest { op_key, uid, items, progress: vec![progress.into()], reason }).await?;
        Ok(Outcome::Done)
    }
}
