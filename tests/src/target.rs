use std::collections::HashMap;

use nythros_proto::{
    ledger::JournalEntry,
    ops::{SearchJournalRequest, record_service_client::RecordServiceClient},
};
use nythros_serving::{ClientConfig, Upstream, json};
use nythros_types::{Refusal, random_hex};
use serde_json::{Value, json};

use crate::{Client, text};

pub fn fresh_key() -> String {
    random_hex::<12>()
}

/// The request without the fields that this method lacks, so that one request can serve many methods.
pub fn fitted_to(name: &str, mut request: Value) -> Value {
    let input = json::method(name).unwrap().input();
    let is_known =
        |field: &str| input.fields().any(|known| [known.name(), known.json_name()].contains(&field));
    request.as_object_mut().unwrap().retain(|field, _| is_known(field));
    request
}

/// A running deployment, called as a studio's own server would call it.
#[derive(Clone)]
pub struct Target {
    /// The addresses of each edge role's copies.
    pub edges: HashMap<String, Vec<String>>,
    /// By the service's folder.
    services: HashMap<&'static str, Upstream>,
}

impl Target {
    /// `address_of` gives the address of a service by its folder.
    pub fn new(edges: HashMap<String, Vec<String>>, key: &str, address_of: impl Fn(&str) -> String) -> Self {
        let client = ClientConfig { key: key.parse().unwrap() };
        let names =
            ["auth-token", "social", "auction-ledger", "mail", "quest", "leaderboard", "ops", "world"];
        Self {
            edges,
            services: names
                .into_iter()
                .map(|name| (name, client.connect_plain(name, &address_of(name)).unwrap()))
                .collect(),
        }
    }

    /// The connection that serves a proto package, such as `ledger`.
    pub fn upstream(&self, package: &str) -> Upstream {
        let service = match package {
            "auth" => "auth-token",
            "ledger" | "auction" | "parcel" => "auction-ledger",
            "mail" | "quest" | "leaderboard" | "ops" | "world" => package,
            _ => "social",
        };
        self.services[service].clone()
    }

    /// Calls `ledger.v1.LedgerService/Deposit` and the like, as grpcurl would. Of a stream, gives the last message.
    pub async fn try_call(&self, name: &str, request: Value) -> Result<Value, Refusal> {
        json::call(self.upstream(name.split('.').next().unwrap()), name, tonic::Request::new(request)).await
    }

    pub async fn call(&self, name: &str, request: Value) -> Value {
        self.try_call(name, request.clone())
            .await
            .unwrap_or_else(|refusal| panic!("{name} {request}: {refusal}"))
    }

    /// The reason for which a call is refused, or `ok`.
    pub async fn outcome(&self, name: &str, request: Value) -> String {
        self.try_call(name, request).await.map_or_else(|refusal| refusal.reason.into(), |_| "ok".into())
    }

    /// Players with neighbouring uids get different copies of the edge, if there are several.
    pub async fn dial(&self, role: &str, uid: &str) -> Client {
        let copies = &self.edges[role];
        Client::connect(&copies[uid.bytes().map(usize::from).sum::<usize>() % copies.len()], role == "map")
            .await
    }

    /// A password login to `map-1`.
    pub async fn log_in(&self, uid: &str) -> Client {
        self.dial("gateway", uid)
            .await
            .authenticated(json!({"username": uid, "password": "secret", "mapId": "map-1"}))
            .await
    }

    pub async fn token(&self, uid: &str, map: &str) -> String {
        let issued = self
            .call(
                "auth.v1.TokenService/Issue",
                json!({"uid": uid, "map_id": map, "scopes": ["map", "chat", "team"]}),
            )
            .await;
        text(&issued["token"]).to_owned()
    }

    /// A token login to `map-1`, which needs no account.
    pub async fn join(&self, role: &str, uid: &str) -> Client {
        let token = self.token(uid, "map-1").await;
        self.dial(role, uid).await.authenticated(json!({"token": token})).await
    }

    pub async fn presence(&self, uid: &str) -> Value {
        self.call("presence.v1.PresenceService/GetPresence", json!({"uids": [uid]})).await["players"][0]
            .take()
    }

    pub async fn deposit(&self, uid: &str, amount: i64) {
        self.call(
            "ledger.v1.LedgerService/Deposit",
            json!({"op_key": fresh_key(), "uid": uid, "amount": amount}),
        )
        .await;
    }

    pub async fn grant(&self, uid: &str, item: &str, count: i64) {
        self.call(
            "ledger.v1.InventoryService/Grant",
            json!({"op_key": fresh_key(), "uid": uid, "items": [{"item_id": item, "count": count}]}),
        )
        .await;
    }

    pub async fn balance(&self, uid: &str) -> i64 {
        self.call("ledger.v1.LedgerService/GetBalance", json!({"uid": uid})).await["balance"]
            .as_i64()
            .unwrap()
    }

    /// As `{item: count}`.
    pub async fn bag(&self, uid: &str) -> Value {
        let bag = self.call("ledger.v1.InventoryService/GetBag", json!({"uid": uid})).await;
        bag["items"]
            .as_array()
            .unwrap()
            .iter()
            .map(|stack| (text(&stack["item_id"]), stack["count"].clone()))
            .collect()
    }

    pub async fn mails(&self, uid: &str) -> Vec<Value> {
        let (mut mails, mut request) = (Vec::new(), json!({"uid": uid}));
        while request["cursor"] != "" {
            let mut page = self.call("mail.v1.MailService/List", request.clone()).await;
            mails.append(page["mails"].as_array_mut().unwrap());
            request["cursor"] = page["next_cursor"].take();
        }
        mails
    }

    /// From the archive and Redis, oldest first.
    pub async fn whole_journal(&self) -> Vec<JournalEntry> {
        let (mut entries, mut request) =
            (Vec::new(), SearchJournalRequest { limit: 1_000, ..Default::default() });
        loop {
            let page = RecordServiceClient::new(self.upstream("ops"))
                .search_journal(request.clone())
                .await
                .unwrap()
                .into_inner();
            entries.extend(page.entries);
            request.cursor = page.next_cursor;
            if request.cursor.is_empty() {
                return entries.into_iter().rev().collect();
            }
        }
    }

    /// Submits a plan, and gives the job once it has been planned.
    pub async fn submit(&self, mut plan: Value) -> Value {
        plan["format"] = 1.into();
        let request = json!({"op_key": fresh_key(), "plan_json": plan.to_string()});
        let job = self.call("ops.v1.JobService/Submit", request).await["job"].take();
        self.job_once(&job, |job| job["state"] != "planning").await
    }

    /// Waits until the condition holds of the job.
    pub async fn job_once(&self, job: &Value, condition: impl Fn(&Value) -> bool) -> Value {
        let mut job = job.clone();
        crate::eventually(&format!("the wait for {job}"), async || {
            if let Ok(mut read) =
                self.try_call("ops.v1.JobService/GetJob", json!({"job_id": job["job_id"]})).await
            {
                job = read["job"].take();
            }
            condition(&job)
        })
        .await;
        job
    }

    /// Gives the reason for which it is refused, or `ok`.
    pub async fn approve(&self, job: &Value) -> String {
        self.outcome(
            "ops.v1.JobService/Approve",
            json!({"job_id": job["job_id"], "fingerprint": job["fingerprint"]}),
        )
        .await
    }

    pub async fn assert_audit_balances(&self) -> Value {
        let audit = self.call("ledger.v1.LedgerService/Audit", json!({})).await;
        assert_eq!(audit["balanced"], true, "{audit}");
        audit
    }
}
