//! Minting, burning, and moving value straight between players.

use std::{collections::BTreeMap, sync::LazyLock};

use nythros_once::OpName;
use nythros_storage::Script;
use nythros_types::{Amount, Asset, PlayerId, Progress, Refusal, Stack, random_hex};
use serde::Serialize;

use crate::{Ledger, SUPPLY, change_script, courier::Report, error::LedgerError, journal::Reason};

static ADJUST: LazyLock<Script> =
    LazyLock::new(|| change_script(&[SUPPLY], include_str!("../lua/adjust.lua")).joint(1));
static TRANSFER: LazyLock<Script> = LazyLock::new(|| {
    change_script(&[include_str!("../lua/transfers_ahead.lua")], include_str!("../lua/transfer.lua")).joint(1)
});
static EXCHANGE: LazyLock<Script> =
    LazyLock::new(|| change_script(&[SUPPLY], include_str!("../lua/exchange.lua")));

/// The calls that mint or burn what a player holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Adjustment {
    Deposit,
    Withdraw,
    Grant,
    /// A grant by a service, out of its own content file. In a rolling restart that may be newer than ours.
    Reward,
    Consume,
}

#[derive(Serialize)]
pub struct Party {
    pub uid: PlayerId,
    pub take: Vec<Stack>,
    pub give: Vec<Stack>,
}

/// How much of one asset an exchange takes and gives, and from and to whom.
#[derive(Default)]
struct Flow<'a> {
    totals: [i64; 2],
    uids: [Vec<&'a PlayerId>; 2],
}

impl Ledger {
    /// Gives what the last stack's place then holds.
    pub async fn adjust(
        &self,
        name: OpName,
        adjustment: Adjustment,
        uid: &PlayerId,
        stacks: &[Stack],
        reason: Reason,
        progress: Vec<Progress>,
    ) -> Result<i64, Refusal> {
        let (kind, sign) = match adjustment {
            Adjustment::Deposit => ("deposit", 1),
            Adjustment::Withdraw => ("withdraw", -1),
            Adjustment::Grant | Adjustment::Reward => ("grant", 1),
            Adjustment::Consume => ("consume", -1),
        };
        let op = name.request(kind, &(uid, stacks, &progress, &reason))?;
        let is_checked = sign > 0 && adjustment != Adjustment::Reward;
        let refusal = self.unmintable(stacks.iter().map(|stack| &stack.0)).filter(|_| is_checked);
        let report =
            (!progress.is_empty()).then(|| Report { op_key: random_hex::<16>(), uid: uid.clone(), progress });
        let keys = self.keys.for_supply(&[&self.keys.quest_outbox, &self.keys.quest_lanes]);
        self.outbox.commit(&op, &ADJUST, &keys, &(kind, uid, stacks, sign, reason, refusal, report)).await
    }

    pub async fn pay(
        &self,
        name: OpName,
        payer: &PlayerId,
        payee: &PlayerId,
        Stack(money, amount): Stack,
        reason: Reason,
    ) -> Result<(), Refusal> {
        if payer == payee {
            return Err(LedgerError::SelfTransfer.into());
        }
        let op = name.request("transfer", &(payer, payee, &money, amount, &reason))?;
        let arguments = (payer, payee, &money, amount, reason, self.untradable([&money]));
        self.outbox.commit(&op, &TRANSFER, &self.keys.for_money(), &arguments).await
    }

    pub async fn barter(&self, name: OpName, parties: &[Party], reason: Reason) -> Result<(), Refusal> {
        let (mut changes, mut flows) = (Vec::new(), BTreeMap::<&Asset, Flow>::new());
        for (side, sign) in [(0, -1), (1, 1)] {
            for Party { uid, take, give } in parties {
                for Stack(asset, count) in [take, give][side] {
                    let flow = flows.entry(asset).or_default();
                    flow.totals[side] =
                        Amount::parse("the total count", flow.totals[side] + count.get())?.get();
                    flow.uids[side].push(uid);
                    changes.push((uid, asset, sign * count.get()));
                }
            }
        }
        let sums = flows.iter().map(|(asset, Flow { totals: [taken, given], .. })| (*asset, given - taken));
        let sums: Vec<_> = sums.filter(|(_, sum)| *sum != 0).collect();
        let changes_hands = |Flow { uids: [from, to], .. }: &Flow| {
            from.iter().any(|payer| to.iter().any(|payee| payer != payee))
        };
        let passed = flows.iter().filter(|(_, flow)| changes_hands(flow)).map(|(asset, _)| *asset);
        let minted = sums.iter().filter(|(_, sum)| *sum > 0).map(|(asset, _)| *asset);
        let refusal = self.unmintable(minted).or_else(|| self.untradable(passed));
        let uids: Vec<_> = parties.iter().map(|party| &party.uid).collect();
        let op = name.request("exchange", &(parties, &reason))?;
        self.outbox
            .commit(&op, &EXCHANGE, &self.keys.for_supply(&[]), &(uids, changes, sums, reason, refusal))
            .await
    }
}
