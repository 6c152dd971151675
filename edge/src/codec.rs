//! The two forms of a frame.

pub mod binary;
pub mod json;
pub mod vocabulary;
pub mod websocket;

use bytes::Bytes;
use tungstenite::protocol::frame::coding::{Data, OpCode};

use crate::frame::Frame;

/// Larger messages get an error without being decoded.
pub const MAX_DECODED_BYTES: usize = 1 << 20;
pub const MAX_REQUEST_ID_BYTES: usize = 1_024;

/// Why a message holds no request.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{cause}")]
pub struct Malformed {
    pub cause: String,
    /// Set if that much could be read.
    pub request_id: Option<String>,
}

impl Malformed {
    fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), request_id: None }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Codec {
    Json,
    Binary,
}

impl Codec {
    pub fn decode_request(self, message: &[u8]) -> Result<Frame, Malformed> {
        if message.len() > MAX_DECODED_BYTES {
            return Err(Malformed::new(format!("a message may be at most {MAX_DECODED_BYTES} bytes long")));
        }
        let decoded = match self {
            Self::Json => json::decode(message),
            Self::Binary => match <[Frame; 1]>::try_from(binary::decode(message)?) {
                Ok([frame]) => Ok(frame),
                Err(_) => Err(Malformed::new("a client's packet must hold exactly one frame")),
            },
        };
        let request_id =
            decoded.as_ref().map_or_else(|malformed| &malformed.request_id, |frame| &frame.request_id);
        if request_id.as_ref().is_some_and(|id| id.len() > MAX_REQUEST_ID_BYTES) {
            return Err(Malformed::new(format!(
                "requestId may be at most {MAX_REQUEST_ID_BYTES} bytes long"
            )));
        }
        decoded
    }

    /// A whole WebSocket message, ready to be written to any number of sockets.
    pub fn encode(self, frame: &Frame) -> Bytes {
        match self {
            Self::Json => websocket::message(OpCode::Data(Data::Text), &json::encode(frame)),
            Self::Binary => {
                websocket::message(OpCode::Data(Data::Binary), &binary::encode(std::slice::from_ref(frame)))
            }
        }
    }

    /// The same for a push whose payload is already JSON. `None` if this line cannot carry it.
    pub fn encode_push(self, kind: String, payload_json: &str) -> Option<Bytes> {
        match self {
            Self::Json => {
                Some(websocket::message(OpCode::Data(Data::Text), &json::encode_push(&kind, payload_json)))
            }
            Self::Binary => {
                vocabulary::frame_code(&kind)?;
                Some(self.encode(&Frame {
                    kind: kind.into(),
                    request_id: None,
                    payload: json::decode_fields(payload_json)?,
                }))
            }
        }
    }
}
