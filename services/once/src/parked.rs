//! What an operator sees of the outboxes, and does with their parked entries.

use std::sync::LazyLock;

use nythros_proto::outbox::{self as proto, ParkedEntry, Resolution};
use nythros_storage::{Script, StreamId};
use nythros_types::{Refusal, refusals};
use redis::Value;

use crate::{Courier, Outbox, outbox::parked_key};

const MAX_LISTED_ENTRIES: usize = 100;

refusals! {
    ParkedError {
        NotParked = (NotFound, "not_parked", "this outbox has no such parked entry"),
    }
}

static RESOLVE: LazyLock<Script> =
    LazyLock::new(|| Script::writing(&[], include_str!("../lua/resolve.lua"), ParkedError::decode));

/// Describes those that hold anything.
pub async fn list_outboxes<C: Courier>(shards: &[&Outbox<C>]) -> Result<Vec<proto::Outbox>, Refusal> {
    type Fields = (Value, Vec<u8>, Value, StreamId, Value, String);
    let describe = |(id, (_, effect, _, queued, _, cause)): (String, Fields)| ParkedEntry {
        id,
        queued_at_ms: queued.ms,
        cause,
        effect: rmp_serde::from_slice(&effect).unwrap_or(serde_json::Value::from("unreadable")).to_string(),
    };
    let mut listed = Vec::new();
    for Outbox { shard, keys, .. } in shards {
        for name in keys {
            // An entry only moves from the first of these to the second, so none slips between the reads.
            let waiting = shard.query(redis::cmd("XLEN").arg(name)).await?;
            let parked = shard.query(redis::cmd("XLEN").arg(parked_key(name))).await?;
            if waiting + parked > 0 {
                let mut oldest = redis::cmd("XRANGE");
                oldest.arg(parked_key(name)).arg("-").arg("+").arg("COUNT").arg(MAX_LISTED_ENTRIES);
                let oldest_parked = shard.query::<Vec<_>>(&oldest).await?.into_iter().map(describe).collect();
                listed.push(proto::Outbox { name: name.clone(), waiting, parked, oldest_parked });
            }
        }
    }
    Ok(listed)
}

pub async fn resolve_parked<C: Courier>(
    shards: &[&Outbox<C>],
    name: &str,
    id: &str,
    resolution: Resolution,
) -> Result<(), Refusal> {
    if resolution == Resolution::Unspecified {
        return Err(Refusal::invalid("resolution must be RESOLUTION_RETRY or RESOLUTION_DISCARD"));
    }
    let id: StreamId = id.parse().map_err(|_| Refusal::invalid("id must be that of a parked entry"))?;
    let holder = shards.iter().find(|outbox| outbox.keys.iter().any(|key| key == name));
    let arguments = (id.to_string(), resolution == Resolution::Retry);
    holder
        .ok_or(ParkedError::NotParked)?
        .shard
        .call::<()>(&RESOLVE, &[name, &parked_key(name)], &arguments)
        .await?;
    tracing::info!(outbox = name, %id, ?resolution, "an operator resolved a parked entry");
    Ok(())
}
