use nythros_proto::quest::{ClaimRequest, ListRequest, quest_service_client::QuestServiceClient};
use nythros_types::{ContentId, Refusal};
use tonic::Code;

use super::{Answer, item_added, op_key, settled, stacks, unless_zero};
use crate::{
    connection::Connection,
    failure::result,
    frame::{Fields, Frame, Value},
};

pub async fn list(connection: &Connection) -> Answer {
    let request = ListRequest { uid: connection.uid.clone() };
    let mut quests =
        QuestServiceClient::new(connection.edge.quest.clone()).list(request).await?.into_inner().quests;
    // The map line cannot say that a quest starts over, and its clients take completion for final.
    quests.retain(|quest| quest.resets_at_ms == 0 || !connection.is_on_map_line());
    let reply = Frame::new("quest:rows")
        .with("questIds", Value::list(quests.iter().map(|quest| quest.quest_id.as_str())))
        .with("counts", Value::list(quests.iter().map(|quest| quest.count)))
        .with("required", Value::list(quests.iter().map(|quest| quest.required)))
        .with("completed", Value::list(quests.iter().map(|quest| quest.completed)))
        .with("rewarded", Value::list(quests.iter().map(|quest| quest.rewarded)));
    if connection.is_on_map_line() {
        return Ok(Some(reply));
    }
    let reply = reply
        .with("names", Value::list(quests.iter().map(|quest| quest.name.as_str())))
        .with("locked", Value::list(quests.iter().map(|quest| quest.locked)))
        .with("rewards", Value::list(quests.iter().map(|quest| stacks(&quest.rewards))))
        .with("resetsAt", Value::list(quests.iter().map(|quest| unless_zero(quest.resets_at_ms))));
    Ok(Some(reply))
}

pub async fn claim(connection: &Connection, fields: &Fields) -> Answer {
    // To a client any non-empty string is a quest id, if perhaps of no quest.
    let quest_id = ContentId::parse("questId", fields.filled_text("questId")?)
        .map_err(|_| Refusal::new(Code::NotFound, "quest_not_found", "there is no such quest"))?;
    let request =
        ClaimRequest { op_key: op_key(fields)?, uid: connection.uid.clone(), quest_id: quest_id.into() };
    let quests = QuestServiceClient::new(connection.edge.quest.clone());
    let (rewards, reply) =
        (settled!(quests.claim(request)).rewards, result("quest:result", "claim", "ok", "done"));
    rewards.iter().for_each(|reward| connection.send(&item_added(reward)));
    Ok(Some(reply.with_some("rewards", (!connection.is_on_map_line()).then(|| stacks(&rewards)))))
}
