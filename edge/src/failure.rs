//! A service's refusal, as the client protocol words it.

use nythros_types::{
    Refusal,
    refusal::{INVALID_ARGUMENT, RATE_LIMITED},
};
use tonic::Code;

use crate::frame::Frame;

/// The most of a client's own text that an error repeats.
const MAX_QUOTED_CHARS: usize = 200;

pub fn error(code: i32, message: impl Into<String>) -> Frame {
    Frame::new("error").with("code", code).with("message", message.into())
}

pub fn unknown_type(request: Frame) -> Frame {
    let kind: String = request.kind.chars().take(MAX_QUOTED_CHARS).collect();
    error(404, format!("unknown type: {kind}")).answering(request.request_id)
}

/// How a route reports a refusal.
#[derive(Clone, Copy)]
pub enum Style {
    /// `<type> {code, message}` with a numeric code.
    Coded(&'static str),
    Combat,
    Economy,
    Quest,
}

impl Style {
    pub fn frame(self, request_kind: &str, refusal: Refusal) -> Frame {
        let reason = refusal.reason.as_ref();
        let has_own_frame = matches!(reason, "no_available_channel" | "token_issue_failed");
        if reason == RATE_LIMITED || (!refusal.is_verdict() && !has_own_frame) {
            let (code, message) = code_and_message(&refusal);
            return error(code, message);
        }
        match self {
            Self::Coded(kind) => refused(kind, refusal),
            Self::Combat => combat_error("invalid_target", prose(&refusal)),
            Self::Economy => {
                let is_bad_argument = match reason {
                    "unknown_item" | "not_equipment" | "insufficient_items" | "slot_empty" => {
                        request_kind != "mail:send"
                    }
                    _ => (reason, request_kind) == ("overflow", "economy:deposit"),
                };
                let code = if is_bad_argument { INVALID_ARGUMENT } else { reason };
                with_facts(result("economy:result", request_kind, code, prose(&refusal)), &refusal)
            }
            Self::Quest if reason == INVALID_ARGUMENT => {
                result("quest:result", request_kind, reason, prose(&refusal))
            }
            Self::Quest => {
                let code = if reason == "quest_not_found" { "not_ready" } else { reason };
                result("quest:result", request_kind.trim_start_matches("quest:"), code, prose(&refusal))
            }
        }
    }
}

/// `<kind> {code, message}`, and the refusal's facts.
pub fn refused(kind: &'static str, refusal: Refusal) -> Frame {
    let (code, message) = code_and_message(&refusal);
    let message = if (kind, code) == ("chat:error", 404) { message.replace('_', " ") } else { message };
    with_facts(Frame::new(kind).with("code", code).with("message", message), &refusal)
}

fn with_facts(frame: Frame, refusal: &Refusal) -> Frame {
    let until = refusal.facts.get("until").and_then(|until| until.parse::<i64>().ok());
    frame.with_some("note", refusal.facts.get("note").cloned()).with_some("until", until)
}

pub fn combat_error(code: &str, message: String) -> Frame {
    Frame::new("combat:error").with("code", code).with("message", message)
}

pub fn result(kind: &'static str, op: &str, code: &str, message: impl Into<String>) -> Frame {
    Frame::new(kind).with("op", op).with("code", code).with("message", message.into())
}

/// The numeric code follows the gRPC code, and the message is the reason unless the protocol has its own words.
pub fn code_and_message(refusal: &Refusal) -> (i32, String) {
    let reason = refusal.reason.as_ref();
    match reason {
        INVALID_ARGUMENT | "unknown_map" | "unknown_scope" => return (400, prose(refusal)),
        "wrong_credentials" | "locked_out" => return (401, prose(refusal)),
        "channel_not_assigned" => return (403, prose(refusal)),
        "invite_not_for_you" => return (403, reason.replace('_', " ")),
        RATE_LIMITED => return (429, reason.to_owned()),
        "token_issue_failed" => return (500, reason.replace('_', " ")),
        "no_available_channel" => return (503, reason.replace('_', " ")),
        _ => {}
    }
    let code = match refusal.code {
        Code::Unavailable => 503,
        _ if !refusal.is_verdict() => {
            tracing::error!(%refusal, "a call failed");
            return (500, "internal error".to_owned());
        }
        Code::InvalidArgument | Code::OutOfRange => 400,
        Code::PermissionDenied => 403,
        Code::NotFound => 404,
        _ => 409,
    };
    (code, reason.to_owned())
}

/// The refusal's sentence, with the field that it starts with spelt as clients send it.
fn prose(refusal: &Refusal) -> String {
    let (field, rest) = refusal.message.split_at(refusal.message.find(' ').unwrap_or(0));
    let mut words = field.split('_');
    let mut sentence = words.next().unwrap_or_default().to_owned();
    for mut letters in words.map(str::chars) {
        sentence
            .extend(letters.next().map(|initial| initial.to_ascii_uppercase()).into_iter().chain(letters));
    }
    sentence.extend(rest.chars().take(MAX_QUOTED_CHARS));
    sentence
}
