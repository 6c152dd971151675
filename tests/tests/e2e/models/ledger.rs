use std::collections::{BTreeMap, BTreeSet};

use nythros_tests::*;
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

const MAX: i64 = (1 << 53) - 1;
const UIDS: [&str; 3] = ["a", "b", "c"];

#[derive(Clone, Default)]
struct Model {
    /// By uid and `coin`, `sword` or `worn`.
    held: BTreeMap<(&'static str, &'static str), i64>,
    /// By id: seller, count and price.
    listings: BTreeMap<String, (&'static str, i64, i64)>,
    /// By mail id: owner and count, which is 0 once claimed.
    parcels: BTreeMap<String, (&'static str, i64)>,
}

#[derive(Clone, Debug)]
struct Step {
    method: &'static str,
    uid: &'static str,
    other: &'static str,
    count: i64,
    price: i64,
    lot: String,
    mail: String,
}

impl Model {
    fn add(&mut self, uid: &'static str, asset: &'static str, change: i64) -> Result<(), &'static str> {
        let held = self.held.entry((uid, asset)).or_default();
        *held += change;
        match (*held, asset) {
            (0..=MAX, _) => Ok(()),
            (1.., _) => Err("overflow"),
            (_, "coin") => Err("insufficient_balance"),
            (_, "worn") => Err("slot_empty"),
            _ => Err("insufficient_items"),
        }
    }

    /// `new_id` is that of the listing or mail that the step made.
    fn after(
        mut self,
        Step { method, uid, other, count, price, lot, mail }: Step,
        new_id: String,
    ) -> Result<Self, &'static str> {
        match method.rsplit('/').next().unwrap() {
            "Deposit" => self.add(uid, "coin", count)?,
            "Withdraw" => self.add(uid, "coin", -count)?,
            "Grant" => self.add(uid, "sword", count)?,
            "Consume" => self.add(uid, "sword", -count)?,
            "Transfer" if uid == other => return Err("self_transfer"),
            "Transfer" => self.add(uid, "coin", -count).and_then(|()| self.add(other, "coin", count))?,
            "Equip" => {
                self.add(uid, "sword", -1)?;
                let worn = self.held.insert((uid, "worn"), 1).unwrap_or(0);
                self.add(uid, "sword", worn)?;
            }
            "Unequip" => self.add(uid, "worn", -1).and_then(|()| self.add(uid, "sword", 1))?,
            "Sell" => {
                self.add(uid, "sword", -count)?;
                self.listings.insert(new_id, (uid, count, price));
            }
            "Buy" => {
                let (seller, count, asked) = self.listings.remove(&lot).ok_or("no_listing")?;
                (seller != uid).then_some(()).ok_or("self_purchase")?;
                (asked == price).then_some(()).ok_or("price_mismatch")?;
                self.add(uid, "coin", -price).and_then(|()| self.add(seller, "coin", price))?;
                self.parcels.insert(new_id, (uid, count));
            }
            "Cancel" => {
                let (_, count, _) =
                    self.listings.remove(&lot).filter(|listing| listing.0 == uid).ok_or("not_found")?;
                self.parcels.insert(new_id, (uid, count));
            }
            _ => {
                let parcel =
                    self.parcels.get_mut(&mail).filter(|parcel| parcel.0 == uid).ok_or("not_found")?;
                let count = Some(std::mem::take(&mut parcel.1))
                    .filter(|count| *count > 0)
                    .ok_or("already_claimed")?;
                self.add(uid, "sword", count)?;
            }
        }
        Ok(self)
    }
}

#[tokio::test]
async fn the_ledger_follows_its_model() {
    let (realm, mut dice) = (Realm::start(), StdRng::seed_from_u64(1));
    let methods = [
        "ledger.v1.LedgerService/Deposit",
        "ledger.v1.LedgerService/Withdraw",
        "ledger.v1.LedgerService/Transfer",
        "ledger.v1.InventoryService/Grant",
        "ledger.v1.InventoryService/Consume",
        "ledger.v1.InventoryService/Equip",
        "ledger.v1.InventoryService/Unequip",
        "auction.v1.AuctionService/Sell",
        "auction.v1.AuctionService/Buy",
        "auction.v1.AuctionService/Cancel",
        "mail.v1.MailService/Claim",
    ];
    let (mut model, mut met, mut earlier) = (Model::default(), BTreeSet::new(), Vec::new());
    let (mut lots, mut mails) = (vec!["auc-0".to_owned()], vec!["mail-0".to_owned()]);
    for _ in 0..super::STEPS {
        let step = Step {
            method: methods.choose(&mut dice).unwrap(),
            uid: UIDS.choose(&mut dice).unwrap(),
            other: UIDS.choose(&mut dice).unwrap(),
            count: *[1, 2, 5, MAX - 3, MAX].choose(&mut dice).unwrap(),
            price: *[1, MAX].choose(&mut dice).unwrap(),
            lot: lots[lots.len().saturating_sub(dice.random_range(1..3))].clone(),
            mail: mails[mails.len().saturating_sub(dice.random_range(1..3))].clone(),
        };
        let request = json!({
            "op_key": fresh_key(), "uid": step.uid, "from_uid": step.uid, "to_uid": step.other, "amount": step.count,
            "items": [{"item_id": "sword", "count": step.count}], "item_id": "sword", "slot": "weapon", "count": step.count,
            "price": step.price, "auction_id": step.lot, "mail_id": step.mail,
        });
        let request = fitted_to(step.method, request);
        let answer = realm.try_call(step.method, request.clone()).await;
        let mut new_id = String::new();
        for (field, ids) in [("auction_id", &mut lots), ("mail_id", &mut mails)] {
            if let Some(id) = answer.as_ref().ok().and_then(|reply| reply[field].as_str()) {
                new_id = id.to_owned();
                ids.push(id.to_owned());
            }
        }
        let expected =
            model.clone().after(step.clone(), new_id).map(|next| model = next).err().unwrap_or("ok");
        assert_eq!(answer.as_ref().map_or_else(|refusal| &*refusal.reason, |_| "ok"), expected, "{step:?}");
        met.insert(expected);

        earlier.push((step.method, request, answer));
        if dice.random_bool(0.2) {
            let (method, request, answer) = earlier.choose(&mut dice).unwrap();
            assert_eq!(realm.try_call(method, request.clone()).await, *answer, "a repeat of {request}");
        }
        let stored =
            [realm.balance(step.uid).await, realm.bag(step.uid).await["sword"].as_i64().unwrap_or(0)];
        assert_eq!(
            stored,
            ["coin", "sword"].map(|asset| *model.held.get(&(step.uid, asset)).unwrap_or(&0)),
            "{step:?}"
        );
    }
    realm.assert_audit_balances().await;
    super::assert_met(
        &met,
        "ok overflow insufficient_balance insufficient_items slot_empty self_transfer no_listing self_purchase \
         price_mismatch not_found already_claimed",
    );
}
