//! Which credential leads to which uid.
//!
//! | Key, in the bucket of | Holds |
//! |---|---|
//! | `logins:<provider>`, name | name → [`Login`] |
//! | `players`, uid | uid → when it was created |
//! | `credentials:<uid>`, uid | `<provider> <name>` of each login. Written first, so it can name one that the uid never got. |

use std::sync::{Arc, LazyLock};

use nythros_storage::{Buckets, Script, pack};
use nythros_types::{PlayerId, Refusal, now_ms, random_hex};
use serde::{Deserialize, Serialize};

use crate::{digest, error::AuthError};

pub const PASSWORD: &str = "password";
pub const DEVICE: &str = "device";
/// Of the name by which an identity provider knows a player.
pub const MAX_SUBJECT_BYTES: usize = 256;
const GENERATED_PREFIX: &str = "u-";
const GENERATED_BYTES: usize = 10;

static SWAP: LazyLock<Script> =
    LazyLock::new(|| Script::writing(&[], include_str!("../lua/swap_login.lua"), AuthError::decode));

#[derive(Serialize, Deserialize)]
pub struct Login {
    pub uid: PlayerId,
    /// Random, for a login without a password.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub id: String,
    /// Of the password. Other providers have none.
    pub hash: Option<String>,
    /// The hash of the password that `NYTHROS_ACCOUNTS` last gave. It tells an edit of that setting
    /// from a password changed since.
    pub seeded: Option<String>,
}

impl Login {
    pub fn with_password(uid: PlayerId, hash: String) -> Self {
        Self { uid, id: String::new(), hash: Some(hash), seeded: None }
    }

    /// Tells this credential from any that replaces it.
    pub fn stamp(&self) -> String {
        digest(self.hash.as_ref().unwrap_or(&self.id))
    }
}

pub fn generate_uid() -> Result<PlayerId, Refusal> {
    PlayerId::parse("uid", format!("{GENERATED_PREFIX}{}", random_hex::<GENERATED_BYTES>()))
}

/// Nobody may choose such a uid, so a sign-up never meets a chosen one.
pub fn is_generated(uid: &PlayerId) -> bool {
    let digits = uid.as_str().strip_prefix(GENERATED_PREFIX);
    digits.is_some_and(|digits| digits.len() == 2 * GENERATED_BYTES && hex::decode(digits).is_ok())
}

pub struct Directory(pub Arc<Buckets>);

impl Directory {
    pub async fn find(&self, provider: &str, name: &str) -> Result<Option<Login>, Refusal> {
        let shard = self.0.of(name);
        shard.record(&shard.key_of("logins", provider), name).await
    }

    /// False if the name is taken, even by this uid.
    pub async fn add(&self, provider: &str, name: &str, login: &Login) -> Result<bool, Refusal> {
        let (shard, uid, pointer) = (self.0.of(&login.uid), login.uid.as_str(), format!("{provider} {name}"));
        let pointers = shard.key_of("credentials", uid);
        shard.query::<()>(redis::cmd("SADD").arg(&pointers).arg(&pointer)).await?;
        let is_added = self.store("HSETNX", provider, name, login).await?;
        if is_added || self.find(provider, name).await?.is_some_and(|held| held.uid == login.uid) {
            self.enrol(&login.uid).await.map_err(Refusal::midway)?;
        } else {
            shard.query::<()>(redis::cmd("SREM").arg(pointers).arg(pointer)).await?;
        }
        Ok(is_added)
    }

    /// Completes an account whose creation may have stopped after its login was stored.
    pub async fn enrol(&self, uid: &PlayerId) -> Result<(), Refusal> {
        let shard = self.0.of(uid);
        shard.query(redis::cmd("HSETNX").arg(shard.key("players")).arg(uid.as_str()).arg(now_ms())).await
    }

    pub async fn replace(&self, provider: &str, name: &str, login: &Login) -> Result<(), Refusal> {
        self.store("HSET", provider, name, login).await.map(drop)
    }

    /// Refuses if the password is no longer the one whose hash was read.
    pub async fn swap_password(&self, name: &str, read: &Login, hash: &str) -> Result<(), Refusal> {
        let login =
            Login { seeded: read.seeded.clone(), ..Login::with_password(read.uid.clone(), hash.to_owned()) };
        let shard = self.0.of(name);
        shard.call(&SWAP, &[&shard.key_of("logins", PASSWORD)], &(name, &read.hash, login)).await
    }

    pub async fn remove(&self, provider: &str, name: &str) -> Result<(), Refusal> {
        let shard = self.0.of(name);
        shard.query(redis::cmd("HDEL").arg(shard.key_of("logins", provider)).arg(name)).await
    }

    /// Comes after the removal of the uid's logins, which only this record can find.
    pub async fn forget(&self, uid: &PlayerId) -> Result<(), Refusal> {
        let shard = self.0.of(uid);
        shard.query::<()>(redis::cmd("HDEL").arg(shard.key("players")).arg(uid.as_str())).await?;
        shard.query(redis::cmd("DEL").arg(shard.key_of("credentials", uid))).await
    }

    /// A cursor is a bucket's number, a space, and the cursor within it.
    pub async fn page(&self, cursor: &str) -> Result<(Vec<String>, String), Refusal> {
        let (bucket, within) =
            if cursor.is_empty() { ("0", "") } else { cursor.split_once(' ').unwrap_or_default() };
        let bucket: usize = bucket.parse().map_err(|_| Refusal::bad_cursor())?;
        let Some(shard) = self.0.iter().nth(bucket) else { return Ok(Default::default()) };
        let (players, within) = shard.scan::<()>(&shard.key("players"), within).await?;
        let next_cursor = format!("{} {within}", bucket + usize::from(within.is_empty()));
        Ok((players.into_iter().map(|(uid, ())| uid).collect(), next_cursor))
    }

    pub async fn created_at_ms(&self, uid: &PlayerId) -> Result<Option<i64>, Refusal> {
        let shard = self.0.of(uid);
        shard.query(redis::cmd("HGET").arg(shard.key("players")).arg(uid.as_str())).await
    }

    /// Each with its provider and name.
    pub async fn logins_of(&self, uid: &PlayerId) -> Result<Vec<(String, String, Login)>, Refusal> {
        let shard = self.0.of(uid);
        let mut pointers: Vec<String> =
            shard.query(redis::cmd("SMEMBERS").arg(shard.key_of("credentials", uid))).await?;
        pointers.sort();
        let mut logins = Vec::new();
        for (provider, name) in pointers.iter().filter_map(|pointer| pointer.split_once(' ')) {
            let login = self.find(provider, name).await?.filter(|login| login.uid == *uid);
            logins.extend(login.map(|login| (provider.to_owned(), name.to_owned(), login)));
        }
        Ok(logins)
    }

    async fn store(&self, command: &str, provider: &str, name: &str, login: &Login) -> Result<bool, Refusal> {
        let shard = self.0.of(name);
        shard
            .query(redis::cmd(command).arg(shard.key_of("logins", provider)).arg(name).arg(pack(login)?))
            .await
    }
}
