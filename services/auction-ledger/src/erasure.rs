//! Removing a player, a bounded part at a time. Each part can be done again.

use std::sync::LazyLock;

use futures_util::future::try_join_all;
use nythros_once::OpName;
use nythros_storage::{Script, decode};
use nythros_types::{PlayerId, Refusal};

use crate::{
    Ledger, SUPPLY, change_script,
    market::{Scope, View, market_script},
    parcels::{Parcel, parcel_script},
};

const LISTINGS_AT_ONCE: u32 = 100;
/// The cursor that asks for more of the market. Any other is one in the parcels.
const MARKET: &str = "market";

static LISTING: LazyLock<Script> = LazyLock::new(|| market_script(include_str!("../lua/erase_listing.lua")));
static PARCEL: LazyLock<Script> = LazyLock::new(|| parcel_script(include_str!("../lua/erase_parcel.lua")));
static HOLDINGS: LazyLock<Script> =
    LazyLock::new(|| change_script(&[SUPPLY], include_str!("../lua/erase_holdings.lua")));

impl Ledger {
    /// Gives the next cursor, or an empty string at the end. The market comes first, since what ends there goes
    /// to parcels and balances.
    pub async fn erase_some(&self, caller: &str, uid: &PlayerId, cursor: &str) -> Result<String, Refusal> {
        let op = || OpName::drawn_for(caller).request("erase", uid);
        let cursor = if cursor == MARKET { "" } else { cursor };
        for scope in
            [Scope::Seller(uid.clone()), Scope::Bidder(uid.clone())].into_iter().filter(|_| cursor.is_empty())
        {
            let (listings, _) =
                self.page(&View::new(scope, None, false), false, "", LISTINGS_AT_ONCE).await?;
            for listing in &listings {
                self.on_market::<()>(&op()?, &LISTING, (uid, &listing.auction_id)).await?;
            }
            if !listings.is_empty() {
                return Ok(MARKET.to_owned());
            }
        }
        // An index by owner would cost every trade more than this costs a rare erasure.
        let (parcels, next_cursor) = self.shard.scan::<Vec<u8>>(&self.keys.parcels, cursor).await?;
        let own = parcels
            .iter()
            .filter(|(_, packed)| decode::<Parcel>(packed).is_ok_and(|parcel| parcel.owner == uid.as_str()));
        let burning: Vec<_> = own
            .map(|(id, _)| async move {
                self.outbox.commit::<()>(&op()?, &PARCEL, &self.keys.for_parcels(), &(id,)).await
            })
            .collect();
        try_join_all(burning).await?;
        if next_cursor.is_empty() {
            self.outbox
                .commit::<()>(&op()?, &HOLDINGS, &self.keys.for_supply(&[&self.keys.equipment]), &(uid,))
                .await?;
        }
        Ok(next_cursor)
    }
}
