//! What a job is to do. docs/support.md gives the format.

use std::collections::HashSet;

use jiff::Timestamp;
use nythros_types::{Amount, ContentId, JobId, Letter, PlayerId, Refusal, goods::MAX_STACKS};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use crate::MAX_INPUT_BYTES;

const FORMAT: u32 = 1;
pub const MAX_LISTED_PLAYERS: usize = 1_000_000;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Plan {
    Grant(Grant),
    TakeBack {
        job: JobId,
    },
    ExportPlayer {
        uid: PlayerId,
    },
    ExportJournal {
        #[serde(default)]
        from_ms: i64,
        /// 0 is when the job was submitted.
        #[serde(default)]
        to_ms: i64,
    },
    Erase {
        uid: PlayerId,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Grant {
    pub to: Recipients,
    pub title: String,
    #[serde(default)]
    pub body: String,
    pub attachments: Vec<Attachment>,
    #[serde(default)]
    pub include_unknown: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Recipients {
    Everyone,
    List(Vec<PlayerId>),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Attachment {
    /// An item or a currency.
    pub item: ContentId,
    pub count: Amount,
}

impl Plan {
    pub fn parse(json: &str) -> Result<Self, Refusal> {
        let invalid =
            |cause: &dyn std::fmt::Display| Refusal::invalid(format!("the plan is not valid: {cause}"));
        if json.len() > MAX_INPUT_BYTES {
            return Err(invalid(&format!("it may be at most {MAX_INPUT_BYTES} bytes long")));
        }
        let mut fields: Map<String, Value> = serde_json::from_str(json).map_err(|error| invalid(&error))?;
        if fields.remove("format") != Some(FORMAT.into()) {
            return Err(invalid(&format!("its format must be {FORMAT}")));
        }
        if fields.keys().any(|name| name == "author" || name.starts_with("approv")) {
            return Err(invalid(&"its author and its approval come from operators' keys"));
        }
        if fields.len() != 1 {
            let names: Vec<_> = fields.keys().take(10).collect();
            return Err(invalid(&format!(
                "beside its format it has one field, the kind of job, and not {names:?}"
            )));
        }
        let plan: Self = serde_json::from_value(fields.into()).map_err(|error| invalid(&error))?;
        plan.check().map(|()| plan).map_err(|refusal| invalid(&refusal.message))
    }

    fn check(&self) -> Result<(), Refusal> {
        match self {
            Self::Grant(Grant { to, title, body, attachments, .. }) => {
                Letter::parse("", title.clone(), body.clone())?;
                let ids: HashSet<_> = attachments.iter().map(|attachment| &attachment.item).collect();
                if !(1..=MAX_STACKS).contains(&attachments.len()) || ids.len() < attachments.len() {
                    return Err(Refusal::invalid(format!(
                        "attachments must be 1 to {MAX_STACKS} different items"
                    )));
                }
                if matches!(to, Recipients::List(uids) if !(1..=MAX_LISTED_PLAYERS).contains(&uids.len())) {
                    return Err(Refusal::invalid(format!(
                        "a list must have 1 to {MAX_LISTED_PLAYERS} entries"
                    )));
                }
            }
            Self::ExportJournal { from_ms, to_ms } if *from_ms < 0 || (*to_ms != 0 && to_ms <= from_ms) => {
                return Err(Refusal::invalid("the period must end after it starts"));
            }
            _ => {}
        }
        Ok(())
    }

    /// One text for each plan, however it was spaced or ordered.
    pub fn to_json(&self) -> String {
        let kind = serde_json::to_string(self).expect("a plan has only text keys");
        format!("{{\"format\":{FORMAT},{}", &kind[1..])
    }

    /// Reads what `to_json` wrote.
    pub fn stored(json: &str) -> Result<Self, Refusal> {
        let kind = format!("{{{}", json.split_once(',').unwrap_or_default().1);
        serde_json::from_str(&kind)
            .map_err(|error| nythros_storage::fault("cannot read a stored plan", error))
    }

    pub fn fingerprint(json: &str) -> String {
        hex::encode(Sha256::digest(json))
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Grant(_) => "grant",
            Self::TakeBack { .. } => "take_back",
            Self::ExportPlayer { .. } => "export_player",
            Self::ExportJournal { .. } => "export_journal",
            Self::Erase { .. } => "erase",
        }
    }

    pub fn summary(&self) -> String {
        let time = |ms: i64, open_end: &str| match Timestamp::from_millisecond(ms) {
            Ok(time) if ms != 0 => time.to_string(),
            _ => open_end.to_owned(),
        };
        match self {
            Self::Grant(Grant { to, attachments, .. }) => {
                let goods: Vec<_> =
                    attachments.iter().map(|each| format!("{} {}", each.count.get(), each.item)).collect();
                let to =
                    if matches!(to, Recipients::Everyone) { "everyone" } else { "each player of a list" };
                format!("Grant {} to {to}", goods.join(", "))
            }
            Self::TakeBack { job } => format!("Take back {job}"),
            Self::ExportPlayer { uid } => format!("Export the player {uid}"),
            Self::ExportJournal { from_ms, to_ms } => {
                format!(
                    "Export the journal from {} until {}",
                    time(*from_ms, "its start"),
                    time(*to_ms, "now")
                )
            }
            Self::Erase { uid } => format!("Erase the player {uid}"),
        }
    }
}
