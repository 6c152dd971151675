//! Merges the histories where a player belongs into one page.

use std::collections::HashSet;

use nythros_proto::chat::{GetHistoryRequest, GetHistoryResponse, Message};
use nythros_storage::fault;
use nythros_types::{Amount, PlayerId, Refusal, page_size};
use serde::Deserialize;

use super::{SCOPES, parse_scope};
use crate::graph::Graph;

const DEFAULT_PAGE_MESSAGES: u32 = 50;
const MAX_PAGE_MESSAGES: u32 = 200;
const MAX_PAGE_BYTES: usize = 1 << 20;

/// Messages as JSON, whether there are more in the direction of reading, and whether any were dropped.
#[derive(Deserialize)]
struct Stretch(Vec<String>, bool, bool);

/// The payload of `chat:message`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Stored {
    id: u64,
    sent_at: i64,
    scope: String,
    content: String,
    from_uid: String,
    from_name: String,
    to_uid: String,
}

fn parse(json: &str) -> Result<Message, Refusal> {
    let Stored { id, sent_at, scope, content, from_uid, from_name, to_uid } =
        serde_json::from_str(json).map_err(|error| fault("a stored message is damaged", error))?;
    Ok(Message { id, sent_at_ms: sent_at, scope, content, from_uid, from_name, to_uid })
}

pub async fn read(graph: &Graph, request: GetHistoryRequest) -> Result<GetHistoryResponse, Refusal> {
    let GetHistoryRequest { uid, scope, target_uid, after, before, limit } = request;
    let (uid, limit) =
        (PlayerId::parse("uid", uid)?, page_size(limit, DEFAULT_PAGE_MESSAGES, MAX_PAGE_MESSAGES)?);
    let scopes = if scope.is_empty() { SCOPES.to_vec() } else { vec![parse_scope(&scope)?] };
    let partner = (!target_uid.is_empty()).then(|| PlayerId::parse("target_uid", target_uid)).transpose()?;
    if partner.is_some() && scope != "private" {
        return Err(Refusal::invalid("target_uid needs the scope private"));
    }
    if (after.is_some() && before.is_some()) || after.or(before) > Some(Amount::MAX as u64) {
        return Err(Refusal::invalid("give at most one of after and before, as a message's id"));
    }
    // One conversation is picked out of all the player's, so more is read for it.
    let count = if partner.is_some() { MAX_PAGE_MESSAGES } else { limit };
    let (stretches, blocked, latest_id): (Vec<Stretch>, HashSet<String>, u64) = graph
        .run(&graph.scripts.history, &[graph.shard.key("chat-id")], &(&uid, scopes, after, before, count))
        .await?;

    let (mut page, mut read) = (
        GetHistoryResponse { cursor: after.or(before).unwrap_or(0), latest_id, ..Default::default() },
        Vec::new(),
    );
    for Stretch(messages, more, gap) in stretches {
        (page.more, page.gap) = (page.more || more, page.gap || gap);
        messages.iter().try_for_each(|json| parse(json).map(|message| read.push((message, json.len()))))?;
    }
    read.sort_unstable_by_key(
        |(message, _)| if after.is_some() { message.id } else { u64::MAX - message.id },
    );
    // No stretch was cut shorter than `count`, so nothing is missing among that many.
    let (mut rest, mut bytes) = (read.into_iter(), 0);
    for (message, length) in rest.by_ref().take(count as usize) {
        page.cursor = message.id;
        let other = if message.from_uid == uid.as_str() { &message.to_uid } else { &message.from_uid };
        if !blocked.contains(&message.from_uid)
            && partner.as_ref().is_none_or(|partner| partner.as_str() == other)
        {
            bytes += length;
            page.messages.push(message);
        }
        if page.messages.len() == limit as usize || bytes >= MAX_PAGE_BYTES {
            break;
        }
    }
    page.more |= rest.next().is_some();
    page.messages.sort_unstable_by_key(|message| message.id);
    Ok(page)
}
