use nythros_proto::{
    goods,
    ledger::{inventory_service_server::InventoryService, *},
};
use nythros_serving::{Reply, reply, split};
use nythros_types::{ContentId, PlayerId, Progress, Refusal, Slot, Stack};
use tonic::Request;

use crate::{Ledger, holdings::Adjustment};

#[tonic::async_trait]
impl InventoryService for Ledger {
    async fn grant(&self, request: Request<GrantRequest>) -> Reply<GrantResponse> {
        let (caller, request) = split(request)?;
        let (uid, name) = self.player_op(&caller, request.uid, &request.op_key)?;
        let (stacks, progress) =
            (Stack::parse_list("items", request.items)?, Progress::parse_list(request.progress)?);
        if stacks.is_empty() && progress.is_empty() {
            return Err(Refusal::invalid("give items, progress or both").into());
        }
        self.adjust(name, Adjustment::Grant, &uid, &stacks, progress).await?;
        reply(GrantResponse {})
    }

    async fn consume(&self, request: Request<ConsumeRequest>) -> Reply<ConsumeResponse> {
        let (caller, request) = split(request)?;
        let (uid, name) = self.player_op(&caller, request.uid, &request.op_key)?;
        let stacks = Stack::parse_list("items", request.items)?;
        if stacks.is_empty() {
            return Err(Refusal::invalid("items must not be empty").into());
        }
        self.adjust(name, Adjustment::Consume, &uid, &stacks, Vec::new()).await?;
        reply(ConsumeResponse {})
    }

    async fn get_bag(&self, request: Request<GetBagRequest>) -> Reply<GetBagResponse> {
        let bag = self.bag(&PlayerId::parse("uid", request.into_inner().uid)?).await?;
        let items =
            bag.into_iter().map(|(item_id, count)| goods::Stack { item_id, count, currency: String::new() });
        reply(GetBagResponse { items: items.collect() })
    }

    async fn get_equipment(&self, request: Request<GetEquipmentRequest>) -> Reply<GetEquipmentResponse> {
        let equipment = self.equipment(&PlayerId::parse("uid", request.into_inner().uid)?).await?;
        reply(GetEquipmentResponse { equipment: Some(equipment.into()) })
    }

    async fn equip(&self, request: Request<EquipRequest>) -> Reply<EquipResponse> {
        let (caller, request) = split(request)?;
        let (uid, name) = self.player_op(&caller, request.uid, &request.op_key)?;
        let equipment = self.put_on(name, &uid, &ContentId::parse("item_id", request.item_id)?).await?;
        reply(EquipResponse { equipment: Some(equipment.into()) })
    }

    async fn unequip(&self, request: Request<UnequipRequest>) -> Reply<UnequipResponse> {
        let (caller, request) = split(request)?;
        let (uid, name) = self.player_op(&caller, request.uid, &request.op_key)?;
        reply(UnequipResponse {
            equipment: Some(self.take_off(name, &uid, Slot::parse(&request.slot)?).await?.into()),
        })
    }
}
