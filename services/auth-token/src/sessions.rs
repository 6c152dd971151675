//! Sessions, the resume token of each, and bans.
//!
//! | Key, in the bucket of the uid | Holds |
//! |---|---|
//! | `session:<uid>` | the current session. A token of an earlier one is void. |
//! | `resume:<uid>` | the digest of the current session's resume token |
//! | `revoked:<uid>` | the stamps of credentials that were replaced a moment ago |
//! | `ban:<uid>` | a [`Sanction`], which expires with it |

use std::sync::{Arc, LazyLock};

use nythros_storage::{Buckets, Script, Shard, decode, pack};
use nythros_types::{PlayerId, Refusal, Sanction, random_hex};
use serde::Deserialize;

use crate::{digest, error::AuthError};

static START: LazyLock<Script> =
    LazyLock::new(|| Script::writing(&[], include_str!("../lua/start_session.lua"), AuthError::decode));
static REVOKE: LazyLock<Script> =
    LazyLock::new(|| Script::writing(&[], include_str!("../lua/revoke.lua"), AuthError::decode));
static RESUME: LazyLock<Script> =
    LazyLock::new(|| Script::writing(&[], include_str!("../lua/resume.lua"), AuthError::decode));

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Standing {
    Session(u64),
    Ban(Sanction),
}

#[derive(Clone)]
pub struct Sessions {
    pub buckets: Arc<Buckets>,
    pub resume_seconds: u32,
}

impl Sessions {
    /// Refuses a banned player.
    pub async fn current(&self, uid: &PlayerId) -> Result<u64, Refusal> {
        let (shard, [session, ban, _]) = self.locate(uid);
        match shard.query::<(Option<u64>, Option<Vec<u8>>)>(redis::cmd("MGET").arg(session).arg(ban)).await? {
            (session, None) => Ok(session.unwrap_or(0)),
            (_, Some(ban)) => Err(decode::<Sanction>(&ban)?.explain(AuthError::Banned)),
        }
    }

    /// Gives the new session, and for a login its resume token.
    pub async fn start(
        &self,
        uid: &PlayerId,
        is_login: bool,
        stamp: &str,
    ) -> Result<(u64, Option<String>), Refusal> {
        let token = is_login.then(|| resume_token(uid));
        Ok((self.run(&START, uid, token.as_deref(), stamp).await?, token))
    }

    pub async fn resume(&self, token: &str) -> Result<(PlayerId, u64), Refusal> {
        let void = || AuthError::wrong("the resume token is unknown or void");
        let uid =
            token.split_once('.').and_then(|(uid, _)| PlayerId::parse("uid", uid).ok()).ok_or_else(void)?;
        match self.run(&RESUME, &uid, Some(token), "").await {
            Err(refusal) if refusal.is(AuthError::WrongCredentials) => Err(void()),
            outcome => Ok((uid, outcome?)),
        }
    }

    /// A login that got past this credential either fails from now on, or already has a session to end.
    pub async fn revoke(&self, uid: &PlayerId, stamp: &str) -> Result<(), Refusal> {
        let shard = self.buckets.of(uid);
        shard.call(&REVOKE, &[&shard.key_of("revoked", uid)], &(stamp,)).await
    }

    pub async fn ban(&self, uid: &PlayerId) -> Result<Option<Sanction>, Refusal> {
        let (shard, [_, key, _]) = self.locate(uid);
        let packed: Option<Vec<u8>> = shard.query(redis::cmd("GET").arg(key)).await?;
        packed.map(|packed| decode(&packed)).transpose()
    }

    pub async fn set_ban(&self, uid: &PlayerId, ban: Option<Sanction>) -> Result<(), Refusal> {
        let (shard, [_, key, _]) = self.locate(uid);
        let Some(ban) = ban else { return shard.query(redis::cmd("DEL").arg(key)).await };
        let expiry = (ban.until > 0).then_some(("PXAT", ban.until));
        shard.query(redis::cmd("SET").arg(key).arg(pack(&ban)?).arg(expiry)).await
    }

    async fn run(
        &self,
        script: &Script,
        uid: &PlayerId,
        token: Option<&str>,
        stamp: &str,
    ) -> Result<u64, Refusal> {
        let (shard, [session, ban, resume]) = self.locate(uid);
        let arguments = (token.map(digest), self.resume_seconds, stamp);
        match shard
            .call(script, &[&session, &ban, &resume, &shard.key_of("revoked", uid)], &arguments)
            .await?
        {
            Standing::Session(session) => Ok(session),
            Standing::Ban(ban) => Err(ban.explain(AuthError::Banned)),
        }
    }

    fn locate(&self, uid: &PlayerId) -> (&Shard, [String; 3]) {
        let shard = self.buckets.of(uid);
        (shard, ["session", "ban", "resume"].map(|name| shard.key_of(name, uid)))
    }
}

fn resume_token(uid: &PlayerId) -> String {
    format!("{uid}.{}", random_hex::<32>())
}
