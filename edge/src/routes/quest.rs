use nythros_proto::quest::{ClaimRequest, ListRequest, quest_service_client::QuestServiceClient};
use nythros_serving::settle;
use nythros_types::{ContentId, Refusal};
use tonic::Code;

use super::{Answer, mail::item_added, op_key};
use crate::{
    connection::Connection,
    failure::result,
    frame::{Fields, Frame, Value},
};

pub async fn list(connection: &Connection) -> Answer {
    let request = ListRequest { uid: connection.uid.clone() };
    let quests =
        QuestServiceClient::new(connection.edge.quest.clone()).list(request).await?.into_inner().quests;
    let reply = Frame::new("quest:rows")
        .with("questIds", Value::list(quests.iter().map(|quest| quest.quest_id.as_str())))
        .with("counts", Value::list(quests.iter().map(|quest| quest.count)))
        .with("required", Value::list(quests.iter().map(|quest| quest.required)))
        .with("completed", Value::list(quests.iter().map(|quest| quest.completed)))
        .with("rewarded", Value::list(quests.iter().map(|quest| quest.rewarded)));
    Ok(Some(reply))
}

pub async fn claim(connection: &Connection, fields: &Fields) -> Answer {
    // On this line any non-empty string is a quest id, if perhaps of no quest.
    let quest_id = ContentId::parse("questId", fields.filled_text("questId")?)
        .map_err(|_| Refusal::new(Code::NotFound, "quest_not_found", "there is no such quest"))?;
    let request = ClaimRequest { op_key: op_key(), uid: connection.uid.clone(), quest_id: quest_id.into() };
    let paid = settle(|| async {
        QuestServiceClient::new(connection.edge.quest.clone()).claim(request.clone()).await
    })
    .await?;
    paid.rewards.iter().for_each(|reward| connection.send(&item_added(reward)));
    Ok(Some(result("quest:result", "claim", "ok", "done")))
}
