//! What a player wears.

use std::sync::LazyLock;

use nythros_once::{Op, OpName};
use nythros_proto::goods;
use nythros_storage::Script;
use nythros_types::{ContentId, PlayerId, Refusal, Slot};
use serde::Deserialize;

use crate::{Ledger, change_script, error::LedgerError};

static WEAR: LazyLock<Script> = LazyLock::new(|| change_script(&[], include_str!("../lua/wear.lua")));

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
    pub async fn equipment(&self, uid: &PlayerId) -> Result<Equipment, Refusal> {
        Ok(self.shard.record(&self.keys.equipment, uid).await?.unwrap_or_default())
    }

    pub async fn put_on(&self, name: OpName, uid: &PlayerId, item: &ContentId) -> Result<Equipment, Refusal> {
        let op = name.request("equip", &(uid, item))?;
        let known = self.content.items.get(item).ok_or(LedgerError::UnknownItem);
        let slot = known.and_then(|item| item.slot.ok_or(LedgerError::NotEquipment));
        self.wear(&op, uid, slot.ok(), Some(item), slot.err().map(|refusal| refusal.for_script(item))).await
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
        let keys = self.keys.for_supply(&[&self.keys.equipment, &self.keys.feed_outbox]);
        self.outbox.commit(op, &WEAR, &keys, &(uid, slot, item, refusal)).await
    }
}
