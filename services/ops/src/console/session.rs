//! Who is signed in. `session:<digest of the cookie>` holds the digest of their key, so a session ends with that key.

use std::sync::Arc;

use axum::{
    Json,
    extract::{FromRequestParts, State},
    http::{HeaderMap, header, request::Parts},
    response::IntoResponse,
};
use nythros_proto::access::Role;
use nythros_serving::{Caller, KeyRing};
use nythros_types::{Refusal, random_hex, refusal::AccessError};
use serde::Deserialize;
use serde_json::{Value, json};
use tonic::Code;

use super::{Console, Failure};

const LIFE_SECONDS: u32 = 12 * 3_600;

pub struct Operator(pub Arc<Caller>);

impl Operator {
    pub fn describe(&self) -> Json<Value> {
        Json(json!({"name": self.0.name, "administrator": self.0.has(Role::Administrator)}))
    }
}

impl Console {
    fn operator(&self, key_digest: &[u8; 32]) -> Result<Operator, AccessError> {
        let holder = self.keys.holder(key_digest)?;
        if holder.has(Role::Operator) {
            Ok(Operator(holder.clone()))
        } else {
            Err(AccessError::RoleNotAllowed)
        }
    }

    fn session_key(&self, token: &str) -> String {
        self.ops.shard.key_of("session", hex::encode(KeyRing::digest(token)))
    }
}

/// With the port, since browsers share cookies among a host's ports.
fn cookie_name(headers: &HeaderMap) -> String {
    let host = headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    format!(
        "nythros-console-{}",
        host.rsplit(':').next().and_then(|port| port.parse::<u16>().ok()).unwrap_or(0)
    )
}

fn token_in(headers: &HeaderMap) -> &str {
    let start = cookie_name(headers) + "=";
    let cookies = headers.get_all(header::COOKIE).into_iter().filter_map(|line| line.to_str().ok());
    cookies
        .flat_map(|line| line.split(';'))
        .find_map(|cookie| cookie.trim().strip_prefix(&start))
        .unwrap_or_default()
}

fn set_cookie(headers: &HeaderMap, token: &str, seconds: u32) -> [(header::HeaderName, String); 1] {
    let secure = if headers.get("x-forwarded-proto").is_some_and(|scheme| scheme == "https") {
        "; Secure"
    } else {
        ""
    };
    let name = cookie_name(headers);
    [(
        header::SET_COOKIE,
        format!("{name}={token}; Path=/console; Max-Age={seconds}; HttpOnly; SameSite=Strict{secure}"),
    )]
}

impl FromRequestParts<Console> for Operator {
    type Rejection = Failure;

    async fn from_request_parts(request: &mut Parts, console: &Console) -> Result<Self, Failure> {
        let key = console.session_key(token_in(&request.headers));
        let digest: Option<Vec<u8>> = console.ops.shard.query(redis::cmd("GET").arg(key)).await?;
        let operator = digest.and_then(|digest| console.operator(&digest.try_into().ok()?).ok());
        Ok(operator.ok_or(Refusal::new(
            Code::Unauthenticated,
            "signed_out",
            "sign in with an operator's key",
        ))?)
    }
}

#[derive(Deserialize)]
pub struct SignIn {
    key: String,
}

pub async fn sign_in(
    State(console): State<Console>,
    headers: HeaderMap,
    Json(SignIn { key }): Json<SignIn>,
) -> Result<impl IntoResponse, Failure> {
    let (digest, token) = (KeyRing::digest(key.trim()), random_hex::<32>());
    let operator = console.operator(&digest)?;
    console.ops.log_action(&operator.0.name, "sign in", "", "").await?;
    let mut store = redis::cmd("SET");
    console
        .ops
        .shard
        .query::<()>(store.arg(console.session_key(&token)).arg(&digest).arg("EX").arg(LIFE_SECONDS))
        .await?;
    Ok((set_cookie(&headers, &token, LIFE_SECONDS), operator.describe()))
}

pub async fn sign_out(
    State(console): State<Console>,
    headers: HeaderMap,
) -> Result<impl IntoResponse, Failure> {
    console.ops.shard.query::<()>(redis::cmd("DEL").arg(console.session_key(token_in(&headers)))).await?;
    Ok((set_cookie(&headers, "", 0), Json(json!({}))))
}
