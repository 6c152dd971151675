//! Traders over gRPC and players over WebSocket, each of whom knows what they must end up with.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    time::{Duration, Instant},
};

use futures_util::future::join_all;
use nythros_tests::*;

const TRADERS: usize = 4;
const PLAYERS: usize = 4;
const PAUSE: Duration = Duration::from_millis(100);
const MAX_OUTAGE: Duration = Duration::from_secs(120);

struct Load<'a> {
    target: &'a Target,
    done: Cell<bool>,
    /// How often each thing happened, for the report.
    tally: RefCell<BTreeMap<String, u64>>,
}

pub async fn run_during(target: &Target, disturbance: impl Future<Output = ()>) {
    let load = Load { target, done: Cell::new(false), tally: RefCell::default() };
    let disturbing = async {
        disturbance.await;
        load.done.set(true);
    };
    tokio::join!(
        join_all((0..TRADERS).map(|index| load.trade(index))),
        join_all((0..PLAYERS).map(|index| load.play(index))),
        disturbing
    );
    load.tally.borrow().iter().for_each(|(what, count)| println!("{count:>8}  {what}"));
}

impl Load<'_> {
    fn note(&self, what: String) {
        *self.tally.borrow_mut().entry(what).or_default() += 1;
    }

    /// Repeats a call until it succeeds. A refusal means that an earlier, acknowledged step was lost.
    async fn insist(&self, method: &str, request: Value) -> Value {
        let started = Instant::now();
        loop {
            match self.target.try_call(method, request.clone()).await {
                Ok(response) => return response,
                Err(refusal) => assert!(
                    refusal.code == tonic::Code::Unavailable && started.elapsed() < MAX_OUTAGE,
                    "{method} {request}: {refusal}"
                ),
            }
            tokio::time::sleep(PAUSE).await;
        }
    }

    async fn change(&self, method: &str, mut request: Value) -> Value {
        request["op_key"] = fresh_key().into();
        let response = self.insist(method, request).await;
        self.note("gRPC changes acknowledged".to_owned());
        response
    }

    async fn balance(&self, uid: &str) -> i64 {
        self.insist("ledger.v1.LedgerService/GetBalance", json!({"uid": uid})).await["balance"]
            .as_i64()
            .unwrap()
    }

    async fn trade(&self, index: usize) {
        let (seller, buyer, mut rounds) = (format!("seller{index}"), format!("buyer{index}"), 0);
        while !self.done.get() {
            self.change(
                "ledger.v1.InventoryService/Grant",
                json!({"uid": seller, "items": [{"item_id": "sword", "count": 1}]}),
            )
            .await;
            self.change("ledger.v1.LedgerService/Deposit", json!({"uid": buyer, "amount": 7})).await;
            let lot = self
                .change(
                    "auction.v1.AuctionService/Sell",
                    json!({"uid": seller, "item_id": "sword", "count": 1, "price": 5}),
                )
                .await;
            let mail = self
                .change(
                    "auction.v1.AuctionService/Buy",
                    json!({"uid": buyer, "auction_id": lot["auction_id"], "price": 5}),
                )
                .await;
            self.change("mail.v1.MailService/Claim", json!({"uid": buyer, "mail_id": mail["mail_id"]})).await;
            rounds += 1;
            tokio::time::sleep(PAUSE).await;
        }
        assert_eq!((self.balance(&seller).await, self.balance(&buyer).await), (5 * rounds, 2 * rounds));
        assert_eq!(
            (self.target.bag(&seller).await, self.target.bag(&buyer).await),
            (json!({}), json!({"sword": rounds}))
        );
        eventually("every mail has arrived and is marked", async || {
            let (mut claimed, mut cursor) = (0, json!(""));
            loop {
                let mut page =
                    self.insist("mail.v1.MailService/List", json!({"uid": buyer, "cursor": cursor})).await;
                claimed +=
                    page["mails"].as_array().unwrap().iter().filter(|mail| mail["claimed"] == true).count()
                        as i64;
                cursor = page["next_cursor"].take();
                if cursor == "" {
                    return claimed == rounds;
                }
            }
        })
        .await;
    }

    async fn play(&self, index: usize) {
        let (uid, mut acknowledged, mut unknown) = (format!("player{index}"), 0, 0);
        while !self.done.get() {
            tokio::time::sleep(PAUSE).await;
            let token = self
                .insist(
                    "auth.v1.TokenService/Issue",
                    json!({"uid": uid, "map_id": "map-1", "scopes": ["map"]}),
                )
                .await;
            let Ok(mut client) = Client::try_connect(&self.target.edges["map"][0], true, None).await else {
                continue;
            };
            if client.try_ask("auth", token).await.is_none_or(|answer| answer.kind != "auth_ok") {
                continue;
            }
            while !self.done.get() {
                let Some(answer) = client
                    .try_ask("economy:deposit", json!({"count": 1}))
                    .await
                    .map(|answer| answer.summary())
                else {
                    unknown += 1;
                    self.note(format!("sockets closed with {}", client.closed().await.0));
                    break;
                };
                match answer.as_str() {
                    "economy:result economy:deposit ok" => acknowledged += 1,
                    "error 503 outcome_unknown" => unknown += 1,
                    refused => assert_eq!(refused, "error 503 unavailable"),
                }
                self.note(format!("WebSocket {answer}"));
                client.inbox.clear();
                tokio::time::sleep(PAUSE).await;
            }
        }
        let balance = self.balance(&uid).await;
        assert!(
            acknowledged > 0 && (acknowledged..=acknowledged + unknown).contains(&balance),
            "{uid} has {balance} for {acknowledged} and {unknown} unknown"
        );
    }
}
