//! The other services.

use nythros_proto::ledger::ledger_service_client::LedgerServiceClient;
use nythros_serving::{ClientConfig, Upstream, json};
use nythros_types::Refusal;
use serde_json::Value;

#[derive(Debug, clap::Args)]
pub struct Addresses {
    #[command(flatten)]
    client: ClientConfig,
    /// The auth-token service, as host:port
    #[arg(long, env = "NYTHROS_AUTH_SERVICE")]
    auth_service: String,
    /// The social service, as host:port
    #[arg(long, env = "NYTHROS_SOCIAL_SERVICE")]
    social_service: String,
    /// The auction-ledger service, as host:port
    #[arg(long, env = "NYTHROS_LEDGER_SERVICE")]
    ledger_service: String,
    /// The mail service, as host:port
    #[arg(long, env = "NYTHROS_MAIL_SERVICE")]
    mail_service: String,
    /// The quest service, as host:port
    #[arg(long, env = "NYTHROS_QUEST_SERVICE")]
    quest_service: String,
    /// The leaderboard service, as host:port
    #[arg(long, env = "NYTHROS_LEADERBOARD_SERVICE")]
    leaderboard_service: String,
}

pub struct Services {
    pub auth: Upstream,
    pub social: Upstream,
    pub ledger: Upstream,
    pub mail: Upstream,
    quest: Upstream,
    leaderboard: Upstream,
}

impl Services {
    pub fn connect(addresses: &Addresses) -> anyhow::Result<Self> {
        let client = &addresses.client;
        Ok(Self {
            auth: client.connect("auth-token", &addresses.auth_service)?,
            social: client.connect("social", &addresses.social_service)?,
            ledger: client.connect("auction-ledger", &addresses.ledger_service)?,
            mail: client.connect("mail", &addresses.mail_service)?,
            quest: client.connect("quest", &addresses.quest_service)?,
            leaderboard: client.connect("leaderboard", &addresses.leaderboard_service)?,
        })
    }

    pub fn ledger(&self) -> LedgerServiceClient<Upstream> {
        LedgerServiceClient::new(self.ledger.clone())
    }

    /// Calls `mail.v1.MailService/List` and the like.
    pub async fn call(&self, method: &str, request: Value) -> Result<Value, Refusal> {
        let service = match method.split('.').next().unwrap_or_default() {
            "auth" => &self.auth,
            "ledger" | "auction" => &self.ledger,
            "mail" => &self.mail,
            "quest" => &self.quest,
            "leaderboard" => &self.leaderboard,
            _ => &self.social,
        };
        json::call(service.clone(), method, tonic::Request::new(request)).await
    }

    /// Gives the reply, and moves the request's cursor on, or takes the request away after the last page.
    pub async fn next_page(
        &self,
        method: &str,
        request: &mut Option<Value>,
    ) -> Result<Option<Value>, Refusal> {
        let Some(mut current) = request.take() else { return Ok(None) };
        let page = self.call(method, current.clone()).await?;
        let cursor = page.get("players").filter(|roll| roll.is_object()).unwrap_or(&page).get("next_cursor");
        if let Some(cursor) = cursor.filter(|cursor| *cursor != "") {
            current["cursor"] = cursor.clone();
            *request = Some(current);
        }
        Ok(Some(page))
    }
}
