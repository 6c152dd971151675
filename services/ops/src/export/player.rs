//! What each service holds of one player.

use futures_util::{StreamExt, stream};
use nythros_proto::ledger::JournalEntry;
use nythros_types::{PlayerId, Refusal};
use serde_json::{Value, json};

use super::Pages;
use crate::services::Services;

pub struct Table {
    pub name: &'static str,
    source: Source,
}

enum Source {
    /// A call, a flag to set in its request, and a JSON pointer to the rows in its reply.
    Call(&'static str, &'static str, &'static str),
    /// The same, with a pointer to the lists of uids and names.
    Roll(&'static str, &'static str, &'static str),
    Profile,
    Chat,
    Scores,
}

const fn table(name: &'static str, source: Source) -> Table {
    Table { name, source }
}

pub const TABLES: &[Table] = &[
    table("account", Source::Call("auth.v1.AccountService/GetAccount", "", "")),
    table("profile", Source::Profile),
    table("friends", Source::Roll("friend.v1.FriendService/List", "", "")),
    table("friend-requests-received", Source::Roll("friend.v1.FriendService/ListRequests", "", "/players")),
    table("friend-requests-sent", Source::Roll("friend.v1.FriendService/ListRequests", "sent", "/players")),
    table("blocked", Source::Roll("friend.v1.FriendService/ListBlocked", "", "/players")),
    table("chat", Source::Chat),
    table("balances", Source::Call("ledger.v1.LedgerService/GetHoldings", "", "/balances")),
    table("bag", Source::Call("ledger.v1.LedgerService/GetHoldings", "", "/items")),
    table("equipment", Source::Call("ledger.v1.LedgerService/GetHoldings", "", "/equipment")),
    table("listings", Source::Call("auction.v1.AuctionService/ListOwn", "", "/listings")),
    table("bids", Source::Call("auction.v1.AuctionService/ListOwn", "bids", "/listings")),
    table("mail", Source::Call("mail.v1.MailService/List", "", "/mails")),
    table("quests", Source::Call("quest.v1.QuestService/List", "", "/quests")),
    table("scores", Source::Scores),
];

impl Table {
    pub fn pages<'a>(&'a self, services: &'a Services, uid: &'a PlayerId) -> Pages<'a, Value> {
        let (method, flag, pointer) = match self.source {
            Source::Call(method, flag, pointer) | Source::Roll(method, flag, pointer) => {
                (method, flag, pointer)
            }
            Source::Profile => return stream::once(profile(services, uid)).boxed(),
            Source::Chat => return stream::once(chat(services, uid)).boxed(),
            Source::Scores => return stream::once(scores(services, uid)).boxed(),
        };
        let first = if flag.is_empty() { json!({"uid": uid}) } else { json!({"uid": uid, flag: true}) };
        let pages = stream::try_unfold(Some(first), move |mut request| async move {
            let Some(mut page) = services.next_page(method, &mut request).await? else { return Ok(None) };
            let rows = match (&self.source, page.pointer_mut(pointer).map(Value::take).unwrap_or_default()) {
                (Source::Roll(..), roll) => list(&roll["uids"])
                    .zip(list(&roll["names"]))
                    .map(|(uid, name)| json!({"uid": uid, "name": name}))
                    .collect(),
                (_, Value::Array(rows)) => rows,
                (_, row) => vec![row],
            };
            Ok(Some((rows, request)))
        });
        pages.boxed()
    }
}

fn list(values: &Value) -> impl Iterator<Item = &Value> + Send {
    values.as_array().into_iter().flatten()
}

async fn profile(services: &Services, uid: &PlayerId) -> Result<Vec<Value>, Refusal> {
    let mut row =
        services.call("presence.v1.PresenceService/GetPresence", json!({"uids": [uid]})).await?["players"][0]
            .take();
    row["name"] =
        services.call("profile.v1.ProfileService/GetNames", json!({"uids": [uid]})).await?["names"][0].take();
    row["mute"] =
        services.call("moderation.v1.ModerationService/GetSanctions", json!({"uid": uid})).await?["mute"]
            .take();
    Ok(vec![row])
}

/// What they said where they now belong, and their private messages. The histories' limits bound it.
async fn chat(services: &Services, uid: &PlayerId) -> Result<Vec<Value>, Refusal> {
    let (mut rows, mut page) = (Vec::new(), json!({"cursor": 0, "more": true}));
    while page["more"] == true {
        page = services
            .call(
                "chat.v1.ChatService/GetHistory",
                json!({"uid": uid, "after": page["cursor"], "limit": 200}),
            )
            .await?;
        rows.extend(
            list(&page["messages"])
                .filter(|said| said["from_uid"] == uid.as_str() || said["scope"] == "private")
                .cloned(),
        );
    }
    Ok(rows)
}

async fn scores(services: &Services, uid: &PlayerId) -> Result<Vec<Value>, Refusal> {
    let (mut rows, mut request) = (Vec::new(), Some(json!({})));
    while let Some(boards) =
        services.next_page("leaderboard.v1.LeaderboardService/ListBoards", &mut request).await?
    {
        for board in list(&boards["board_ids"]) {
            let seasons = services
                .call("leaderboard.v1.LeaderboardService/ListSeasons", json!({"board_id": board}))
                .await?;
            for season in list(&seasons["seasons"]) {
                let request = json!({"board_id": board, "uid": uid, "season": season["number"]});
                let mut row = services.call("leaderboard.v1.LeaderboardService/Rank", request).await?;
                (row["board_id"], row["season"]) = (board.clone(), season["number"].clone());
                rows.extend(Some(row).filter(|row| !row["rank"].is_null()));
            }
        }
    }
    Ok(rows)
}

/// The entries without what is another player's business. With no uid, they stay whole.
pub fn own_parts(mut entries: Vec<JournalEntry>, uid: &str) -> Vec<JournalEntry> {
    entries.iter_mut().filter(|_| !uid.is_empty()).for_each(|entry| entry.narrow_to(uid));
    entries
}
