//! Mailing a season's rewards.

use nythros_once::Courier;
use nythros_proto::parcel::{MintRequest, Shipment, parcel_service_client::ParcelServiceClient};
use nythros_serving::Upstream;
use nythros_types::{Letter, Refusal, Stack};
use serde::Deserialize;

/// As `advance.lua` posts it. It is stored, so part of the format.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    Reward {
        board: String,
        name: String,
        season: u32,
        ended: i64,
        rank: u32,
        uid: String,
        stacks: Vec<Stack>,
    },
}

pub struct Prizes(pub Upstream);

impl Courier for Prizes {
    type Effect = Effect;

    async fn deliver(&self, effect: Effect) -> Result<(), Refusal> {
        let Effect::Reward { board, name, season, ended, rank, uid, stacks } = effect;
        let name: String = name.chars().take(Letter::MAX_TITLE_CHARS / 2).collect();
        let shipment = Shipment {
            to_uid: uid,
            from_uid: "leaderboard".to_owned(),
            title: format!("{name}, season {season}: rank {rank}"),
            body: "The season has closed. Here is your reward.".to_owned(),
            contents: Stack::to_protos(stacks),
        };
        // With the time, since a board's seasons count from 1 again if its data is ever dropped.
        let op_key = format!("{board}:{season}:{ended}:{rank}");
        let request = MintRequest { op_key, shipment: Some(shipment), ..MintRequest::default() };
        ParcelServiceClient::new(self.0.clone()).mint(request).await?;
        Ok(())
    }
}
