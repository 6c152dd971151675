use nythros_proto::auth as proto;
use serde::{Deserialize, Serialize};

use crate::{Refusal, check_length, now_ms};

const MAX_NOTE_CHARS: usize = 500;

/// A ban or a mute.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sanction {
    pub note: String,
    /// Unix milliseconds, or 0 for good.
    pub until: i64,
}

impl Sanction {
    /// From now on. No seconds means for good.
    pub fn lasting(seconds: u32, note: String) -> Result<Self, Refusal> {
        check_length("note", &note, MAX_NOTE_CHARS)?;
        Ok(Self { note, until: if seconds == 0 { 0 } else { now_ms() + 1_000 * i64::from(seconds) } })
    }

    pub fn is_in_force(&self) -> bool {
        self.until == 0 || self.until > now_ms()
    }

    /// Tells the player why, and for how long.
    pub fn explain(self, refusal: impl Into<Refusal>) -> Refusal {
        let facts = [("note".to_owned(), self.note), ("until".to_owned(), self.until.to_string())];
        Refusal { facts: facts.into(), ..refusal.into() }
    }
}

impl From<Sanction> for proto::Sanction {
    fn from(Sanction { note, until }: Sanction) -> Self {
        Self { note, until_ms: until }
    }
}
