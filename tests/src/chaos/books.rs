//! Checks the journal against the history, and what is stored against the journal.

use std::collections::{BTreeMap, HashMap, HashSet};

use nythros_proto::ledger::JournalEntry;

use super::{
    Run, arena,
    dealing::FLEETING,
    history::{Movement, describe},
    trading::{FEE_PERCENT, letter_box},
};
use crate::{json, text};

/// What the journal's entries add up to.
#[derive(Default)]
struct Replay {
    effects: Vec<String>,
    /// By place, holder and asset.
    holdings: HashMap<[String; 3], i64>,
    /// The owner of each parcel that was ever packed.
    parcels: HashMap<String, String>,
    /// The last bidder on each listing.
    bidders: HashMap<String, String>,
    /// The gifts that expire.
    fleeting: HashSet<String>,
    kinds: BTreeMap<String, usize>,
    findings: Vec<String>,
}

impl Replay {
    fn add(&mut self, entry: &JournalEntry) {
        let mut movements: Vec<Movement> = Vec::new();
        for moved in &entry.movements {
            let asset = if moved.item_id.is_empty() { &moved.currency } else { &moved.item_id };
            movements.push((&moved.place, &moved.holder, asset, moved.change));
            let held =
                self.holdings.entry([&moved.place, &moved.holder, asset].map(String::clone)).or_default();
            *held += moved.change;
            if *held < 0 || *held != moved.after {
                self.findings.push(format!("the journal adds up to {held} at {entry:?}"));
            }
            match (moved.place.as_str(), moved.change > 0) {
                ("parcel", true) if entry.reason.ends_with(FLEETING) => {
                    self.fleeting.extend([moved.holder.clone()])
                }
                ("parcel", true) if entry.caller != "leaderboard" => {
                    let owner = if entry.kind == "player_mail" { &entry.players[1] } else { &entry.uid };
                    self.parcels.insert(moved.holder.clone(), owner.clone());
                }
                ("bid", _) => self.follow_bid(entry, moved),
                _ => {}
            }
        }
        *self.kinds.entry(entry.kind.clone()).or_default() += 1;
        // Nobody asks for these. A second of any would leave a negative count, or a second mail.
        if matches!(entry.caller.as_str(), "ledger:clock" | "leaderboard") {
            return;
        }
        let key = if entry.caller == "quest" || entry.op_key.starts_with('~') { "~" } else { &entry.op_key };
        self.effects.push(format!("{key} {}", describe(&entry.kind, &entry.uid, &movements)));
    }

    /// A bid that leaves escrow goes back to its bidder, or less the fee to the seller of what they won.
    fn follow_bid(&mut self, entry: &JournalEntry, moved: &nythros_proto::ledger::Movement) {
        if moved.change > 0 {
            self.bidders.insert(moved.holder.clone(), entry.uid.clone());
            return;
        }
        let (bidder, bid) = (&self.bidders[&moved.holder], -moved.change);
        let is_paid = |is_bidder: bool, amount: i64| {
            let mut payments = entry.movements.iter().filter(|paid| paid.place == "balance");
            payments.any(|paid| (paid.holder == *bidder) == is_bidder && paid.change == amount)
        };
        let is_right = match entry.kind.as_str() {
            "settle" => entry.uid == *bidder && is_paid(false, bid - bid * FEE_PERCENT / 100),
            _ => entry.uid == *bidder || is_paid(true, bid),
        };
        self.findings.extend((!is_right).then(|| format!("the bid of {bidder} went astray in {entry:?}")));
    }

    fn held(&self, place: &str, holder: &str, asset: &str) -> i64 {
        self.holdings.get(&[place, holder, asset].map(String::from)).copied().unwrap_or(0)
    }
}

/// Gives the findings, and how many journal entries there are of each kind.
pub async fn check(run: &Run) -> (Vec<String>, BTreeMap<String, usize>) {
    let mut replay = Replay::default();
    replay.findings = arena::check(run, &mut replay.effects).await;
    run.rig.whole_journal().await.iter().for_each(|entry| replay.add(entry));
    for uid in &run.uids {
        check_holdings(run, uid, &mut replay).await;
        check_mail(run, uid, &mut replay).await;
    }
    // What is left was in no mailbox.
    let lost = replay
        .parcels
        .keys()
        .filter(|id| !run.deletions.borrow().contains_key(*id) || replay.held("parcel", id, "sword") > 0);
    let mut findings: Vec<String> = lost.map(|id| format!("the parcel {id} has no mail")).collect();
    let unburned = replay.fleeting.iter().filter(|id| replay.held("parcel", id, "sword") > 0);
    let unsettled = replay.bidders.keys().filter(|id| replay.held("listing", id, "sword") > 0);
    findings.extend(unburned.chain(unsettled).map(|id| format!("{id} did not end when its time was up")));
    let audit = run.rig.call("ledger.v1.LedgerService/Audit", json!({})).await;
    findings.extend((audit["balanced"] != true).then(|| format!("the audit does not balance: {audit}")));
    ([findings, replay.findings, run.history.borrow().check(replay.effects)].concat(), replay.kinds)
}

async fn check_holdings(run: &Run, uid: &str, replay: &mut Replay) {
    let bag = run.rig.bag(uid).await;
    let in_bag = |item| (item, bag[item].as_i64().unwrap_or(0), replay.held("bag", uid, item));
    let worn = run.rig.call("ledger.v1.InventoryService/GetEquipment", json!({"uid": uid})).await;
    for (what, stored, journaled) in [
        ("coin", run.rig.balance(uid).await, replay.held("balance", uid, "coin")),
        ("weapon", (worn["equipment"]["weapon"] == "sword").into(), replay.held("equipment", uid, "sword")),
        ("quest progress", run.rig.hoard(uid).await, replay.held("bag", uid, "bone")),
        in_bag("sword"),
        in_bag("bone"),
        in_bag("potion"),
    ] {
        if stored != journaled {
            replay.findings.push(format!("{uid} has {stored} {what}, and the journal says {journaled}"));
        }
    }
}

async fn check_mail(run: &Run, uid: &str, replay: &mut Replay) {
    for mail in run.rig.mails(uid).await {
        let id = text(&mail["mail_id"]);
        let is_right = replay.parcels.remove(id).is_some_and(|owner| owner == uid)
            && mail["has_attachments"] == (replay.held("parcel", id, "sword") > 0)
            && run.deletions.borrow().get(id) != Some(&true);
        replay
            .findings
            .extend((!is_right).then(|| format!("a mail of {uid} does not match its parcel: {mail}")));
    }
    let to = letter_box(uid);
    replay.effects.extend((0..run.rig.hoard(&to).await).map(|_| format!("report for {to}")));
    let letters = run.rig.mails(&to).await;
    replay.effects.extend(letters.iter().map(|letter| format!("{} letter to {to}", text(&letter["title"]))));
}
