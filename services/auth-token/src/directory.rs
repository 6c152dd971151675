//! Which credential leads to which uid.
//!
//! | Key, in the bucket of | Holds |
//! |---|---|
//! | `logins:<provider>`, name | name → [`Login`] |
//! | `players`, uid | uid → when it was created |
//! | `credentials:<uid>`, uid | `<provider> <name>` of each login. Written first, so it can name one that the uid never got. |

use std::sync::Arc;

use nythros_storage::{Buckets, pack};
use nythros_types::{PlayerId, Refusal, now_ms, random_hex};
use serde::{Deserialize, Serialize};

pub const PASSWORD: &str = "password";
const GENERATED_PREFIX: &str = "u-";
const GENERATED_BYTES: usize = 10;

#[derive(Serialize, Deserialize)]
pub struct Login {
    pub uid: PlayerId,
    /// Of the password. Other providers have none.
    pub hash: Option<String>,
    /// The hash of the password that `NYTHROS_ACCOUNTS` last gave. It tells an edit of that setting
    /// from a password changed since.
    pub seeded: Option<String>,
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
