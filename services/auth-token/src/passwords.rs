//! Login names with passwords, and the lockout: `failures:<digest>`, in the bucket of the login name, holds
//! the failures of one name from one address.

use std::{collections::BTreeMap, sync::LazyLock};

use futures_util::{StreamExt, TryStreamExt, stream};
use nythros_storage::{Script, pack};
use nythros_types::{PlayerId, Refusal};

use crate::{
    Accounts, digest,
    directory::{DEVICE, Login, PASSWORD, is_generated},
    error::AuthError,
    network_of,
};

const MAX_NAME_BYTES: usize = 128;
const MAX_PASSWORD_BYTES: usize = 1_024;
const MIN_CHOSEN_PASSWORD_CHARS: usize = 8;

static ATTEMPT: LazyLock<Script> =
    LazyLock::new(|| Script::writing(&[], include_str!("../lua/attempt.lua"), AuthError::decode));

impl Accounts {
    /// For a uid that an operator or a game server chose.
    pub async fn create(&self, uid: PlayerId, name: &str, password: String) -> Result<(), Refusal> {
        check_name("login_name", name)?;
        check_password(&password)?;
        if is_generated(&uid) && self.directory.created_at_ms(&uid).await?.is_none() {
            return Err(Refusal::invalid("uid has the form that is kept for sign-ups; choose another"));
        }
        self.add_password(uid, name, password).await
    }

    /// A retry of a call that went through succeeds again.
    async fn add_password(&self, uid: PlayerId, name: &str, password: String) -> Result<(), Refusal> {
        let login = Login::with_password(uid, self.hasher.hash(password.clone()).await?);
        if self.directory.add(PASSWORD, name, &login).await? {
            return Ok(());
        }
        match self.directory.find(PASSWORD, name).await? {
            Some(held)
                if held.uid == login.uid && self.hasher.verify(password, held.hash.as_deref()).await? =>
            {
                Ok(())
            }
            _ => Err(AuthError::LoginNameTaken.into()),
        }
    }

    pub async fn link(&self, uid: PlayerId, name: &str, password: String) -> Result<(), Refusal> {
        check_choice(name, &password)?;
        let logins = self.directory.logins_of(&uid).await?;
        if logins.is_empty() {
            return Err(AuthError::NoAccount.into());
        }
        if logins.iter().any(|(provider, ..)| provider == PASSWORD) {
            return Err(AuthError::HasPassword.into());
        }
        self.add_password(uid, name, password).await
    }

    pub async fn change_password(
        &self,
        uid: &PlayerId,
        old: String,
        new: String,
        address: &str,
    ) -> Result<(), Refusal> {
        check_chosen_password(&new)?;
        let logins = self.passwords_of(uid).await?;
        self.verify(&logins[0].0, old, address).await?;
        let hash = self.hasher.hash(new).await?;
        for (name, login) in logins {
            self.directory.swap_password(&name, &login, &hash).await?;
            self.sessions.revoke(uid, &login.stamp()).await.map_err(Refusal::midway)?;
        }
        Ok(())
    }

    /// For an account that may be in other hands, so its device secrets go too.
    pub async fn set_password(&self, uid: &PlayerId, password: String) -> Result<(), Refusal> {
        check_password(&password)?;
        self.passwords_of(uid).await?;
        let hash = self.hasher.hash(password).await?;
        let replacing = async {
            for (provider, name, login) in self.directory.logins_of(uid).await? {
                match provider.as_str() {
                    PASSWORD => self.directory.swap_password(&name, &login, &hash).await?,
                    DEVICE => self.directory.remove(DEVICE, &name).await?,
                    _ => continue,
                }
                self.sessions.revoke(uid, &login.stamp()).await?;
            }
            Ok(())
        };
        replacing.await.map_err(|failure: Refusal| match failure.is(AuthError::WrongCredentials) {
            true => Refusal::outcome_unknown("the password was being changed; try again"),
            false => failure.midway(),
        })
    }

    /// By name. Never empty.
    async fn passwords_of(&self, uid: &PlayerId) -> Result<Vec<(String, Login)>, Refusal> {
        let logins = self.directory.logins_of(uid).await?.into_iter();
        let passwords: Vec<_> = logins
            .filter(|(provider, ..)| provider == PASSWORD)
            .map(|(_, name, login)| (name, login))
            .collect();
        if passwords.is_empty() { Err(AuthError::NoPassword.into()) } else { Ok(passwords) }
    }

    pub async fn seed(&self, seeds: BTreeMap<PlayerId, String>) -> Result<(), Refusal> {
        let seeding = stream::iter(seeds).map(async |(uid, password)| {
            let held = self.directory.find(PASSWORD, uid.as_str()).await?;
            if let Some(held) = &held {
                if held.uid != uid {
                    return Err(AuthError::LoginNameTaken.about(uid));
                }
                if self.hasher.verify(password.clone(), held.seeded.as_deref()).await? {
                    return self.directory.enrol(&uid).await;
                }
            }
            let hash = self.hasher.hash(password).await?;
            let login = Login { seeded: Some(hash.clone()), ..Login::with_password(uid.clone(), hash) };
            match held {
                Some(_) => self.directory.replace(PASSWORD, uid.as_str(), &login).await,
                None => self.directory.add(PASSWORD, uid.as_str(), &login).await.map(drop),
            }
        });
        seeding.buffer_unordered(self.hasher.concurrency).try_collect().await
    }

    pub async fn verify(&self, name: &str, password: String, address: &str) -> Result<Login, Refusal> {
        let shard = self.directory.0.of(name);
        let failures = shard.key_of("failures", &digest(pack(&(name, network_of(address)))?)[..32]);
        let attempt = async |correct: Option<bool>| {
            let arguments = (correct, self.rules.auth_max_attempts, self.rules.auth_lockout_seconds);
            shard.call::<()>(&ATTEMPT, &[&failures], &arguments).await
        };
        attempt(None).await?;
        let login =
            if name.len() <= MAX_NAME_BYTES { self.directory.find(PASSWORD, name).await? } else { None };
        let correct = check_password(&password).is_ok()
            && self.hasher.verify(password, login.as_ref().and_then(|login| login.hash.as_deref())).await?;
        // The lock is checked again, so guesses made in parallel learn no more than guesses made in turn.
        attempt(Some(correct)).await?;
        login.filter(|_| correct).ok_or(AuthError::WrongCredentials.into())
    }
}

fn check_name(field: &str, name: &str) -> Result<(), Refusal> {
    if !(1..=MAX_NAME_BYTES).contains(&name.len()) {
        return Err(Refusal::invalid(format!("{field} must be 1 to {MAX_NAME_BYTES} bytes long")));
    }
    Ok(())
}

pub fn check_password(password: &str) -> Result<(), Refusal> {
    if !(1..=MAX_PASSWORD_BYTES).contains(&password.len()) {
        return Err(Refusal::invalid(format!("a password must be 1 to {MAX_PASSWORD_BYTES} bytes long")));
    }
    Ok(())
}

fn check_chosen_password(password: &str) -> Result<(), Refusal> {
    if password.chars().take(MIN_CHOSEN_PASSWORD_CHARS).count() < MIN_CHOSEN_PASSWORD_CHARS {
        return Err(Refusal::invalid(format!(
            "a new password needs at least {MIN_CHOSEN_PASSWORD_CHARS} characters"
        )));
    }
    check_password(password)
}

/// What a player chose, and must be able to type again.
pub fn check_choice(name: &str, password: &str) -> Result<(), Refusal> {
    check_name("username", name)?;
    if name.trim() != name || name.contains(char::is_control) {
        return Err(Refusal::invalid(
            "username must not start or end with a space, or hold a control character",
        ));
    }
    check_chosen_password(password)
}
