//! Paying rewards.

use nythros_once::Courier;
use nythros_proto::ledger::{
    GrantRequest, SendParcelRequest, inventory_service_client::InventoryServiceClient,
    parcel_service_client::ParcelServiceClient,
};
use nythros_serving::Upstream;
use nythros_types::{PlayerId, Refusal, Stack};
use serde::{Deserialize, Serialize};

/// Stored in the outbox, so part of the format.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    Pay { op_key: String, uid: PlayerId, rewards: Vec<Stack> },
}

pub struct Paymaster(pub Upstream);

impl Courier for Paymaster {
    type Effect = Effect;

    async fn deliver(&self, Effect::Pay { op_key, uid, rewards }: Effect) -> Result<(), Refusal> {
        let items = Stack::to_protos(rewards);
        let grant = GrantRequest {
            op_key: op_key.clone(),
            uid: uid.to_string(),
            items: items.clone(),
            progress: Vec::new(),
        };
        match InventoryServiceClient::new(self.0.clone()).grant(grant).await.map_err(Refusal::from) {
            Err(refusal) if refusal.reason == "overflow" => {}
            outcome => return outcome.map(drop),
        }
        // The refusal is final for that key, so the reward can wait in a parcel without being paid twice.
        let parcel = SendParcelRequest {
            op_key: format!("{op_key}:mail"),
            caller: "quest".to_owned(),
            to_uid: uid.into(),
            from_uid: "quest".to_owned(),
            title: "Quest reward".to_owned(),
            body: "You could not carry this reward.".to_owned(),
            contents: items,
        };
        ParcelServiceClient::new(self.0.clone()).send_parcel(parcel).await?;
        Ok(())
    }
}
