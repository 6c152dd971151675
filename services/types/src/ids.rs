//! Ids. None can hold a brace, a space or a line break, so each is safe in a key or a Pub/Sub header.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Refusal, random_hex};

const MAX_ID_BYTES: usize = 64;
const NAME_RULE: &str = "1 to 64 characters: a letter or digit, then letters, digits or . _ # : -";
const RECORD_RULE: &str = "1 to 64 characters: a letter or digit, then letters, digits or . _ : -";

fn made_of(text: &str, punctuation: &[u8]) -> bool {
    (1..=MAX_ID_BYTES).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || punctuation.contains(&byte))
}

fn is_name(text: &str) -> bool {
    made_of(text, b"._#:-") && text.as_bytes()[0].is_ascii_alphanumeric()
}

fn is_record(text: &str) -> bool {
    is_name(text) && !text.contains('#')
}

fn is_team(text: &str) -> bool {
    text.len() <= MAX_ID_BYTES
        && text
            .strip_prefix("team-")
            .is_some_and(|digits| !digits.is_empty() && digits.bytes().all(|b| b.is_ascii_digit()))
}

macro_rules! id {
    ($(#[$doc:meta])* $name:ident, $accepts:expr, $rule:expr) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(try_from = "String")]
        pub struct $name(String);

        impl $name {
            /// Checks the format. `field` names the value in the refusal.
            pub fn parse(field: &str, text: impl Into<String>) -> Result<Self, Refusal> {
                let text = text.into();
                let accepts: fn(&str) -> bool = $accepts;
                if accepts(&text) { Ok(Self(text)) } else { Err(Refusal::invalid(format!("{field} must be {}", $rule))) }
            }

            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl TryFrom<String> for $name {
            type Error = String;

            fn try_from(text: String) -> Result<Self, String> {
                Self::parse("an id", text).map_err(|refusal| refusal.message.into_owned())
            }
        }

        impl From<$name> for String {
            fn from(id: $name) -> String {
                id.0
            }
        }

        impl AsRef<str> for $name {
            fn as_ref(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str(&self.0)
            }
        }
    };
}

id!(
    /// A uid. It never changes and is not a name.
    PlayerId, |text| made_of(text, b"_-"), "1 to 64 letters, digits, _ or -"
);
id!(TeamId, is_team, "\"team-\" followed by digits");
id!(GuildId, is_name, NAME_RULE);
id!(ChannelId, is_name, NAME_RULE);
id!(BoardId, is_name, NAME_RULE);
id!(
    /// The type of a frame that a studio pushes.
    FrameType, is_name, NAME_RULE
);
id!(
    /// The id of something in the content file: an item, currency, map, monster, NPC, quest or chain.
    ContentId, is_record, RECORD_RULE
);
id!(AuctionId, is_record, RECORD_RULE);
id!(
    /// Names a mail, and the parcel that holds its attachments.
    MailId, is_record, RECORD_RULE
);

id!(JobId, is_record, RECORD_RULE);

impl PlayerId {
    pub fn parse_list(uids: Vec<String>, max: usize) -> Result<Vec<Self>, Refusal> {
        if uids.len() > max {
            return Err(Refusal::invalid(format!("uids may hold at most {max} entries")));
        }
        uids.into_iter().map(|uid| Self::parse("each of uids", uid)).collect()
    }
}

impl AuctionId {
    pub fn random() -> Self {
        Self(format!("auc-{}", random_hex::<8>()))
    }
}

impl MailId {
    pub fn random() -> Self {
        Self(format!("mail-{}", random_hex::<8>()))
    }
}

impl ContentId {
    pub fn default_currency() -> Self {
        Self("coin".to_owned())
    }

    /// Reads an optional `currency` field.
    pub fn currency(text: String) -> Result<Self, Refusal> {
        if text.is_empty() { Ok(Self::default_currency()) } else { Self::parse("currency", text) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_keep_to_their_formats() {
        for good in ["1001", "_", "a-B_9", &"x".repeat(64)] {
            assert!(PlayerId::parse("uid", good).is_ok(), "{good:?}");
        }
        for bad in ["", "1001\n", "a b", "a:b", "{a}", "é", &"x".repeat(65)] {
            assert!(PlayerId::parse("uid", bad).is_err(), "{bad:?}");
        }
        assert!(GuildId::parse("id", "g#1:a.b").is_ok());
        assert!(GuildId::parse("id", "-g").is_err());
        assert!(MailId::parse("id", "m#1").is_err());
        assert!(TeamId::parse("id", "team-12").is_ok());
        for bad in ["team-", "team-1\n", "team--1", "12"] {
            assert!(TeamId::parse("id", bad).is_err(), "{bad:?}");
        }
    }
}
