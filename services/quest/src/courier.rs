//! Paying rewards, and pushing progress.

use nythros_once::{Courier, News};
use nythros_proto::{
    ledger::{GrantRequest, inventory_service_client::InventoryServiceClient},
    parcel::{MintRequest, Shipment, parcel_service_client::ParcelServiceClient},
};
use nythros_serving::{Herald, Upstream};
use nythros_storage::decode;
use nythros_types::{ContentId, PlayerId, Refusal, Stack};
use serde::{Deserialize, Serialize};

/// Stored in the outbox, so part of the format.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    Pay { op_key: String, uid: PlayerId, quest: ContentId, rewards: Vec<Stack> },
}

/// As `report.lua` lists it.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Advance {
    #[serde(skip_serializing)]
    uid: String,
    quest_id: String,
    count: i64,
    required: i64,
    completed: bool,
}

pub struct Paymaster {
    pub ledger: Upstream,
    pub herald: Herald,
}

impl Courier for Paymaster {
    type Effect = Effect;

    async fn deliver(&self, Effect::Pay { op_key, uid, quest, rewards }: Effect) -> Result<(), Refusal> {
        let items = Stack::to_protos(rewards);
        let grant = GrantRequest {
            op_key: op_key.clone(),
            uid: uid.to_string(),
            items: items.clone(),
            progress: Vec::new(),
            reason: format!("quest {quest}"),
        };
        match InventoryServiceClient::new(self.ledger.clone()).grant(grant).await.map_err(Refusal::from) {
            Err(refusal) if refusal.reason == "overflow" => {}
            outcome => return outcome.map(drop),
        }
        // The refusal is final for that key, so the reward can wait in a parcel without being paid twice.
        let shipment = Shipment {
            to_uid: uid.into(),
            from_uid: "quest".to_owned(),
            title: "Quest reward".to_owned(),
            body: "You could not carry this reward.".to_owned(),
            contents: items,
        };
        let parcel = MintRequest {
            op_key: format!("{op_key}:mail"),
            shipment: Some(shipment),
            ..MintRequest::default()
        };
        ParcelServiceClient::new(self.ledger.clone()).mint(parcel).await?;
        Ok(())
    }

    fn announce(&self, news: News) -> Result<(), Refusal> {
        for packed in news {
            let advance: Advance = decode(&packed)?;
            self.herald.tell(&advance.uid, "quest:progress", &advance);
        }
        Ok(())
    }
}
