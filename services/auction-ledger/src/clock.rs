//! Ends listings and gifts whose time is up. Every copy does, and each script checks that its work is still due.

use futures_util::future::join_all;
use nythros_serving::process::Lifecycle;
use nythros_types::Refusal;

use crate::Ledger;

/// Small enough that players' requests get their turn in between.
const BATCH: u32 = 128;

pub fn start(ledger: &Ledger, lifecycle: &Lifecycle) {
    let (for_listings, for_gifts) = (ledger.clone(), ledger.clone());
    lifecycle.keep_up("end listings", move || end_listings(for_listings.clone()));
    lifecycle.keep_up("expire gifts", move || expire_gifts(for_gifts.clone()));
}

async fn end_listings(ledger: Ledger) -> Result<bool, Refusal> {
    let ids = ledger.overdue_listings(BATCH).await?;
    if ids.is_empty() || ledger.is_paused().await? {
        return Ok(false);
    }
    made_headway(join_all(ids.iter().map(|id| ledger.end_listing(id))).await)
}

async fn expire_gifts(ledger: Ledger) -> Result<bool, Refusal> {
    let ids = ledger.overdue_parcels(BATCH).await?;
    made_headway(join_all(ids.iter().map(|id| ledger.expire_parcel(id))).await)
}

/// A copy that another has beaten to a whole batch leaves the backlog to that one.
fn made_headway(outcomes: Vec<Result<bool, Refusal>>) -> Result<bool, Refusal> {
    if outcomes.contains(&Ok(true)) {
        return Ok(outcomes.len() == BATCH as usize);
    }
    outcomes.into_iter().find(Result::is_err).unwrap_or(Ok(false))
}
