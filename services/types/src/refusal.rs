//! Saying no with a reason that callers can branch on.

use std::{
    borrow::Cow,
    collections::{BTreeMap, HashMap},
};

pub use tonic::Code;
use tonic::Status;
use tonic_types::{ErrorDetails, StatusExt};

pub const INVALID_ARGUMENT: &str = "invalid_argument";
pub const RATE_LIMITED: &str = "rate_limited";
/// The call certainly changed nothing.
pub const NOT_DONE: &str = "unavailable";
/// The call may or may not have been applied. Retry it with the same op key.
pub const OUTCOME_UNKNOWN: &str = "outcome_unknown";

const ERROR_DOMAIN: &str = "nythros";

/// Why a call did not succeed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{reason}: {message}")]
pub struct Refusal {
    pub code: Code,
    /// A stable word such as `insufficient_balance`.
    pub reason: Cow<'static, str>,
    /// A sentence for people.
    pub message: Cow<'static, str>,
    /// What a program needs besides the reason, such as when a ban ends. It travels as `ErrorInfo.metadata`.
    pub facts: BTreeMap<String, String>,
}

impl Refusal {
    pub fn new(code: Code, reason: &'static str, message: impl Into<Cow<'static, str>>) -> Self {
        Self { code, reason: reason.into(), message: message.into(), facts: BTreeMap::new() }
    }

    pub fn invalid(message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(Code::InvalidArgument, INVALID_ARGUMENT, message)
    }

    pub fn bad_cursor() -> Self {
        Self::invalid("cursor must be the next cursor of an earlier page")
    }

    pub fn rate_limited(message: &'static str) -> Self {
        Self::new(Code::ResourceExhausted, RATE_LIMITED, message)
    }

    pub fn not_done(message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(Code::Unavailable, NOT_DONE, message)
    }

    pub fn outcome_unknown(message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(Code::Unavailable, OUTCOME_UNKNOWN, message)
    }

    pub fn internal() -> Self {
        Self::new(Code::Internal, "internal", "internal error; the service's log has the cause")
    }

    /// Names the value that the refusal is about.
    pub fn about(mut self, subject: impl AsRef<str>) -> Self {
        self.message = format!("{}: {}", self.message, subject.as_ref()).into();
        self
    }

    /// For a failure that follows a step which did change something, and so cannot say "not done".
    pub fn midway(self) -> Self {
        if self.reason == NOT_DONE { Self::outcome_unknown(self.message) } else { self }
    }

    pub fn is(&self, other: impl Into<Self>) -> bool {
        self.reason == other.into().reason
    }

    /// Whether the service weighed the request and said no, as opposed to failing to weigh it.
    pub fn is_verdict(&self) -> bool {
        !matches!(self.code, Code::Unavailable | Code::Internal | Code::Unauthenticated)
            && self.reason != AccessError::RoleNotAllowed.reason()
    }
}

impl From<Refusal> for Status {
    fn from(refusal: Refusal) -> Self {
        let details = ErrorDetails::with_error_info(
            refusal.reason.as_ref(),
            ERROR_DOMAIN,
            HashMap::from_iter(refusal.facts.clone()),
        );
        Self::with_error_details(refusal.code, refusal.to_string(), details)
    }
}

impl From<Status> for Refusal {
    fn from(status: Status) -> Self {
        // A status without a reason came from the transport, which cannot know how far the call got.
        let Some(info) = status.get_details_error_info() else {
            return Self::outcome_unknown(status.message().to_owned());
        };
        let message = status.message().split_once(": ").map_or("", |(_reason, message)| message);
        Self {
            code: status.code(),
            reason: info.reason.into(),
            message: message.to_owned().into(),
            facts: info.metadata.into_iter().collect(),
        }
    }
}

/// Refuses a text of more than `max` characters.
pub fn check_length(field: &str, text: &str, max: usize) -> Result<(), Refusal> {
    if text.len() > max && text.chars().nth(max).is_some() {
        return Err(Refusal::invalid(format!("{field} may be at most {max} characters long")));
    }
    Ok(())
}

/// Reads a `limit` field, in which 0 asks for the default.
pub fn page_size(limit: u32, default: u32, max: u32) -> Result<u32, Refusal> {
    match limit {
        0 => Ok(default),
        limit if limit <= max => Ok(limit),
        _ => Err(Refusal::invalid(format!("limit may be at most {max}"))),
    }
}

/// Declares a domain's refusals: `Variant = (gRPC code, "reason", "sentence")`.
#[macro_export]
macro_rules! refusals {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = ($code:ident, $reason:literal, $message:literal),)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($variant,)* }

        impl $name {
            pub const fn reason(self) -> &'static str {
                match self { $(Self::$variant => $reason,)* }
            }

            /// The refusal that a script names by its reason.
            pub fn decode(reason: &str) -> Option<$crate::Refusal> {
                [$(Self::$variant,)*].into_iter().find(|known| known.reason() == reason).map(Into::into)
            }

            pub fn about(self, subject: impl AsRef<str>) -> $crate::Refusal {
                $crate::Refusal::from(self).about(subject)
            }
        }

        impl From<$name> for $crate::Refusal {
            fn from(refusal: $name) -> Self {
                match refusal {
                    $($name::$variant => Self::new($crate::refusal::Code::$code, $reason, $message),)*
                }
            }
        }

        impl From<$name> for tonic::Status {
            fn from(refusal: $name) -> Self {
                $crate::Refusal::from(refusal).into()
            }
        }
    };
}

refusals! {
    /// Refusals of the caller rather than of its request.
    AccessError {
        MissingKey = (Unauthenticated, "missing_key", "send the header `authorization: Bearer <key>`"),
        WrongKey = (Unauthenticated, "wrong_key", "this service does not know the key"),
        RoleNotAllowed = (PermissionDenied, "role_not_allowed", "the key has no role that may make this call"),
    }
}
