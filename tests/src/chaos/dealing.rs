//! Bids, trades, player mail, and what runs out by itself.

use rand::RngExt;

use super::{history::Outcome, player::Player, trading::Effect};
use crate::{json, text};

/// Of an auction, and of a gift.
pub const LIFE_SECONDS: u64 = 2;
/// The sender of a gift that expires.
pub const FLEETING: &str = "fleeting";
const OPEN_AUCTIONS: usize = 8;

impl Player<'_> {
    pub async fn deal(&mut self) {
        let (uid, other, n) = (self.uid, self.anyone(), self.dice.random_range(1..100_000));
        let swords = json!([{"itemId": "sword", "count": n}]);
        match self.dice.random_range(0..10) {
            0..2 => self.put_up(n).await,
            2..6 => self.bid(n).await,
            6..8 => {
                let coins = json!([{"currency": "coin", "count": n}]);
                let parties = json!([{"uid": uid, "take": swords, "give": coins}, {"uid": other, "take": coins, "give": swords}]);
                let movements = [
                    ("bag", uid, "sword", -n),
                    ("balance", uid, "coin", n),
                    ("bag", other, "sword", n),
                    ("balance", other, "coin", -n),
                ];
                let method = "ledger.v1.LedgerService/Exchange";
                self.change(Effect("exchange", uid, &movements), method, json!({"parties": parties}), None)
                    .await;
            }
            8 => {
                let request = json!({"uid": uid, "toUid": other, "attachments": swords});
                let effect =
                    Effect("player_mail", uid, &[("bag", uid, "sword", -n), ("parcel", "", "sword", n)]);
                self.change(
                    effect,
                    "mail.v1.MailService/SendAsPlayer",
                    request.clone(),
                    Some(("mail:send", request)),
                )
                .await;
            }
            _ => {
                let gift = json!({"to_uid": other, "from_uid": FLEETING, "attachments": swords, "expires_in_seconds": LIFE_SECONDS});
                let effect = Effect("send_parcel", other, &[("parcel", "", "sword", n)]);
                self.change(effect, "mail.v1.MailService/Send", gift, None).await;
            }
        }
    }

    async fn put_up(&mut self, count: i64) {
        let uid = self.uid;
        let lot =
            json!({"uid": uid, "itemId": "sword", "count": count, "startingBid": 1, "seconds": LIFE_SECONDS});
        let effect = Effect("sell", uid, &[("bag", uid, "sword", -count), ("listing", "", "sword", count)]);
        let method = "auction.v1.AuctionService/Sell";
        if let (Outcome::Done, reply) =
            self.change(effect, method, lot.clone(), Some(("auction:sell", lot))).await
        {
            let mut auctions = self.run.auctions.borrow_mut();
            auctions.push_front(text(reply.get("auctionId").unwrap_or(&reply["auction_id"])).to_owned());
            auctions.truncate(OPEN_AUCTIONS);
        }
    }

    async fn bid(&mut self, amount: i64) {
        let Some(id) = self.run.auctions.borrow().get(self.dice.random_range(0..OPEN_AUCTIONS)).cloned()
        else {
            return;
        };
        let bid = json!({"uid": self.uid, "auctionId": id, "amount": amount});
        let effect = Effect("bid", self.uid, &[("bid", &id, "coin", amount)]);
        self.change(effect, "auction.v1.AuctionService/Bid", bid.clone(), Some(("auction:bid", bid))).await;
    }
}
