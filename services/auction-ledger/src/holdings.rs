//! What a player holds: balances, bag and equipment.

use std::{collections::BTreeMap, sync::LazyLock};

use nythros_once::{Op, OpName};
use nythros_proto::goods;
use nythros_storage::Script;
use nythros_types::{Amount, Asset, ContentId, PlayerId, Progress, Refusal, Slot, Stack, random_hex};
use serde::Deserialize;

use crate::{Ledger, change_script, courier::Report, error::LedgerError};

static ADJUST: LazyLock<Script> = LazyLock::new(|| change_script(&[], include_str!("../lua/adjust.lua")));
static TRANSFER: LazyLock<Script> = LazyLock::new(|| change_script(&[], include_str!("../lua/transfer.lua")));
static WEAR: LazyLock<Script> = LazyLock::new(|| change_script(&[], include_str!("../lua/wear.lua")));

/// The calls that mint or burn what a player holds.
#[derive(Clone, Copy)]
pub enum Adjustment {
    Deposit,
    Withdraw,
    Grant,
    Consume,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Equipment {
    pub weapon: String,
    pub armor: String,
    pub accessory: String,
    pub revision: u64,
}

impl From<Equipment> for goods::Equipment {
    fn from(Equipment { weapon, armor, accessory, revision }: Equipment) -> Self {
        Self { weapon, armor, accessory, revision }
    }
}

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
        self.shard.query(redis::cmd("HGETALL").arg(self.bag_key(uid))).await
    }

    pub async fn equipment(&self, uid: &PlayerId) -> Result<Equipment, Refusal> {
        Ok(self.shard.record(&self.keys.equipment, uid).await?.unwrap_or_default())
    }

    /// Gives what the last stack's place then holds.
    pub async fn adjust(
        &self,
        name: OpName,
        adjustment: Adjustment,
        uid: &PlayerId,
        stacks: &[Stack],
        progress: Vec<Progress>,
    ) -> Result<i64, Refusal> {
        let (kind, sign) = match adjustment {
            Adjustment::Deposit => ("deposit", 1),
            Adjustment::Withdraw => ("withdraw", -1),
            Adjustment::Grant => ("grant", 1),
            Adjustment::Consume => ("consume", -1),
        };
        let op = name.request(kind, &(uid, stacks, &progress))?;
        let refusal = if sign > 0 { self.unmintable(stacks) } else { None };
        let report =
            (!progress.is_empty()).then(|| Report { op_key: random_hex::<16>(), uid: uid.clone(), progress });
        let bag = self.bag_key(uid);
        let keys = self.keys.books(&bag, &[&self.keys.quest_outbox, &self.keys.quest_lanes]);
        self.outbox.commit(&op, &ADJUST, &keys, &(kind, uid, stacks, sign, refusal, report)).await
    }

    pub async fn pay(
        &self,
        name: OpName,
        payer: &PlayerId,
        payee: &PlayerId,
        currency: ContentId,
        amount: Amount,
    ) -> Result<(), Refusal> {
        if payer == payee {
            return Err(LedgerError::SelfTransfer.into());
        }
        let arguments = (payer, payee, Asset::Money(currency), amount);
        name.request("transfer", &arguments)?
            .run(&self.shard, &TRANSFER, &[&self.keys.journal, &self.keys.balances], &arguments)
            .await
    }

    pub async fn put_on(&self, name: OpName, uid: &PlayerId, item: &ContentId) -> Result<Equipment, Refusal> {
        let op = name.request("equip", &(uid, item))?;
        let slot = self
            .content
            .items
            .get(item)
            .ok_or(LedgerError::UnknownItem)
            .and_then(|item| item.slot.ok_or(LedgerError::NotEquipment));
        let refusal = slot.err().map(|refusal| format!("{} {item}", refusal.reason()));
        self.wear(&op, uid, slot.ok(), Some(item), refusal).await
    }

    pub async fn take_off(&self, name: OpName, uid: &PlayerId, slot: Slot) -> Result<Equipment, Refusal> {
        self.wear(&name.request("unequip", &(uid, slot))?, uid, Some(slot), None, None).await
    }

    async fn wear(
        &self,
        op: &Op,
        uid: &PlayerId,
        slot: Option<Slot>,
        item: Option<&ContentId>,
        refusal: Option<String>,
    ) -> Result<Equipment, Refusal> {
        let bag = self.bag_key(uid);
        let keys = self.keys.books(&bag, &[&self.keys.equipment, &self.keys.feed_outbox]);
        self.outbox.commit(op, &WEAR, &keys, &(uid, slot, item, refusal)).await
    }
}
