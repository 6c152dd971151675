//! The gRPC calls that the pages may make, in JSON. Those to other services go under this service's key, so
//! none that mints or erases is among them.

use axum::{
    Json,
    extract::{Path, State},
};
use nythros_proto::ops::record_service_server::RecordServiceServer;
use nythros_serving::json;
use nythros_types::{Refusal, refusal::AccessError};
use serde_json::Value;
use tonic::Code;

use super::{Console, Failure, session::Operator};

const MAX_LOGGED_CHARS: usize = 1_000;

/// Each service, its reads, and its actions.
const ALLOWED: &[(&str, &[&str], &[&str])] = &[
    ("auction.v1.AuctionService", &["Browse", "ListOwn", "ListSales"], &["SetPaused", "TakeDown"]),
    ("auth.v1.AccountService", &["GetAccount"], &[]),
    ("channel.v1.ChannelService", &["ListChannels"], &[]),
    ("chat.v1.ChatService", &[], &["Broadcast"]),
    ("friend.v1.FriendService", &["List"], &[]),
    ("guild.v1.GuildService", &["Describe"], &[]),
    (
        "leaderboard.v1.LeaderboardService",
        &["ListBoards", "ListOutboxes", "ListSeasons", "Size", "Top"],
        &["CloseSeason", "Remove"],
    ),
    ("ledger.v1.InventoryService", &["GetCatalog"], &[]),
    ("ledger.v1.LedgerService", &["GetHoldings", "GetSupply", "ListHistory", "ListOutboxes"], &["SetFrozen"]),
    ("mail.v1.MailService", &["Count", "List"], &[]),
    ("moderation.v1.ModerationService", &["GetSanctions"], &["Ban", "Mute", "Unban", "Unmute"]),
    ("presence.v1.PresenceService", &["CountOnline", "GetPresence"], &["Kick"]),
    ("profile.v1.ProfileService", &["FindByName", "GetNames"], &[]),
    ("quest.v1.QuestService", &["List", "ListOutboxes"], &[]),
    ("team.v1.TeamService", &["GetTeam"], &[]),
];

pub async fn call(
    State(Console { ops, .. }): State<Console>,
    Operator(operator): Operator,
    Path(name): Path<String>,
    Json(request): Json<Value>,
) -> Result<Json<Value>, Failure> {
    let (service, method) = name.split_once('/').unwrap_or_default();
    let as_operator = |request| {
        let mut request = tonic::Request::new(request);
        request.extensions_mut().insert(operator.clone());
        request
    };
    let reply = match ALLOWED.iter().find(|allowed| allowed.0 == service) {
        None if service == "ops.v1.JobService" && method != "Download" => {
            json::call(ops.job_service(), &name, as_operator(request)).await
        }
        None if service == "ops.v1.RecordService" => {
            json::call(RecordServiceServer::new(ops.clone()), &name, as_operator(request)).await
        }
        Some((_, reads, _)) if reads.contains(&method) => ops.services.call(&name, request).await,
        Some((.., actions)) if actions.contains(&method) => {
            let action = name.rsplit('.').next().unwrap_or_default();
            let subject = ["uid", "auction_id", "board_id"]
                .iter()
                .find_map(|field| request[field].as_str())
                .unwrap_or_default();
            let [subject, detail] = [subject, &request.to_string()]
                .map(|text| text.chars().take(MAX_LOGGED_CHARS).collect::<String>());
            // First, so that nothing is done unlogged.
            ops.log_action(&operator.name, action, &subject, &detail).await?;
            let reply = ops.services.call(&name, request).await;
            if let Err(refusal) = &reply {
                ops.log_action(&operator.name, &format!("{action} failed"), &subject, &refusal.to_string())
                    .await?;
            }
            reply
        }
        _ => Err(AccessError::RoleNotAllowed.into()),
    };
    // A service that does not know our key must not look like a session that has ended.
    let own_fault = |refusal: Refusal| {
        if refusal.code == Code::Unauthenticated {
            Refusal { code: Code::Internal, ..refusal }
        } else {
            refusal
        }
    };
    Ok(Json(reply.map_err(own_fault)?))
}
