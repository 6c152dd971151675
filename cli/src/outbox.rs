//! `nythros outbox`.

use anstream::println;
use nythros_proto::{
    leaderboard::{self, leaderboard_service_client::LeaderboardServiceClient},
    ledger::{self, ledger_service_client::LedgerServiceClient},
    outbox::{Outbox, Resolution},
    quest::{self, quest_service_client::QuestServiceClient},
};
use nythros_serving::Upstream;
use tonic::{Code, Status};

use crate::remote::Remote;

/// Parked entries hold whole mails.
const MAX_LIST_BYTES: usize = 64 << 20;

#[derive(clap::Args)]
pub struct Options {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    remote: Remote,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Deliver a parked entry again. For an unacknowledged `pay`, `report` or `reward`, check first that it never took effect
    Retry(Entry),
    /// Drop a parked entry. Its player does not get what it would have delivered
    Discard(Entry),
}

#[derive(clap::Args)]
struct Entry {
    /// The outbox's name, as listed
    outbox: String,
    /// The entry's id, as listed
    id: String,
}

pub async fn run(Options { action, remote }: Options) -> anyhow::Result<()> {
    let service = remote.connect("the service")?;
    let outcome = match action {
        None => list(service).await,
        Some(Action::Retry(entry)) => resolve(service, entry, Resolution::Retry).await,
        Some(Action::Discard(entry)) => resolve(service, entry, Resolution::Discard).await,
    };
    outcome.map_err(|status| remote.explain(status))
}

/// The address is that of auction-ledger, quest or leaderboard, or of a `nythros dev` with all three.
async fn list(service: Upstream) -> Result<(), Status> {
    let mut ledger = LedgerServiceClient::new(service.clone()).max_decoding_message_size(MAX_LIST_BYTES);
    let mut quests = QuestServiceClient::new(service.clone()).max_decoding_message_size(MAX_LIST_BYTES);
    let mut boards = LeaderboardServiceClient::new(service).max_decoding_message_size(MAX_LIST_BYTES);
    let mut answers = vec![
        ledger.list_outboxes(ledger::ListOutboxesRequest {}).await.map(|reply| reply.into_inner().outboxes),
        quests.list_outboxes(quest::ListOutboxesRequest {}).await.map(|reply| reply.into_inner().outboxes),
        boards
            .list_outboxes(leaderboard::ListOutboxesRequest {})
            .await
            .map(|reply| reply.into_inner().outboxes),
    ];
    let is_served =
        |answer: &Result<_, Status>| !matches!(answer, Err(absent) if absent.code() == Code::Unimplemented);
    if answers.iter().any(is_served) {
        answers.retain(is_served);
    }
    let outboxes = answers.into_iter().collect::<Result<Vec<_>, _>>()?.concat();
    if outboxes.is_empty() {
        println!("every outbox is empty");
    }
    for Outbox { name, waiting, parked, oldest_parked } in outboxes {
        println!("{name}: {waiting} waiting, {parked} parked");
        for entry in oldest_parked {
            println!("  {}  {}\n    {}", entry.id, entry.cause, entry.effect);
        }
    }
    Ok(())
}

async fn resolve(
    service: Upstream,
    Entry { outbox, id }: Entry,
    resolution: Resolution,
) -> Result<(), Status> {
    let done = if resolution == Resolution::Retry { "queued again" } else { "discarded" };
    let (line, resolution) = (format!("{id} is {done}"), resolution.into());
    if outbox.contains(".board.") {
        LeaderboardServiceClient::new(service)
            .resolve_parked(leaderboard::ResolveParkedRequest { outbox, id, resolution })
            .await?;
    } else if outbox.contains(".ledger}") {
        LedgerServiceClient::new(service)
            .resolve_parked(ledger::ResolveParkedRequest { outbox, id, resolution })
            .await?;
    } else {
        QuestServiceClient::new(service)
            .resolve_parked(quest::ResolveParkedRequest { outbox, id, resolution })
            .await?;
    }
    println!("{line}");
    Ok(())
}
