//! The ledger's effects on other services.

use nythros_once::{Courier, News};
use nythros_proto::{
    feed::{EquipmentChanged, PublishEquipmentRequest, feed_service_client::FeedServiceClient},
    mail::{DeliverRequest, Mail, MarkClaimedRequest, mail_service_client::MailServiceClient},
    quest::{ReportRequest, quest_service_client::QuestServiceClient},
};
use nythros_serving::{Herald, Upstream};
use nythros_types::{Letter, MailId, PlayerId, Progress, Refusal, Stack};
use serde::{Deserialize, Serialize};

use crate::{equipment::Equipment, news};

#[derive(Serialize, Deserialize)]
pub struct ParcelMail {
    pub id: MailId,
    pub to: PlayerId,
    pub letter: Letter,
    pub attachments: Vec<Stack>,
    /// Unix milliseconds, set by the script.
    pub sent: i64,
    pub expires: Option<i64>,
}

#[derive(Serialize, Deserialize)]
pub struct Report {
    pub op_key: String,
    pub uid: PlayerId,
    pub progress: Vec<Progress>,
}

/// As the scripts post them. They are stored, so they are part of the format.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    Deliver(ParcelMail),
    Claimed {
        uid: PlayerId,
        id: MailId,
        #[serde(default)]
        withdrawn: bool,
    },
    Report(Report),
    Equipped {
        uid: PlayerId,
        equipment: Equipment,
    },
}

pub struct Couriers {
    pub mail: Upstream,
    pub quest: Upstream,
    pub social: Upstream,
    pub herald: Herald,
}

impl Courier for Couriers {
    type Effect = Effect;

    fn announce(&self, news: News) -> Result<(), Refusal> {
        news::announce(&self.herald, news)
    }

    async fn deliver(&self, effect: Effect) -> Result<(), Refusal> {
        match effect {
            Effect::Deliver(ParcelMail { id, to, letter, attachments, sent, expires }) => {
                let mail = Mail {
                    mail_id: id.into(),
                    from_uid: letter.from.into(),
                    title: letter.title,
                    body: letter.body,
                    attachments: Stack::to_protos(attachments),
                    sent_at_ms: sent,
                    expires_at_ms: expires.unwrap_or(0),
                    from_player: letter.by_player,
                    ..Mail::default()
                };
                MailServiceClient::new(self.mail.clone())
                    .deliver(DeliverRequest { to_uid: to.into(), mail: Some(mail) })
                    .await?;
            }
            Effect::Claimed { uid, id, withdrawn } => {
                MailServiceClient::new(self.mail.clone())
                    .mark_claimed(MarkClaimedRequest { uid: uid.into(), mail_id: id.into(), withdrawn })
                    .await?;
            }
            Effect::Report(Report { op_key, uid, progress }) => {
                let request = ReportRequest {
                    op_key,
                    uid: uid.into(),
                    progress: progress.into_iter().map(Into::into).collect(),
                };
                QuestServiceClient::new(self.quest.clone()).report(request).await?;
            }
            Effect::Equipped { uid, equipment } => {
                let change = Some(EquipmentChanged { uid: uid.into(), equipment: Some(equipment.into()) });
                FeedServiceClient::new(self.social.clone())
                    .publish_equipment(PublishEquipmentRequest { change })
                    .await?;
            }
        }
        Ok(())
    }
}
