//! Caller keys: who is calling, and with which roles.

use std::{borrow::Cow, collections::HashMap, sync::Arc};

use anyhow::{Context, bail, ensure};
use nythros_proto::access::Role;
use nythros_types::{PlayerId, Refusal, refusal::AccessError};
use sha2::{Digest, Sha256};

/// The holder of a key.
#[derive(Debug)]
pub struct Caller {
    /// Stays the same when the secret changes.
    pub name: String,
    roles: Vec<Role>,
}

impl Caller {
    pub fn has(&self, role: Role) -> bool {
        self.roles.contains(&role)
    }

    pub fn is_only(&self, role: Role) -> bool {
        self.roles == [role]
    }

    pub(crate) fn has_any(&self, roles: &[i32]) -> bool {
        self.roles.iter().any(|role| roles.contains(&(*role as i32)))
    }

    /// Whose op keys a call for this player uses: the player's own when an edge relays it.
    pub fn acting_for(&self, uid: &PlayerId) -> Cow<'_, str> {
        if self.is_only(Role::Edge) { format!("player:{uid}").into() } else { self.name.as_str().into() }
    }
}

/// Takes a request apart into its caller and its message.
pub fn split<T>(request: tonic::Request<T>) -> Result<(Arc<Caller>, T), Refusal> {
    let caller = request.extensions().get::<Arc<Caller>>().cloned().ok_or(AccessError::MissingKey)?;
    Ok((caller, request.into_inner()))
}

/// The keys that a server accepts. They are looked up by hash, so timing tells nothing of a secret.
#[derive(Clone)]
pub struct KeyRing(HashMap<[u8; 32], Arc<Caller>>);

impl KeyRing {
    /// Reads `name:role[+role]:secret` entries, separated by commas or white space. No error quotes one.
    pub fn parse(text: &str) -> anyhow::Result<Self> {
        let mut keys = HashMap::new();
        let entries = text.split(|c: char| c == ',' || c.is_whitespace()).filter(|entry| !entry.is_empty());
        for (index, entry) in entries.enumerate() {
            let (caller, secret) = parse_key(entry).with_context(|| format!("key {}", index + 1))?;
            if keys.insert(Self::digest(secret), Arc::new(caller)).is_some() {
                bail!("key {} has the same secret as an earlier one", index + 1);
            }
        }
        ensure!(!keys.is_empty(), "give at least one key, as name:role:secret");
        Ok(Self(keys))
    }

    /// What stands for a secret where that must not be stored.
    pub fn digest(secret: &str) -> [u8; 32] {
        Sha256::digest(secret).into()
    }

    pub fn holder(&self, digest: &[u8; 32]) -> Result<&Arc<Caller>, AccessError> {
        self.0.get(digest).ok_or(AccessError::WrongKey)
    }

    pub fn identify(&self, headers: &http::HeaderMap) -> Result<&Arc<Caller>, AccessError> {
        let header = headers.get(http::header::AUTHORIZATION).and_then(|value| value.to_str().ok());
        match header.and_then(|header| header.split_once(' ')) {
            Some((scheme, secret)) if scheme.eq_ignore_ascii_case("bearer") => {
                self.holder(&Self::digest(secret))
            }
            _ => Err(AccessError::MissingKey),
        }
    }
}

fn parse_key(entry: &str) -> anyhow::Result<(Caller, &str)> {
    let [name, roles, secret] = entry.splitn(3, ':').collect::<Vec<_>>()[..] else {
        bail!("expected name:role:secret");
    };
    PlayerId::parse("the name", name).map_err(|refusal| anyhow::anyhow!(refusal.message))?;
    ensure!(
        !secret.is_empty() && secret.bytes().all(|byte| byte.is_ascii_graphic()),
        "the secret must be printable ASCII"
    );
    let role = |text| match text {
        "edge" => Ok(Role::Edge),
        "service" => Ok(Role::Service),
        "game-server" => Ok(Role::GameServer),
        "operator" => Ok(Role::Operator),
        "administrator" => Ok(Role::Administrator),
        _ => bail!(
            "the role must be edge, service, game-server, operator or administrator, or several joined by +"
        ),
    };
    Ok((
        Caller { name: name.to_owned(), roles: roles.split('+').map(role).collect::<Result<_, _>>()? },
        secret,
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_secrets_can_share_a_name() {
        let ring = KeyRing::parse("shop:game-server:old, shop:game-server+operator:n:ew\n").unwrap();
        let headers =
            |value: &str| http::HeaderMap::from_iter([(http::header::AUTHORIZATION, value.parse().unwrap())]);
        assert_eq!(ring.identify(&headers("Bearer old")).unwrap().name, "shop");
        assert!(ring.identify(&headers("bearer n:ew")).unwrap().has(Role::Operator));
        assert_eq!(ring.identify(&headers("Bearer n")).unwrap_err(), AccessError::WrongKey);
        assert_eq!(ring.identify(&headers("old")).unwrap_err(), AccessError::MissingKey);
    }

    #[test]
    fn errors_do_not_quote_secrets() {
        for text in
            ["hunter2", "a:hunter2", "a:hunter2:x", "a:edge:hunter2,b:edge:hunter2", "a/b:edge:hunter2", ""]
        {
            let error = format!("{:#}", KeyRing::parse(text).err().unwrap());
            assert!(!error.contains("hunter2"), "{error}");
        }
    }
}
