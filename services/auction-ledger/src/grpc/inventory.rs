use nythros_proto::{
    access::Role,
    goods,
    ledger::{inventory_service_server::InventoryService, *},
};
use nythros_serving::{Reply, reply, split};
use nythros_types::{ContentId, PlayerId, Progress, Refusal, Slot, Stack};
use tonic::Request;

use crate::{Ledger, journal::Reason, payments::Adjustment};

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
        let adjustment = if caller.is_only(Role::Service) { Adjustment::Reward } else { Adjustment::Grant };
        self.adjust(name, adjustment, &uid, &stacks, Reason::parse(request.reason)?, progress).await?;
        reply(GrantResponse {})
    }

    async fn consume(&self, request: Request<ConsumeRequest>) -> Reply<ConsumeResponse> {
        let (caller, request) = split(request)?;
        let (uid, name) = self.player_op(&caller, request.uid, &request.op_key)?;
        let stacks = Stack::parse_list("items", request.items)?;
        if stacks.is_empty() {
            return Err(Refusal::invalid("items must not be empty").into());
        }
        self.adjust(name, Adjustment::Consume, &uid, &stacks, Reason::parse(request.reason)?, Vec::new())
            .await?;
        reply(ConsumeResponse {})
    }

    async fn get_catalog(&self, _: Request<GetCatalogRequest>) -> Reply<GetCatalogResponse> {
        let article = |id: &ContentId, name: &Option<String>, tradable| Article {
            id: id.to_string(),
            name: name.clone().unwrap_or_else(|| id.to_string()),
            tradable,
            ..Article::default()
        };
        let (content, coin) = (&self.content, ContentId::default_currency());
        let undeclared = content.currencies.get(&coin).is_none().then(|| article(&coin, &None, true));
        let declared =
            content.currencies.all().iter().map(|money| article(&money.id, &money.name, money.tradable));
        let items = content.items.all().iter().map(|item| Article {
            category: item.category.clone().map(Into::into).unwrap_or_default(),
            slot: item.slot.map(Slot::name).unwrap_or_default().to_owned(),
            ..article(&item.id, &item.name, item.tradable)
        });
        reply(GetCatalogResponse {
            currencies: undeclared.into_iter().chain(declared).collect(),
            items: items.collect(),
        })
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
