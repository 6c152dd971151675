//! Login names, passwords and the lockout.
//!
//! | Key, in the bucket of | Holds |
//! |---|---|
//! | `logins:password`, login name | name → [`Login`] |
//! | `players`, uid | uid → when it was created |
//! | `failures:<digest>`, login name | the failures of one name from one address |

use std::{
    collections::BTreeMap,
    sync::{Arc, LazyLock},
};

use anyhow::{Context, anyhow, ensure};
use futures_util::{StreamExt, TryStreamExt, stream};
use nythros_storage::{Buckets, Script, pack};
use nythros_types::{PlayerId, Refusal, now_ms};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{error::AuthError, hasher::Hasher};

const LOGINS: &str = "logins:password";
const MAX_NAME_BYTES: usize = 128;
const MAX_PASSWORD_BYTES: usize = 1_024;

static ATTEMPT: LazyLock<Script> =
    LazyLock::new(|| Script::writing(&[], include_str!("../lua/attempt.lua"), AuthError::decode));

#[derive(Serialize, Deserialize)]
struct Login {
    uid: PlayerId,
    hash: String,
    /// The hash of the password that `NYTHROS_ACCOUNTS` last gave. It tells an edit of that setting
    /// from a password changed since.
    seeded: Option<String>,
}

pub struct Accounts {
    pub buckets: Arc<Buckets>,
    pub hasher: Hasher,
    pub max_attempts: u32,
    pub lockout_seconds: u32,
}

impl Accounts {
    pub async fn create(&self, uid: PlayerId, name: &str, password: String) -> Result<(), Refusal> {
        if name.len() > MAX_NAME_BYTES {
            return Err(Refusal::invalid(format!("login_name may be at most {MAX_NAME_BYTES} bytes long")));
        }
        check_password(&password)?;
        let login = Login { uid, hash: self.hasher.hash(password.clone()).await?, seeded: None };
        if self.store("HSETNX", name, &login).await? {
            return self.add_player(&login.uid).await.map_err(Refusal::midway);
        }
        // A retry of a call that went through succeeds again.
        match self.find(name).await? {
            Some(held) if held.uid == login.uid && self.hasher.verify(password, Some(&held.hash)).await? => {
                self.add_player(&held.uid).await
            }
            _ => Err(AuthError::LoginNameTaken.into()),
        }
    }

    pub async fn seed(&self, seeds: BTreeMap<PlayerId, String>) -> Result<(), Refusal> {
        let seeding = stream::iter(seeds).map(async |(uid, password)| {
            if let Some(held) = self.find(uid.as_str()).await? {
                if held.uid != uid {
                    return Err(AuthError::LoginNameTaken.about(uid));
                }
                if self.hasher.verify(password.clone(), held.seeded.as_deref()).await? {
                    return Ok(());
                }
            }
            let hash = self.hasher.hash(password).await?;
            self.add_player(&uid).await?;
            self.store("HSET", uid.as_str(), &Login { uid: uid.clone(), seeded: Some(hash.clone()), hash })
                .await
                .map(drop)
        });
        seeding.buffer_unordered(self.hasher.concurrency).try_collect().await
    }

    pub async fn authenticate(
        &self,
        name: &str,
        password: String,
        address: &str,
    ) -> Result<PlayerId, Refusal> {
        let shard = self.buckets.of(name);
        let digest = Sha256::digest(pack(&(name, network_of(address)))?);
        let failures = shard.key_of("failures", hex::encode(&digest[..16]));
        let attempt = async |correct: Option<bool>| {
            shard
                .call::<()>(&ATTEMPT, &[&failures], &(correct, self.max_attempts, self.lockout_seconds))
                .await
        };

        attempt(None).await?;
        let login = if name.len() <= MAX_NAME_BYTES { self.find(name).await? } else { None };
        let correct = check_password(&password).is_ok()
            && self.hasher.verify(password, login.as_ref().map(|login| login.hash.as_str())).await?;
        // The lock is checked again, so guesses made in parallel learn no more than guesses made in turn.
        attempt(Some(correct)).await?;
        login.filter(|_| correct).map(|login| login.uid).ok_or(AuthError::WrongCredentials.into())
    }

    async fn find(&self, name: &str) -> Result<Option<Login>, Refusal> {
        let shard = self.buckets.of(name);
        shard.record(&shard.key(LOGINS), name).await
    }

    async fn store(&self, command: &str, name: &str, login: &Login) -> Result<bool, Refusal> {
        let shard = self.buckets.of(name);
        shard.query(redis::cmd(command).arg(shard.key(LOGINS)).arg(name).arg(pack(login)?)).await
    }

    async fn add_player(&self, uid: &PlayerId) -> Result<(), Refusal> {
        let shard = self.buckets.of(uid);
        shard.query(redis::cmd("HSETNX").arg(shard.key("players")).arg(uid.as_str()).arg(now_ms())).await
    }
}

fn check_password(password: &str) -> Result<(), Refusal> {
    if !(1..=MAX_PASSWORD_BYTES).contains(&password.len()) {
        return Err(Refusal::invalid(format!("a password must be 1 to {MAX_PASSWORD_BYTES} bytes long")));
    }
    Ok(())
}

fn network_of(address: &str) -> String {
    address.parse().map_or_else(|_| address.to_owned(), |ip| nythros_types::network_of(ip).to_string())
}

/// Reads `uid=password` entries, separated by commas or line breaks. No error quotes a password.
pub fn parse_seeds(text: &str) -> anyhow::Result<BTreeMap<PlayerId, String>> {
    let mut seeds = BTreeMap::new();
    for (index, entry) in text.split([',', '\n']).map(str::trim).filter(|entry| !entry.is_empty()).enumerate()
    {
        let number = index + 1;
        let (uid, password) =
            entry.split_once('=').with_context(|| format!("entry {number} must be uid=password"))?;
        let explain = |refusal: Refusal| anyhow!("entry {number}: {}", refusal.message);
        let uid = PlayerId::parse("the uid", uid.trim()).map_err(explain)?;
        check_password(password.trim()).map_err(explain)?;
        ensure!(
            seeds.insert(uid, password.trim().to_owned()).is_none(),
            "entry {number} repeats an earlier uid"
        );
    }
    Ok(seeds)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seeds_tolerate_spacing_and_refuse_ambiguity() {
        let seeds = parse_seeds(" 1001 = a=b ,\r\n0042=pw,").unwrap();
        let seeds: Vec<_> = seeds.iter().map(|(uid, password)| (uid.as_str(), password.as_str())).collect();
        assert_eq!(seeds, [("0042", "pw"), ("1001", "a=b")]);
        for bad in ["1001", "1001=", "a b=x", "1=x,1=y"] {
            assert!(parse_seeds(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn an_ipv6_network_is_one_address() {
        assert_eq!(network_of("2001:db8::1"), network_of("2001:db8::ffff:2"));
        assert_ne!(network_of("2001:db8::1"), network_of("2001:db8:0:1::1"));
        assert_eq!(network_of("::ffff:192.0.2.1"), "192.0.2.1");
    }
}
