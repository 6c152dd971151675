//! Tokens of the studio's identity provider, and its published keys.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, anyhow};
use http_body_util::{BodyExt, Limited};
use jsonwebtoken::{
    DecodingKey, Validation,
    errors::ErrorKind,
    jwk::{AlgorithmParameters, Jwk, PublicKeyUse},
};
use nythros_types::Refusal;
use reqwest::Url;
use serde::Deserialize;
use tokio::sync::Mutex;

use crate::{directory::MAX_SUBJECT_BYTES, error::AuthError};

const FETCH_DEADLINE: Duration = Duration::from_secs(3);
const MAX_KEY_SET_BYTES: usize = 1 << 20;
/// An unknown key is looked for at once, but no more often than this.
const MIN_FETCH_INTERVAL: Duration = Duration::from_secs(1);
/// While the key server is down, keys stay good for this long after they were fetched.
const MAX_KEY_AGE: Duration = Duration::from_secs(3_600);
const CLOCK_SKEW_SECONDS: u64 = 5;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Login by JWT")]
pub struct JwtConfig {
    /// Where the identity provider publishes its keys. Switches login by JWT on
    #[arg(long, env = "NYTHROS_JWT_KEYS_URL", requires_all = ["jwt_issuer", "jwt_audience"])]
    jwt_keys_url: Option<String>,
    /// The `iss` that tokens must have. Accounts belong to it, so keep it for good
    #[arg(long, env = "NYTHROS_JWT_ISSUER", requires = "jwt_keys_url")]
    jwt_issuer: Option<String>,
    /// Tokens must have one of these in `aud`, comma-separated
    #[arg(long, env = "NYTHROS_JWT_AUDIENCE", value_delimiter = ',', requires = "jwt_keys_url")]
    jwt_audience: Vec<String>,
    /// Seconds after which the keys are fetched again, and a withdrawn one stops working
    #[arg(long, env = "NYTHROS_JWT_KEYS_SECONDS", default_value_t = 300, value_parser = clap::value_parser!(u16).range(1..=3600))]
    jwt_keys_seconds: u16,
}

#[derive(Default)]
struct Keys {
    set: Arc<Vec<Jwk>>,
    fetched: Option<Instant>,
    tried: Option<Instant>,
}

pub struct Issuer {
    pub name: String,
    audience: Vec<String>,
    url: Url,
    freshness: Duration,
    client: reqwest::Client,
    keys: parking_lot::Mutex<Keys>,
    fetching: Mutex<()>,
}

impl Issuer {
    pub fn new(config: JwtConfig) -> anyhow::Result<Option<Self>> {
        let (Some(url), Some(name)) = (config.jwt_keys_url, config.jwt_issuer) else { return Ok(None) };
        let url = Url::parse(&url).ok().filter(|url| matches!(url.scheme(), "https" | "http"));
        let url = url.context("NYTHROS_JWT_KEYS_URL must be an https:// or http:// URL")?;
        let client = reqwest::Client::builder().timeout(FETCH_DEADLINE).https_only(url.scheme() == "https");
        Ok(Some(Self {
            name,
            audience: config.jwt_audience,
            url,
            freshness: Duration::from_secs(config.jwt_keys_seconds.into()),
            client: client
                .user_agent("nythros")
                .build()
                .context("cannot set up TLS for NYTHROS_JWT_KEYS_URL")?,
            keys: Default::default(),
            fetching: Mutex::default(),
        }))
    }

    pub async fn subject_of(&self, token: &str) -> Result<String, Refusal> {
        #[derive(Deserialize)]
        struct Claims {
            sub: String,
            /// The library takes one of another type for none.
            #[serde(rename = "nbf")]
            _not_before: Option<f64>,
        }
        let header =
            jsonwebtoken::decode_header(token).map_err(|_| AuthError::wrong("the JWT is malformed"))?;
        let mut rules = Validation::new(header.alg);
        rules.set_issuer(&[&self.name]);
        rules.set_audience(&self.audience);
        rules.set_required_spec_claims(&["exp", "iss", "aud", "sub"]);
        (rules.leeway, rules.validate_nbf) = (CLOCK_SKEW_SECONDS, true);

        let algorithm = format!("{:?}", header.alg);
        let fits = |key: &Jwk| {
            (header.kid.is_none() || key.common.key_id == header.kid)
                && key.common.key_algorithm.is_none_or(|own| own.to_string() == algorithm)
        };
        let mut cause = "is not signed by a key of the issuer";
        // The library refuses an algorithm of another family than the key's.
        for key in self.keys_with(fits).await?.iter().filter(|key| fits(key)) {
            let decoded = DecodingKey::from_jwk(key)
                .and_then(|key| jsonwebtoken::decode::<Claims>(token, &key, &rules));
            cause = match decoded.map(|data| data.claims.sub).map_err(|error| error.into_kind()) {
                Ok(subject) if (1..=MAX_SUBJECT_BYTES).contains(&subject.len()) => return Ok(subject),
                Ok(_) | Err(ErrorKind::MissingRequiredClaim(_) | ErrorKind::Json(_)) => {
                    "lacks a valid exp, iss, aud or sub"
                }
                Err(ErrorKind::ExpiredSignature) => "has expired",
                Err(ErrorKind::ImmatureSignature) => "is not valid yet",
                Err(ErrorKind::InvalidIssuer) => "is from another issuer",
                Err(ErrorKind::InvalidAudience) => "is for another audience",
                Err(_) => cause,
            };
        }
        Err(AuthError::wrong(format!("the JWT {cause}")))
    }

    /// Fetches the keys again if they are old, or none fits.
    async fn keys_with(&self, fits: impl Fn(&Jwk) -> bool) -> Result<Arc<Vec<Jwk>>, Refusal> {
        let fitting = |max_age| {
            let keys = self.keys.lock();
            (keys.fetched.is_some_and(|at| at.elapsed() < max_age) && keys.set.iter().any(&fits))
                .then(|| keys.set.clone())
        };
        if let Some(set) = fitting(self.freshness) {
            return Ok(set);
        }
        let asked = Instant::now();
        // Whoever has a usable key does not queue behind a key server that may be down.
        let _turn = match (self.fetching.try_lock(), fitting(MAX_KEY_AGE)) {
            (Ok(turn), _) => turn,
            (Err(_), Some(set)) => return Ok(set),
            (Err(_), None) => self.fetching.lock().await,
        };
        let tried = self.keys.lock().tried;
        if tried.is_none_or(|tried| tried < asked) {
            if let Some(next) = tried.map(|tried| tried + MIN_FETCH_INTERVAL) {
                tokio::time::sleep_until(next.into()).await;
            }
            let (fetched, now) = (self.fetch().await, Some(Instant::now()));
            let mut keys = self.keys.lock();
            keys.tried = now;
            match fetched {
                Ok(set) => (keys.set, keys.fetched) = (Arc::new(set), now),
                Err(error) => tracing::warn!("cannot fetch the JWT keys: {error:#}"),
            }
        }
        let is_current = {
            let keys = self.keys.lock();
            keys.fetched == keys.tried
        };
        fitting(MAX_KEY_AGE)
            .or(is_current.then(Arc::default))
            .ok_or_else(|| Refusal::not_done("the JWT keys cannot be fetched now"))
    }

    async fn fetch(&self) -> anyhow::Result<Vec<Jwk>> {
        #[derive(Deserialize)]
        struct KeySet {
            keys: Vec<serde_json::Value>,
        }
        // The URL may hold a secret, and errors are logged.
        let response =
            self.client.get(self.url.clone()).send().await.and_then(reqwest::Response::error_for_status);
        let body = reqwest::Body::from(response.map_err(reqwest::Error::without_url)?);
        let body = Limited::new(body, MAX_KEY_SET_BYTES).collect().await.map_err(|error| anyhow!(error))?;
        let set: KeySet = serde_json::from_slice(&body.to_bytes()).context("not a JWKS")?;
        // A key of a kind that we do not know must not spoil the others. A published secret signs nothing.
        let keys = set.keys.into_iter().filter_map(|key| serde_json::from_value::<Jwk>(key).ok());
        let signs = |key: &Jwk| {
            !matches!(key.algorithm, AlgorithmParameters::OctetKey(_))
                && key
                    .common
                    .public_key_use
                    .as_ref()
                    .is_none_or(|purpose| *purpose == PublicKeyUse::Signature)
        };
        Ok(keys.filter(signs).collect())
    }
}
