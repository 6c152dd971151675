//! The JSON line's envelope.

use std::{fmt, io::Write, time::UNIX_EPOCH};

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{MapAccess, SeqAccess, Visitor},
};

use super::Malformed;
use crate::frame::{Fields, Frame, Value};

/// Beyond this, not every whole number is a float.
const MAX_EXACT_FLOAT: f64 = 9_007_199_254_740_992.0;

pub fn decode(message: &[u8]) -> Result<Frame, Malformed> {
    let parsed = serde_json::from_slice(message)
        .map_err(|error| Malformed::new(format!("the message is not JSON: {error}")))?;
    let envelope = match parsed {
        Value::List(mut envelopes) if envelopes.len() == 1 => envelopes.remove(0),
        parsed => parsed,
    };
    let Value::Object(Fields(fields)) = envelope else {
        return Err(Malformed::new("a message must be one envelope object, or an array holding exactly one"));
    };
    let [mut kind, mut request_id, mut timestamp, mut payload] = [const { Value::Null }; 4];
    for (key, value) in fields {
        match key.as_ref() {
            "type" => kind = value,
            "requestId" => request_id = value,
            "timestamp" => timestamp = value,
            "payload" => payload = value,
            _ => {}
        }
    }
    let request_id = match request_id {
        Value::Null => None,
        Value::Text(id) => Some(id),
        _ => return Err(Malformed::new("requestId must be a string or null")),
    };
    let is_timestamp = match timestamp {
        Value::Null | Value::Int(_) | Value::Float(_) => true,
        Value::Text(text) => text.trim().parse().is_ok_and(f64::is_finite),
        _ => false,
    };
    let payload = match payload {
        Value::Object(fields) => Some(fields),
        Value::Null | Value::List(_) => Some(Fields::default()),
        _ => None,
    };
    let cause = match (kind, payload) {
        (Value::Text(kind), _) if kind.is_empty() => "type must not be empty",
        (Value::Text(_), _) if !is_timestamp => "timestamp must be a number",
        (Value::Text(kind), Some(payload)) => return Ok(Frame { kind: kind.into(), request_id, payload }),
        (Value::Text(_), None) => "payload must be an object",
        _ => "type must be a string",
    };
    Err(Malformed { cause: cause.to_owned(), request_id })
}

pub fn decode_fields(json: &str) -> Option<Fields> {
    if let Ok(Value::Object(fields)) = serde_json::from_str(json) { Some(fields) } else { None }
}

pub fn encode(frame: &Frame) -> Vec<u8> {
    envelope(&frame.kind, frame.request_id.as_deref(), 128, |out| {
        serde_json::to_writer(out, &frame.payload).map_err(Into::into)
    })
}

pub fn encode_push(kind: &str, payload_json: &str) -> Vec<u8> {
    envelope(kind, None, payload_json.len(), |out| out.write_all(payload_json.as_bytes()))
}

fn envelope(
    kind: &str,
    request_id: Option<&str>,
    payload_bytes: usize,
    payload: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>,
) -> Vec<u8> {
    let now = UNIX_EPOCH.elapsed().unwrap_or_default();
    let write = || -> std::io::Result<Vec<u8>> {
        let mut out = Vec::with_capacity(128 + payload_bytes);
        out.write_all(b"{\"type\":")?;
        serde_json::to_writer(&mut out, kind)?;
        out.write_all(b",\"requestId\":")?;
        serde_json::to_writer(&mut out, &request_id)?;
        write!(out, ",\"timestamp\":{}.{:06},\"payload\":", now.as_secs(), now.subsec_micros())?;
        payload(&mut out)?;
        out.write_all(b"}")?;
        Ok(out)
    };
    write().expect("writing to a Vec cannot fail")
}

impl Serialize for Fields {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Bool(flag) => serializer.serialize_bool(*flag),
            Self::Int(number) => serializer.serialize_i64(*number),
            Self::Float(number) if number.fract() == 0.0 && number.abs() <= MAX_EXACT_FLOAT => {
                serializer.serialize_i64(*number as i64)
            }
            Self::Float(number) => serializer.serialize_f64(*number),
            Self::Text(text) => serializer.serialize_str(text),
            Self::Bytes(bytes) => serializer.serialize_bytes(bytes),
            Self::Position(x, y) => serializer.collect_map([("x", x), ("y", y)]),
            Self::List(elements) => serializer.collect_seq(elements),
            Self::Object(fields) => fields.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

struct AnyValue;

impl<'de> Visitor<'de> for AnyValue {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("any JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(flag.into())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(i64::try_from(number).map_or(Value::Float(number as f64), Value::Int))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| sequence.next_element().transpose()).collect::<Result<_, _>>().map(Value::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose())
            .collect::<Result<_, _>>()
            .map(|fields| Value::Object(Fields(fields)))
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn replies_keep_their_key_order_and_plain_text() {
        let frame = Frame::new("t")
            .answering(Some("r7".into()))
            .with("b", "é/\"")
            .with("a", Value::list([300.0, 0.5]));
        let text = String::from_utf8(encode(&frame)).unwrap();
        assert!(text.starts_with(r#"{"type":"t","requestId":"r7","timestamp":1"#), "{text}");
        assert!(text.ends_with(r#","payload":{"b":"é/\"","a":[300,0.5]}}"#), "{text}");
    }

    #[test]
    fn only_integer_literals_are_integers() {
        let frame = decode(br#"[{"type":"t","timestamp":"1.5","payload":{"a":2,"b":2.0,"c":"2","d":9223372036854775808,"e":null}}]"#).unwrap();
        assert_eq!(frame.payload.int("a"), Ok(2));
        assert!(["b", "c", "d", "e"].iter().all(|key| frame.payload.int(key).is_err()));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_text_survives_the_trip(kind in ".+", request_id in prop::option::of(".*"), text in r#"[\x00-\x7f\u{80}-\u{10ffff}]*"#, number in any::<i64>()) {
            let frame = Frame { kind: kind.into(), request_id, payload: Fields::default().with("text", text).with("list", Value::list([number])) };
            prop_assert_eq!(decode(&encode(&frame)).unwrap(), frame);
        }
    }
}
