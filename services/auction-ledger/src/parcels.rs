//! Parcels: a mail's attachments, held here until they are claimed.

use std::{collections::BTreeMap, sync::LazyLock};

use nythros_once::OpName;
use nythros_proto::{goods, parcel::ClaimManyResponse};
use nythros_storage::Script;
use nythros_types::{Asset, MailId, PlayerId, Refusal, Stack, now_ms};
use serde::Deserialize;

use crate::{CLOCK, Ledger, PARCEL, SUPPLY, change_script, courier::ParcelMail, journal::Reason};

static MINT: LazyLock<Script> =
    LazyLock::new(|| parcel_script(include_str!("../lua/mint_parcel.lua")).joint(1));
static PACK: LazyLock<Script> = LazyLock::new(|| parcel_script(include_str!("../lua/pack_parcel.lua")));
static CLAIM: LazyLock<Script> =
    LazyLock::new(|| parcel_script(include_str!("../lua/claim_parcel.lua")).joint(1));
static CLAIM_MANY: LazyLock<Script> =
    LazyLock::new(|| parcel_script(include_str!("../lua/claim_parcels.lua")));
static EXPIRE: LazyLock<Script> = LazyLock::new(|| parcel_script(include_str!("../lua/expire_parcel.lua")));

static RECLAIM: LazyLock<Script> = LazyLock::new(|| parcel_script(include_str!("../lua/reclaim.lua")));

pub fn parcel_script(body: &str) -> Script {
    change_script(&[SUPPLY, PARCEL], body)
}

#[derive(Deserialize)]
pub struct Parcel {
    pub owner: String,
    pub contents: Vec<Stack>,
}

impl Ledger {
    /// A service's own reward is not checked against our content.
    pub async fn mint_parcel(
        &self,
        name: OpName,
        mail: ParcelMail,
        expires_in_seconds: u32,
        is_reward: bool,
    ) -> Result<MailId, Refusal> {
        let op =
            name.request("send_parcel", &(&mail.to, &mail.letter, &mail.attachments, expires_in_seconds))?;
        let refusal = self.unmintable(mail.attachments.iter().map(|stack| &stack.0)).filter(|_| !is_reward);
        self.outbox.commit(&op, &MINT, &self.keys.for_parcels(), &(mail, expires_in_seconds, refusal)).await
    }

    pub async fn pack_parcel(
        &self,
        name: OpName,
        mail: ParcelMail,
        refusal: Option<String>,
    ) -> Result<MailId, Refusal> {
        // Not the text, which a filter may change between tries. The mail service checks that.
        let op = name.request("player_mail", &(&mail.letter.from, &mail.to, &mail.attachments))?;
        let refusal = refusal.or_else(|| self.untradable(mail.attachments.iter().map(|stack| &stack.0)));
        self.outbox.commit(&op, &PACK, &self.keys.for_parcels(), &(mail, refusal)).await
    }

    pub async fn open_parcel(
        &self,
        name: OpName,
        uid: &PlayerId,
        id: &MailId,
    ) -> Result<Vec<Stack>, Refusal> {
        let op = name.request("claim_parcel", &(uid, id))?;
        self.outbox.commit(&op, &CLAIM, &self.keys.for_parcels(), &(uid, id)).await
    }

    /// `ids` must not repeat.
    pub async fn open_parcels(
        &self,
        name: OpName,
        uid: &PlayerId,
        ids: &[MailId],
    ) -> Result<ClaimManyResponse, Refusal> {
        let op = name.request("claim_parcels", uid)?;
        let (mail_ids, stacks, more): (_, Vec<Stack>, _) =
            self.outbox.commit(&op, &CLAIM_MANY, &self.keys.for_parcels(), &(uid, ids)).await?;
        let mut totals = BTreeMap::<Asset, i64>::new();
        stacks.into_iter().for_each(|Stack(asset, count)| *totals.entry(asset).or_default() += count.get());
        let contents: Vec<goods::Stack> =
            totals.into_iter().map(|(asset, count)| asset.times(count)).collect();
        Ok(ClaimManyResponse { mail_ids, contents, more })
    }

    /// Gives what could not be recovered.
    pub async fn recover(
        &self,
        name: OpName,
        gift: (PlayerId, MailId, Vec<Stack>, Reason),
    ) -> Result<Vec<Stack>, Refusal> {
        self.outbox
            .commit(&name.request("take_back", &gift)?, &RECLAIM, &self.keys.for_parcels(), &gift)
            .await
    }

    pub async fn overdue_parcels(&self, limit: u32) -> Result<Vec<String>, Refusal> {
        let mut range = redis::cmd("ZRANGE");
        range.arg(&self.keys.parcel_expiry).arg(0).arg(now_ms()).arg(&["BYSCORE", "LIMIT", "0"]).arg(limit);
        self.shard.query(&range).await
    }

    /// Says whether this call burned it.
    pub async fn expire_parcel(&self, id: &str) -> Result<bool, Refusal> {
        let op = OpName::drawn_for(CLOCK).request("expire_parcel", &id)?;
        self.outbox.commit(&op, &EXPIRE, &self.keys.for_parcels(), &(id,)).await
    }
}
