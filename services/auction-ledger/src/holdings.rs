//! Reading what a player holds, and freezing it.

use std::{collections::BTreeMap, sync::LazyLock};

use nythros_proto::ledger::GetHoldingsResponse;
use nythros_storage::Script;
use nythros_types::{Asset, ContentId, PlayerId, Refusal, Stack};

use crate::{Ledger, equipment::Equipment, error::LedgerError};

static HOLDINGS: LazyLock<Script> =
    LazyLock::new(|| Script::reading(&[], include_str!("../lua/holdings.lua"), |_| None));

impl Ledger {
    pub async fn balance(&self, uid: &PlayerId, currency: ContentId) -> Result<i64, Refusal> {
        let known = self.content.has_currency(&currency);
        let field = format!("{uid} {}", Asset::Money(currency.clone()));
        match self.shard.query(redis::cmd("HGET").arg(&self.keys.balances).arg(field)).await? {
            Some(balance) => Ok(balance),
            None if known => Ok(0),
            None => Err(LedgerError::UnknownCurrency.about(currency)),
        }
    }

    /// Bounded by the number of items in the content.
    pub async fn bag(&self, uid: &PlayerId) -> Result<BTreeMap<String, i64>, Refusal> {
        self.shard.query(redis::cmd("HGETALL").arg(self.shard.key_of("bag", uid))).await
    }

    pub async fn holdings(&self, uid: &PlayerId) -> Result<GetHoldingsResponse, Refusal> {
        let (keys, bag) = (&self.keys, self.shard.key_of("bag", uid));
        let keys = [&*keys.balances, &keys.heads, &keys.frozen, &keys.currencies, &keys.equipment, &bag];
        let (stacks, equipment, position, frozen): (Vec<Stack>, Equipment, _, _) =
            self.shard.call(&HOLDINGS, &keys, &(uid,)).await?;
        let declared = self.content.currencies.all().iter().map(|currency| (*currency.id).clone());
        let mut held: BTreeMap<Asset, i64> =
            declared.chain([ContentId::default_currency()]).map(|id| (Asset::Money(id), 0)).collect();
        held.extend(stacks.into_iter().map(|Stack(asset, count)| (asset, count.get())));
        let stacks = held.into_iter().map(|(asset, count)| asset.times(count));
        let (balances, items) = stacks.partition(|stack| stack.item_id.is_empty());
        Ok(GetHoldingsResponse { balances, items, equipment: Some(equipment.into()), position, frozen })
    }

    /// `who` is a uid, or the mark of the whole market.
    pub async fn freeze(&self, who: &str, is_frozen: bool) -> Result<(), Refusal> {
        let mut command = redis::cmd(if is_frozen { "HSET" } else { "HDEL" });
        self.shard.query(command.arg(&self.keys.frozen).arg(who).arg(is_frozen.then_some(1))).await
    }
}
