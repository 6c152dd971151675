use nythros_proto::{
    goods::Equipment,
    ledger::{
        inventory_service_client::InventoryServiceClient, ledger_service_client::LedgerServiceClient, *,
    },
    world::command,
};
use nythros_types::Amount;

use super::{Answer, actions, done, item_id, op_key, paging, settled, stacks};
use crate::{
    connection::Connection,
    frame::{Fields, Frame, Value},
};

actions!(Deposit = "deposit", Holdings = "holdings", History = "history", Catalog = "catalog");

pub async fn serve(connection: &Connection, action: Action, fields: &Fields) -> Answer {
    let (mut ledger, uid) =
        (LedgerServiceClient::new(connection.edge.ledger.clone()), connection.uid.clone());
    let reply = done(&format!("economy:{}", action.name()));
    Ok(Some(match action {
        Action::Deposit => {
            // Checked here too, since the service would name it `amount`.
            let amount = Amount::parse("count", fields.int("count")?)?.get();
            let (op_key, currency) = (op_key(fields)?, fields.text_or_empty("currency")?);
            let request = DepositRequest { op_key, uid, amount, currency, reason: String::new() };
            settled!(ledger.deposit(request));
            reply
        }
        Action::Holdings => {
            let held = ledger.get_holdings(GetHoldingsRequest { uid }).await?.into_inner();
            reply
                .with("balances", stacks(&held.balances))
                .with("items", stacks(&held.items))
                .with("equipment", slots(held.equipment))
                .with("position", held.position)
                .with("frozen", held.frozen)
        }
        Action::History => {
            let (cursor, limit) = paging(fields)?;
            let page = ledger.list_history(ListHistoryRequest { uid, cursor, limit }).await?.into_inner();
            reply
                .with("entries", Value::list(page.entries.into_iter().map(entry)))
                .with_filled("nextCursor", page.next_cursor)
        }
        Action::Catalog => {
            let catalog = inventory(connection).get_catalog(GetCatalogRequest {}).await?.into_inner();
            reply
                .with("currencies", Value::list(catalog.currencies.into_iter().map(article)))
                .with("items", Value::list(catalog.items.into_iter().map(article)))
        }
    }))
}

pub async fn equip(connection: &mut Connection, fields: &Fields) -> Answer {
    let request = EquipRequest {
        op_key: op_key(fields)?,
        uid: connection.uid.clone(),
        item_id: fields.text("itemId")?,
    };
    let inventory = inventory(connection);
    let worn = settled!(inventory.equip(request));
    after_stats(connection, worn.equipment, done("equip")).await
}

pub async fn unequip(connection: &mut Connection, fields: &Fields) -> Answer {
    let request =
        UnequipRequest { op_key: op_key(fields)?, uid: connection.uid.clone(), slot: fields.text("slot")? };
    let inventory = inventory(connection);
    let worn = settled!(inventory.unequip(request));
    after_stats(connection, worn.equipment, done("unequip")).await
}

fn inventory(connection: &Connection) -> InventoryServiceClient<nythros_serving::Upstream> {
    InventoryServiceClient::new(connection.edge.ledger.clone())
}

/// On the map line, lets the world's `player:stats` arrive before the reply.
async fn after_stats(connection: &mut Connection, equipment: Option<Equipment>, reply: Frame) -> Answer {
    let Some(seat) = &mut connection.world else {
        return Ok(Some(reply.with("equipment", slots(equipment))));
    };
    seat.command(command::Action::Equipment(equipment.unwrap_or_default()), None).await;
    seat.catch_up().await;
    Ok(Some(reply))
}

fn slots(equipment: Option<Equipment>) -> Fields {
    let Equipment { weapon, armor, accessory, .. } = equipment.unwrap_or_default();
    Fields::default()
        .with_filled("weapon", weapon)
        .with_filled("armor", armor)
        .with_filled("accessory", accessory)
}

fn entry(entry: JournalEntry) -> Fields {
    let movement = |moved: &Movement| {
        Fields::default()
            .with("place", moved.place.as_str())
            .with("holder", moved.holder.as_str())
            .with("itemId", item_id(&moved.item_id, &moved.currency))
            .with("change", moved.change)
            .with("after", moved.after)
    };
    Fields::default()
        .with("position", entry.position)
        .with("time", entry.time_ms)
        .with("kind", entry.kind)
        .with_filled("reason", entry.reason)
        .with("caller", entry.caller)
        .with_filled("opKey", entry.op_key)
        .with("uids", Value::list(entry.players))
        .with("movements", Value::list(entry.movements.iter().map(movement)))
}

fn article(Article { id, name, tradable, category, slot }: Article) -> Fields {
    let fields = Fields::default().with("itemId", id).with("name", name).with("tradable", tradable);
    fields.with_filled("category", category).with_filled("slot", slot)
}
