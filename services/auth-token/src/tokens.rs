//! One-time scoped tokens.
//!
//! | Key, in the bucket of | Holds |
//! |---|---|
//! | `token:<digest>`, digest | claims, expiry and spent scopes. Redis never sees the token itself. |

use std::sync::{Arc, LazyLock};

use nythros_storage::{Buckets, Script, Shard};
use nythros_types::{ChannelId, ContentId, PlayerId, Refusal, random_hex};
use serde::{Deserialize, Serialize};

use crate::{digest, error::AuthError, sessions::Sessions};

const TOKEN_BYTES: usize = 32;

static ISSUE: LazyLock<Script> =
    LazyLock::new(|| Script::writing(&[], include_str!("../lua/issue.lua"), |_| None));
static PRESENT: LazyLock<Script> =
    LazyLock::new(|| Script::writing(&[], include_str!("../lua/present.lua"), |_| None));

#[derive(Serialize, Deserialize)]
pub struct Claims {
    pub uid: PlayerId,
    pub map: Option<ContentId>,
    pub channel: Option<ChannelId>,
    pub scopes: Vec<String>,
    pub session: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Valid,
    Replayed,
    Expired,
    Unauthorized,
}

pub struct Tokens {
    pub buckets: Arc<Buckets>,
    pub sessions: Sessions,
    pub life_seconds: u32,
}

impl Tokens {
    pub async fn store(&self, claims: &Claims) -> Result<String, Refusal> {
        let token = random_hex::<TOKEN_BYTES>();
        let (shard, key) = self.locate(&token);
        shard.call::<()>(&ISSUE, &[&key], &(claims, self.life_seconds)).await?;
        Ok(token)
    }

    /// `None` for a token that is malformed, unknown or void.
    pub async fn present(
        &self,
        token: &str,
        scope: Option<&str>,
        spend: bool,
    ) -> Result<Option<(Verdict, Claims)>, Refusal> {
        if token.len() != 2 * TOKEN_BYTES {
            return Ok(None);
        }
        let (shard, key) = self.locate(token);
        let Some((verdict, claims)) =
            shard.call::<Option<(Verdict, Claims)>>(&PRESENT, &[&key], &(scope, spend)).await?
        else {
            return Ok(None);
        };
        match self.sessions.current(&claims.uid).await {
            Err(refusal) if refusal.is(AuthError::Banned) => Ok(None),
            current => Ok((claims.session == current?).then_some((verdict, claims))),
        }
    }

    fn locate(&self, token: &str) -> (&Shard, String) {
        let digest = digest(token);
        let shard = self.buckets.of(&digest);
        (shard, shard.key_of("token", digest))
    }
}
