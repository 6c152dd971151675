use nythros_proto::{
    auction::{BuyRequest, CancelRequest, SellRequest, auction_service_client::AuctionServiceClient},
    goods::Equipment,
    ledger::{
        DepositRequest, EquipRequest, UnequipRequest, inventory_service_client::InventoryServiceClient,
        ledger_service_client::LedgerServiceClient,
    },
    world::command::Action,
};
use nythros_serving::settle;
use nythros_types::Amount;

use super::{Answer, after_pushes, op_key};
use crate::{
    connection::Connection,
    failure::result,
    frame::{Fields, Frame},
};

pub fn ok(op: &str) -> Frame {
    result("economy:result", op, "ok", "done")
}

pub async fn equip(connection: &mut Connection, fields: &Fields) -> Answer {
    let request =
        EquipRequest { op_key: op_key(), uid: connection.uid.clone(), item_id: fields.text("itemId")? };
    let ledger = &connection.edge.ledger;
    let worn =
        settle(|| async { InventoryServiceClient::new(ledger.clone()).equip(request.clone()).await }).await?;
    after_stats(connection, worn.equipment, ok("equip")).await
}

pub async fn unequip(connection: &mut Connection, fields: &Fields) -> Answer {
    let request =
        UnequipRequest { op_key: op_key(), uid: connection.uid.clone(), slot: fields.text("slot")? };
    let ledger = &connection.edge.ledger;
    let worn =
        settle(|| async { InventoryServiceClient::new(ledger.clone()).unequip(request.clone()).await })
            .await?;
    after_stats(connection, worn.equipment, ok("unequip")).await
}

/// Lets the world's `player:stats` arrive before the reply.
async fn after_stats(connection: &mut Connection, equipment: Option<Equipment>, reply: Frame) -> Answer {
    if let Some(seat) = &mut connection.world {
        seat.command(Action::Equipment(equipment.unwrap_or_default()), None).await;
        seat.catch_up().await;
    }
    Ok(Some(reply))
}

pub async fn sell(connection: &Connection, fields: &Fields) -> Answer {
    let request = SellRequest {
        op_key: op_key(),
        uid: connection.uid.clone(),
        item_id: fields.text("itemId")?,
        count: fields.int("count")?,
        price: fields.int("price")?,
        currency: String::new(),
    };
    let listed = settle(|| async {
        AuctionServiceClient::new(connection.edge.ledger.clone()).sell(request.clone()).await
    })
    .await?;
    Ok(Some(ok("auction:sell").with("auctionId", listed.auction_id)))
}

pub async fn buy(connection: &Connection, fields: &Fields) -> Answer {
    let (auction_id, price) = (fields.text("auctionId")?, fields.int("price")?);
    let request = BuyRequest {
        op_key: op_key(),
        uid: connection.uid.clone(),
        auction_id,
        price,
        currency: String::new(),
    };
    settle(|| async { AuctionServiceClient::new(connection.edge.ledger.clone()).buy(request.clone()).await })
        .await?;
    after_pushes(connection, ok("auction:buy")).await
}

pub async fn cancel(connection: &Connection, fields: &Fields) -> Answer {
    let request = CancelRequest {
        op_key: op_key(),
        uid: connection.uid.clone(),
        auction_id: fields.text("auctionId")?,
    };
    settle(|| async {
        AuctionServiceClient::new(connection.edge.ledger.clone()).cancel(request.clone()).await
    })
    .await?;
    after_pushes(connection, ok("auction:cancel")).await
}

pub async fn deposit(connection: &Connection, fields: &Fields) -> Answer {
    // Checked here too, since the service would name it `amount`.
    let amount = Amount::parse("count", fields.int("count")?)?.get();
    let request =
        DepositRequest { op_key: op_key(), uid: connection.uid.clone(), amount, currency: String::new() };
    settle(|| async {
        LedgerServiceClient::new(connection.edge.ledger.clone()).deposit(request.clone()).await
    })
    .await?;
    Ok(Some(ok("economy:deposit")))
}
