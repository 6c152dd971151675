//! Lua scripts, and the MessagePack that carries their arguments and results.
//!
//! A script file is the body of a function. It gets its arguments as `...`, and returns a value, or
//! `nil` and a reason with an optional subject after a space. MessagePack keeps integers exact up to
//! 2^53, which JSON in Redis does not.

use std::sync::Arc;

use nythros_types::Refusal;
use serde::{Serialize, de::DeserializeOwned};

use crate::fault;

const PRELUDE: &str = include_str!("../lua/prelude.lua");
const TURNS: &str = include_str!("../lua/turns.lua");

const USUAL_RECORD_BYTES: usize = 192;

/// Gives the refusal for a reason that a script returns.
pub type Refusals = fn(&str) -> Option<Refusal>;

/// What a call shares with those that wait beside it.
#[derive(Clone, Copy)]
pub(crate) enum Sharing {
    Nothing,
    ReplyOfEqualRead,
    Run { own_keys: usize },
}

pub struct Script {
    flags: &'static str,
    /// The includes and the body.
    text: String,
    runner: &'static str,
    refusals: Refusals,
    pub(crate) sharing: Sharing,
    pub(crate) hash: Arc<str>,
}

impl Script {
    /// A script that may write. Out of memory, Redis refuses it before its first line.
    pub fn writing(includes: &[&str], body: &str, refusals: Refusals) -> Self {
        Self::new("", includes, body, "run", refusals)
    }

    /// The same, where `runner` names a Lua function of an include, which is handed the body.
    pub fn writing_through(runner: &'static str, includes: &[&str], body: &str, refusals: Refusals) -> Self {
        Self::new("", includes, body, runner, refusals)
    }

    /// A script that frees memory, and so must run when there is none left.
    pub fn freeing(body: &str) -> Self {
        Self::new(" flags=allow-oom", &[], body, "run", |_| None)
    }

    pub fn reading(includes: &[&str], body: &str, refusals: Refusals) -> Self {
        Self::new(" flags=no-writes", includes, body, "run", refusals)
    }

    /// A read that many callers make alike. Those who wait together share one reply.
    pub fn popular(includes: &[&str], body: &str, refusals: Refusals) -> Self {
        Self::reading(includes, body, refusals).sharing(Sharing::ReplyOfEqualRead)
    }

    /// Lets calls that wait together take turns in one run, if their keys differ only in the last `own_keys`.
    /// The includes run once for them all, so they must keep nothing of one call for the next.
    pub fn joint(self, own_keys: usize) -> Self {
        self.sharing(Sharing::Run { own_keys })
    }

    fn new(
        flags: &'static str,
        includes: &[&str],
        body: &str,
        runner: &'static str,
        refusals: Refusals,
    ) -> Self {
        let text = format!("{}local function body(...)\n{body}end\n", includes.concat());
        Self { flags, text, runner, refusals, sharing: Sharing::Nothing, hash: "".into() }
            .sharing(Sharing::Nothing)
    }

    fn sharing(mut self, sharing: Sharing) -> Self {
        self.sharing = sharing;
        self.hash = redis::Script::new(&self.source()).get_hash().into();
        self
    }

    pub(crate) fn source(&self) -> String {
        let Self { flags, text, runner, .. } = self;
        match self.sharing {
            Sharing::Run { own_keys } => format!(
                "#!lua{flags}\n{PRELUDE}local OWN_KEYS = {own_keys}\n{TURNS}{text}return take_turns({runner}, body)\n"
            ),
            _ => format!("#!lua{flags}\n{PRELUDE}{text}return {runner}(body)\n"),
        }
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
    let mut packed = Vec::with_capacity(USUAL_RECORD_BYTES);
    rmp_serde::encode::write_named(&mut packed, value)
        .map_err(|error| fault("cannot encode a record", error))?;
    Ok(packed)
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
