//! The text of a mail.

use serde::{Deserialize, Serialize};

use crate::{PlayerId, Refusal, check_length, refusals};

const MAX_BODY_CHARS: usize = 10_000;

refusals! {
    /// Why a letter is not let through. Whichever script would have stored it records the reason under its op key.
    LetterError {
        SelfNotAllowed = (InvalidArgument, "self_not_allowed", "the recipient is the sender"),
        PlayerNotFound = (NotFound, "player_not_found", "there is no such player"),
        Blocked = (PermissionDenied, "blocked", "one of the two blocks the other"),
        Muted = (PermissionDenied, "muted", "the player is muted"),
        TooManyMails = (ResourceExhausted, "too_many_mails", "the player has sent too many mails"),
        TextRefused = (InvalidArgument, "text_refused", "the text did not pass the filter"),
        MailboxFull = (ResourceExhausted, "mailbox_full", "the mailbox has reached its limit"),
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Letter {
    pub from: PlayerId,
    pub title: String,
    pub body: String,
    /// Anyone else's `from` is only a label.
    #[serde(default)]
    pub by_player: bool,
}

impl Letter {
    pub const MAX_TITLE_CHARS: usize = 200;
    pub const MAX_PLAYER_BODY_CHARS: usize = 2_000;

    pub fn parse(from_uid: &str, title: String, body: String) -> Result<Self, Refusal> {
        check_length("title", &title, Self::MAX_TITLE_CHARS)?;
        check_length("body", &body, MAX_BODY_CHARS)?;
        Ok(Self {
            from: PlayerId::parse("from_uid", if from_uid.is_empty() { "system" } else { from_uid })?,
            title,
            body,
            by_player: false,
        })
    }
}
