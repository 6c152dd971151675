//! The requests that move value, mail or quest progress.

use rand::RngExt;

use super::{
    history::{Movement, Outcome, describe},
    player::Player,
};
use crate::{Value, json, text};

pub const FEE_PERCENT: i64 = 3;

#[derive(Clone)]
pub struct Lot {
    id: String,
    seller: String,
    count: i64,
    price: i64,
}

/// Where a player's mail without attachments and direct quest reports go. They stay, so they can be counted.
pub fn letter_box(uid: &str) -> String {
    format!("{uid}-letters")
}

/// What a request would do in the ledger: the journal's kind, for whom, and the movements.
pub struct Effect<'a>(pub &'a str, pub &'a str, pub &'a [Movement<'a>]);

fn fits_map_line(kind: &str, payload: &Value) -> bool {
    !matches!(kind, "auction:bid" | "mail:send") && payload.get("startingBid").is_none()
}

impl Player<'_> {
    pub async fn trade(&mut self) {
        // Random amounts keep the signatures of frames apart.
        let (uid, other, n) = (self.uid, self.anyone(), self.dice.random_range(1..1_000_000));
        let swords = json!([{"item_id": "sword", "count": n}]);
        match self.dice.random_range(0..100) {
            0..10 => {
                let frame = Some(("economy:deposit", json!({"count": n})));
                let effect = Effect("deposit", uid, &[("balance", uid, "coin", n)]);
                self.change(
                    effect,
                    "ledger.v1.LedgerService/Deposit",
                    json!({"uid": uid, "amount": n}),
                    frame,
                )
                .await;
            }
            10..17 => {
                let effect = Effect("withdraw", uid, &[("balance", uid, "coin", -n)]);
                self.change(
                    effect,
                    "ledger.v1.LedgerService/Withdraw",
                    json!({"uid": uid, "amount": n}),
                    None,
                )
                .await;
            }
            17..32 => {
                let request = json!({"from_uid": uid, "to_uid": other, "amount": n});
                let effect =
                    Effect("transfer", uid, &[("balance", uid, "coin", -n), ("balance", other, "coin", n)]);
                self.change(effect, "ledger.v1.LedgerService/Transfer", request, None).await;
            }
            32..37 => {
                let progress = json!([{"kind": "PROGRESS_KIND_COLLECT", "target": "bone"}]);
                let request =
                    json!({"uid": uid, "items": [{"item_id": "bone", "count": 1}], "progress": progress});
                let effect = Effect("grant", uid, &[("bag", uid, "bone", 1)]);
                self.change(effect, "ledger.v1.InventoryService/Grant", request, None).await;
            }
            37..40 => {
                let request = json!({"to_uid": other, "attachments": swords});
                let effect = Effect("send_parcel", other, &[("parcel", "", "sword", n)]);
                self.change(effect, "mail.v1.MailService/Send", request, None).await;
            }
            40..44 => {
                let (request, frame) = (json!({"uid": uid, "item_id": "sword"}), json!({"itemId": "sword"}));
                self.change(
                    Effect("equip", uid, &[]),
                    "ledger.v1.InventoryService/Equip",
                    request,
                    Some(("equip", frame)),
                )
                .await;
            }
            44..46 => {
                let (request, frame) = (json!({"uid": uid, "slot": "weapon"}), json!({"slot": "weapon"}));
                let method = "ledger.v1.InventoryService/Unequip";
                self.change(Effect("unequip", uid, &[]), method, request, Some(("unequip", frame))).await;
            }
            46..57 => self.sell(n).await,
            57..69 => self.close_listing().await,
            69..71 => self.write_letter(other).await,
            73..75 => self.report_bone().await,
            71..73 => self.earn_reward().await,
            _ => self.tend_mail().await,
        }
    }

    /// Asks by the frame or by the call, and notes the outcome.
    pub async fn change(
        &mut self,
        Effect(kind, uid, movements): Effect<'_>,
        method: &str,
        mut request: Value,
        frame: Option<(&str, Value)>,
    ) -> (Outcome, Value) {
        let mut key = "~".to_owned();
        let sent = match frame.filter(|_| self.prefers_frame()) {
            Some((kind, payload)) if fits_map_line(kind, &payload) && self.dice.random() => {
                self.send("map", kind, payload).await
            }
            Some((kind, mut payload)) => {
                key = self.next_key();
                payload["opKey"] = key.as_str().into();
                Some(self.insist_by_frame(kind, payload).await)
            }
            None => None,
        };
        let (outcome, reply) = match sent {
            Some(answer) => answer,
            None => {
                key = self.next_key();
                request["op_key"] = key.as_str().into();
                self.insist(method, request).await
            }
        };
        self.run.history.borrow_mut().note(format!("{key} {}", describe(kind, uid, movements)), outcome);
        (outcome, reply)
    }

    async fn sell(&mut self, count: i64) {
        let (uid, price) = (self.uid, self.dice.random_range(1..1_000_000));
        let request = json!({"uid": uid, "item_id": "sword", "count": count, "price": price});
        let frame = Some(("auction:sell", json!({"itemId": "sword", "count": count, "price": price})));
        let effect = Effect("sell", uid, &[("bag", uid, "sword", -count), ("listing", "", "sword", count)]);
        if let (Outcome::Done, reply) =
            self.change(effect, "auction.v1.AuctionService/Sell", request, frame).await
        {
            let id = text(reply.get("auctionId").unwrap_or(&reply["auction_id"])).to_owned();
            self.run.market.borrow_mut().push(Lot { id, seller: uid.to_owned(), count, price });
        }
    }

    /// A lot may stay on the market while it is being bought, so buyers race each other and its seller.
    async fn close_listing(&mut self) {
        let (uid, is_cancel) = (self.uid, self.dice.random_bool(0.3));
        let Lot { id, seller, count, price } = {
            let mut market = self.run.market.borrow_mut();
            let Some(index) = market.iter().rposition(|lot| (lot.seller == uid) == is_cancel) else { return };
            if self.dice.random_bool(0.8) { market.swap_remove(index) } else { market[index].clone() }
        };
        let movements = [
            ("listing", &*id, "sword", -count),
            ("parcel", "", "sword", count),
            ("balance", uid, "coin", -price),
            ("balance", &seller, "coin", price - price * FEE_PERCENT / 100),
        ];
        let (mut request, frame) =
            (json!({"uid": uid, "auction_id": id}), json!({"auctionId": id, "price": price}));
        let (effect, method, kind) = if is_cancel {
            (Effect("cancel", uid, &movements[..2]), "auction.v1.AuctionService/Cancel", "auction:cancel")
        } else {
            request["price"] = price.into();
            (Effect("buy", uid, &movements), "auction.v1.AuctionService/Buy", "auction:buy")
        };
        self.change(effect, method, request, Some((kind, frame))).await;
    }

    /// Claims the oldest mail, or deletes it once it is claimed.
    async fn tend_mail(&mut self) {
        let uid = self.uid;
        let Ok(page) = self.call("mail.v1.MailService/List", json!({"uid": uid, "limit": 1})).await else {
            return;
        };
        let Some(mail) = page["mails"].get(0) else { return };
        let (id, request) = (text(&mail["mail_id"]), json!({"uid": uid, "mail_id": mail["mail_id"]}));
        assert_ne!(self.run.deletions.borrow().get(id), Some(&true), "{id} came back");
        if mail["has_attachments"] == false {
            let is_deleted = self.call("mail.v1.MailService/Delete", request).await.is_ok();
            self.run.deletions.borrow_mut().insert(id.to_owned(), is_deleted);
            return;
        }
        let count = mail["attachments"][0]["count"].as_i64().unwrap();
        let effect =
            Effect("claim_parcel", uid, &[("parcel", id, "sword", -count), ("bag", uid, "sword", count)]);
        self.change(
            effect,
            "mail.v1.MailService/Claim",
            request,
            Some(("mail:claim", json!({"mailId": id}))),
        )
        .await;
    }

    async fn write_letter(&mut self, to: &str) {
        let (key, to) = (self.next_key(), letter_box(to));
        let request = json!({"op_key": key, "to_uid": to, "title": key});
        let (outcome, _) = self.insist("mail.v1.MailService/Send", request).await;
        self.run.history.borrow_mut().note(format!("{key} letter to {to}"), outcome);
    }

    async fn report_bone(&mut self) {
        let (uid, progress) =
            (letter_box(self.uid), json!([{"kind": "PROGRESS_KIND_COLLECT", "target": "bone"}]));
        let report = json!({"op_key": self.next_key(), "uid": uid, "progress": progress});
        let outcome = self.settle("quest.v1.QuestService/Report", report).await;
        self.run.history.borrow_mut().note(format!("report for {uid}"), outcome);
    }

    async fn earn_reward(&mut self) {
        let (uid, kills) = (self.uid, json!([{"kind": "PROGRESS_KIND_KILL", "target": "wolf", "count": 2}]));
        let _ =
            self.call("quest.v1.QuestService/Reset", json!({"uid": uid, "quest_ids": ["kill_wolves"]})).await;
        let report = json!({"op_key": self.next_key(), "uid": uid, "progress": kills});
        self.insist("quest.v1.QuestService/Report", report).await;
        let claim = json!({"op_key": self.next_key(), "uid": uid, "quest_id": "kill_wolves"});
        let outcome = self.settle("quest.v1.QuestService/Claim", claim).await;
        // The quest service pays under a key of its own.
        let signature = format!("~ {}", describe("grant", uid, &[("bag", uid, "potion", 2)]));
        self.run.history.borrow_mut().note(signature, outcome);
    }
}
