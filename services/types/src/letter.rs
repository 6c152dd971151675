//! The text of a mail.

use serde::{Deserialize, Serialize};

use crate::{PlayerId, Refusal, check_length};

const MAX_TITLE_CHARS: usize = 200;
const MAX_BODY_CHARS: usize = 10_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Letter {
    pub from: PlayerId,
    pub title: String,
    pub body: String,
}

impl Letter {
    pub fn parse(from_uid: &str, title: String, body: String) -> Result<Self, Refusal> {
        check_length("title", &title, MAX_TITLE_CHARS)?;
        check_length("body", &body, MAX_BODY_CHARS)?;
        Ok(Self {
            from: PlayerId::parse("from_uid", if from_uid.is_empty() { "system" } else { from_uid })?,
            title,
            body,
        })
    }
}
