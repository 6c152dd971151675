//! Parcels: a mail's attachments, held here until they are claimed.

use std::sync::LazyLock;

use nythros_once::OpName;
use nythros_storage::Script;
use nythros_types::{Letter, MailId, PlayerId, Refusal, Stack};
use serde::Deserialize;

use crate::{Ledger, change_script, courier::ParcelMail};

pub const PARCEL: &str = include_str!("../lua/parcel.lua");

static SEND: LazyLock<Script> =
    LazyLock::new(|| change_script(&[PARCEL], include_str!("../lua/send_parcel.lua")));
static CLAIM: LazyLock<Script> =
    LazyLock::new(|| change_script(&[], include_str!("../lua/claim_parcel.lua")));

#[derive(Deserialize)]
pub struct Parcel {
    pub contents: Vec<Stack>,
}

impl Ledger {
    pub async fn pack_parcel(
        &self,
        name: OpName,
        to: PlayerId,
        letter: Letter,
        attachments: Vec<Stack>,
    ) -> Result<MailId, Refusal> {
        let op = name.request("send_parcel", &(&to, &letter, &attachments))?;
        let (bag, refusal) = (self.bag_key(&to), self.unmintable(&attachments));
        let keys =
            self.keys.books(&bag, &[&self.keys.parcels, &self.keys.mail_outbox, &self.keys.mail_lanes]);
        let mail = ParcelMail { id: MailId::random(), to, letter, attachments, sent: 0 };
        self.outbox.commit(&op, &SEND, &keys, &(mail, refusal)).await
    }

    pub async fn open_parcel(
        &self,
        name: OpName,
        uid: &PlayerId,
        id: &MailId,
    ) -> Result<Vec<Stack>, Refusal> {
        let bag = self.bag_key(uid);
        let keys =
            self.keys.books(&bag, &[&self.keys.parcels, &self.keys.mail_outbox, &self.keys.mail_lanes]);
        self.outbox.commit(&name.request("claim_parcel", &(uid, id))?, &CLAIM, &keys, &(uid, id)).await
    }
}
