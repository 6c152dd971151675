//! Lua scripts, and the MessagePack that carries their arguments and results.
//!
//! A script file is the body of a function. It gets its arguments as `...`, and returns a value, or
//! `nil` and a reason with an optional subject after a space. MessagePack keeps integers exact up to
//! 2^53, which JSON in Redis does not.

use nythros_types::Refusal;
use serde::{Serialize, de::DeserializeOwned};

use crate::{fault, node::Sharing};

const PRELUDE: &str = include_str!("../lua/prelude.lua");

pub struct Script {
    pub(crate) source: String,
    pub(crate) hash: String,
    pub(crate) sharing: Sharing,
    refusals: fn(&str) -> Option<Refusal>,
}

impl Script {
    /// A script that may write. Out of memory, Redis refuses it before its first line.
    pub fn writing(includes: &[&str], body: &str, refusals: fn(&str) -> Option<Refusal>) -> Self {
        Self::assemble("", includes, body, "run", refusals)
    }

    pub fn reading(includes: &[&str], body: &str, refusals: fn(&str) -> Option<Refusal>) -> Self {
        Self::assemble(" flags=no-writes", includes, body, "run", refusals)
    }

    /// A read that many callers make alike. Those who wait together share one run.
    pub fn popular(includes: &[&str], body: &str, refusals: fn(&str) -> Option<Refusal>) -> Self {
        Self { sharing: Sharing::WithEqualReads, ..Self::reading(includes, body, refusals) }
    }

    /// `runner` names a Lua function, from the prelude or an include, that is handed the body.
    pub fn assemble(
        flags: &str,
        includes: &[&str],
        body: &str,
        runner: &str,
        refusals: fn(&str) -> Option<Refusal>,
    ) -> Self {
        let source = format!(
            "#!lua{flags}\n{PRELUDE}{}return {runner}(function(...)\n{body}end)\n",
            includes.concat()
        );
        let hash = redis::Script::new(&source).get_hash().to_owned();
        Self { hash, source, sharing: Sharing::Alone, refusals }
    }

    /// Decodes what the prelude's `run` made.
    pub fn outcome<T: DeserializeOwned>(&self, reply: &[u8]) -> Result<T, Refusal> {
        let Some(refused) = reply.strip_prefix(b"-") else {
            return decode(reply.get(1..).unwrap_or_default());
        };
        let refused = String::from_utf8_lossy(refused);
        let (reason, subject) = refused.split_once(' ').unwrap_or((&refused, ""));
        let refusal =
            (self.refusals)(reason).ok_or_else(|| fault("a script gave an unknown reason", reason))?;
        Err(if subject.is_empty() { refusal } else { refusal.about(subject) })
    }
}

/// Encodes a record with its field names, so that later formats can add fields.
pub fn pack(value: &impl Serialize) -> Result<Vec<u8>, Refusal> {
    rmp_serde::to_vec_named(value).map_err(|error| fault("cannot encode a record", error))
}

pub fn decode<T: DeserializeOwned>(packed: &[u8]) -> Result<T, Refusal> {
    rmp_serde::from_slice(packed).map_err(|error| fault("cannot decode a stored record", error))
}

/// Encodes a tuple of up to 15 as its bare elements, which Lua unpacks as separate values, nils included.
pub(crate) fn pack_arguments(tuple: &impl Serialize) -> Result<Vec<u8>, Refusal> {
    let mut packed = pack(tuple)?;
    packed.remove(0);
    Ok(packed)
}
