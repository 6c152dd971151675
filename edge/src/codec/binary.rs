//! The map line's packets, version 2. Counts, lengths, keys and positions are big-endian; INT and FLOAT
//! are little-endian.

use bytes::{Buf, BufMut, TryGetError};

use super::{Malformed, vocabulary};
use crate::frame::{Fields, Frame, Value};

const MAGIC: u32 = 0x4E58_0002;
const MAX_LIST_DEPTH: u8 = 16;

const KEY_TIMESTAMP: u16 = 0xF1;
const KEY_REQUEST_ID: u16 = 0xF2;
const KEY_FRAME_TYPE: u16 = 0xF3;

const NULL: u8 = 0x00;
const INT: u8 = 0x01;
const FLOAT: u8 = 0x02;
const STRING: u8 = 0x03;
const STRING32: u8 = 0x04;
const LIST: u8 = 0x05;
const POS: u8 = 0x06;
const EMPTY_STRING: u8 = 0x07;
const TYPE_CODE: u8 = 0x08;
const TRUE: u8 = 0xF0;
const FALSE: u8 = 0xF1;

impl From<TryGetError> for Malformed {
    fn from(_: TryGetError) -> Self {
        Self::new("the packet is cut short")
    }
}

/// Reads a packet. A declared count or length reserves no memory: only bytes that are there do.
pub fn decode(mut packet: &[u8]) -> Result<Vec<Frame>, Malformed> {
    if packet.try_get_u32()? != MAGIC {
        return Err(Malformed::new("the packet does not start with 4E 58 00 02, the magic of version 2"));
    }
    let mut frames = Vec::new();
    for _ in 0..packet.try_get_u32()? {
        let length = packet.try_get_u32()?;
        frames.push(decode_frame(take(&mut packet, length as usize)?)?);
    }
    Ok(frames)
}

fn take<'a>(input: &mut &'a [u8], length: usize) -> Result<&'a [u8], TryGetError> {
    input.split_off(..length).ok_or(TryGetError { requested: length, available: input.len() })
}

fn decode_frame(mut body: &[u8]) -> Result<Frame, Malformed> {
    let (mut kind, mut request_id, mut payload) = (None, None, Fields::default());
    for _ in 0..body.try_get_u16()? {
        match body.try_get_u16()? {
            KEY_FRAME_TYPE => {
                let (tag, code) = (body.try_get_u8()?, body.try_get_u8()?);
                let name = vocabulary::frame_name(code).filter(|_| tag == TYPE_CODE);
                kind = Some(name.ok_or_else(|| Malformed::new("the frame type is not a known TYPE_CODE"))?);
            }
            KEY_REQUEST_ID => match decode_value(&mut body, 0)? {
                Value::Text(id) => request_id = Some(id),
                _ => return Err(Malformed::new("requestId must be a UTF-8 string")),
            },
            KEY_TIMESTAMP if matches!(decode_value(&mut body, 0)?, Value::Float(_)) => {}
            KEY_TIMESTAMP => return Err(Malformed::new("the timestamp must be a FLOAT")),
            code => {
                let key = vocabulary::key_name(code)
                    .ok_or_else(|| Malformed::new(format!("unknown key code {code}")))?;
                payload = payload.with(key, decode_value(&mut body, 0)?);
            }
        }
    }
    Ok(Frame {
        kind: kind.ok_or_else(|| Malformed::new("the frame has no type"))?.into(),
        request_id,
        payload,
    })
}

fn decode_value(input: &mut &[u8], depth: u8) -> Result<Value, Malformed> {
    Ok(match input.try_get_u8()? {
        NULL => Value::Null,
        TRUE => Value::Bool(true),
        FALSE => Value::Bool(false),
        INT => Value::Int(input.try_get_i64_le()?),
        FLOAT => Value::Float(input.try_get_f64_le()?),
        POS => Value::Position(input.try_get_i16()?, input.try_get_i16()?),
        EMPTY_STRING => Value::Text(String::new()),
        tag @ (STRING | STRING32) => {
            let length =
                if tag == STRING { input.try_get_u8()?.into() } else { input.try_get_u32()? as usize };
            String::from_utf8(take(input, length)?.to_vec())
                .map_or_else(|raw| Value::Bytes(raw.into_bytes()), Value::Text)
        }
        LIST if depth == MAX_LIST_DEPTH => {
            return Err(Malformed::new(format!("lists may nest at most {MAX_LIST_DEPTH} deep")));
        }
        LIST => {
            let mut elements = Vec::new();
            for _ in 0..input.try_get_u32()? {
                elements.push(decode_value(input, depth + 1)?);
            }
            Value::List(elements)
        }
        tag => return Err(Malformed::new(format!("unknown value type {tag:#04x}"))),
    })
}

pub fn encode(frames: &[Frame]) -> Vec<u8> {
    let encoded: Vec<Vec<u8>> = frames.iter().map(encode_frame).collect();
    packet(&encoded)
}

/// Joins frames from [`encode_frame`], so that one that many players see is encoded once.
pub fn packet(frames: &[impl AsRef<[u8]>]) -> Vec<u8> {
    let mut packet = Vec::with_capacity(8 + frames.iter().map(|frame| frame.as_ref().len()).sum::<usize>());
    packet.put_u32(MAGIC);
    packet.put_u32(frames.len() as u32);
    frames.iter().for_each(|frame| packet.put_slice(frame.as_ref()));
    packet
}

/// Keys outside the vocabulary are left out, since one would make a client drop the whole packet.
///
/// # Panics
/// If the frame's type is not in the vocabulary.
pub fn encode_frame(frame: &Frame) -> Vec<u8> {
    let mut out = Vec::with_capacity(96);
    out.put_bytes(0, 6);
    out.put_u16(KEY_FRAME_TYPE);
    out.put_slice(&[TYPE_CODE, vocabulary::frame_code(&frame.kind).expect("a frame type of the map line")]);
    let mut fields: u16 = 1;
    if let Some(id) = &frame.request_id {
        out.put_u16(KEY_REQUEST_ID);
        encode_string(id.as_bytes(), false, &mut out);
        fields += 1;
    }
    for (code, value) in
        frame.payload.0.iter().filter_map(|(key, value)| Some((vocabulary::key_code(key)?, value)))
    {
        out.put_u16(code);
        encode_value(value, false, &mut out);
        fields += 1;
    }
    let body_length = out.len() as u32 - 4;
    out[..4].copy_from_slice(&body_length.to_be_bytes());
    out[4..6].copy_from_slice(&fields.to_be_bytes());
    out
}

fn encode_value(value: &Value, in_list: bool, out: &mut Vec<u8>) {
    match value {
        Value::Null | Value::Object(_) => out.put_u8(NULL),
        Value::Bool(flag) => out.put_u8(if *flag { TRUE } else { FALSE }),
        Value::Int(number) => {
            out.put_u8(INT);
            out.put_i64_le(*number);
        }
        Value::Float(number) => {
            out.put_u8(FLOAT);
            out.put_f64_le(*number);
        }
        Value::Position(x, y) => {
            out.put_u8(POS);
            out.put_i16(*x);
            out.put_i16(*y);
        }
        Value::Text(text) => encode_string(text.as_bytes(), in_list, out),
        Value::Bytes(bytes) => encode_string(bytes, in_list, out),
        Value::List(elements) => {
            out.put_u8(LIST);
            out.put_u32(elements.len() as u32);
            elements.iter().for_each(|element| encode_value(element, true, out));
        }
    }
}

fn encode_string(bytes: &[u8], in_list: bool, out: &mut Vec<u8>) {
    match u8::try_from(bytes.len()) {
        Ok(0) if !in_list => out.put_u8(EMPTY_STRING),
        Ok(length) => out.put_slice(&[STRING, length]),
        Err(_) => {
            out.put_u8(STRING32);
            out.put_u32(bytes.len() as u32);
        }
    }
    out.put_slice(bytes);
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn assert_bytes(frames: &[Frame], expected: &str) {
        let expected = hex::decode(expected.replace([' ', '\n'], "")).unwrap();
        assert_eq!(encode(frames), expected);
        assert_eq!(decode(&expected).unwrap(), frames);
    }

    #[test]
    fn the_worked_examples_match_byte_for_byte() {
        assert_bytes(
            &[Frame::new("auth")
                .answering(Some("map-auth:t".into()))
                .with("token", "abc")
                .with("version", 2)],
            "4e580002 00000001 00000026 0004 00f30810 00f2030a6d61702d617574683a74 00080303616263 0054010200000000000000",
        );
        let rows = Frame::new("quest:rows")
            .with("questIds", Value::list(["q"]))
            .with("counts", Value::list([258]))
            .with("required", Value::list([300]))
            .with("completed", Value::list([false]))
            .with("rewarded", Value::list([false]));
        assert_bytes(
            &[
                Frame::new("entity_moved").with("id", "monster-2").with("position", Value::Position(-6, 300)),
                rows,
            ],
            "4e580002 00000002 0000001a 0003 00f30801 000103096d6f6e737465722d32 000306fffa012c
             00000040 0006 00f30851 004a0500000001030171 00510500000001010201000000000000
             004b0500000001012c01000000000000 004c0500000001f1 004d0500000001f1",
        );
        let sword =
            nythros_proto::goods::Stack { item_id: "sword".into(), count: 1, currency: String::new() };
        assert_bytes(
            &[Frame::new("mail:claimed")
                .with("mailId", String::from("mail-1"))
                .with("attachments", crate::routes::mail::packed(&[sword]))],
            "4e580002 00000001 0000002a 0003 00f3082b 002a03066d61696c2d31 002e0316 9182a66974656d4964a573776f7264a5636f756e7401",
        );
        assert_eq!(*vocabulary::MANIFEST_VERSION, 2971157872);
    }

    #[test]
    fn empty_strings_differ_inside_lists() {
        let frame = Frame::new("mail:list").with("title", "").with("titles", Value::list([""]));
        assert_bytes(&[frame], "4e580002 00000001 00000012 0003 00f3082a 002b07 003005000000010300");
    }

    #[test]
    fn claimed_sizes_and_depths_are_refused() {
        let in_a_move = |value: &str| {
            hex::decode(format!("4e58000200000001{:08x}000200f308110006{value}", 8 + value.len() / 2))
                .unwrap()
        };
        assert!(decode(&in_a_move(&format!("{}00", "0500000001".repeat(16)))).is_ok());
        for value in ["05ffffffff00", "04ffffffff61", "0811", "09", &format!("{}00", "0500000001".repeat(17))]
        {
            assert!(decode(&in_a_move(value)).is_err(), "{value}");
        }
    }

    fn frames() -> impl Strategy<Value = Vec<Frame>> {
        let scalar = prop_oneof![
            Just(Value::Null),
            any::<bool>().prop_map(Value::Bool),
            any::<i64>().prop_map(Value::Int),
            (-1e300..1e300).prop_map(Value::Float),
            any::<(i16, i16)>().prop_map(|(x, y)| Value::Position(x, y)),
            ".{0,300}".prop_map(Value::Text),
        ];
        let value =
            scalar.prop_recursive(3, 16, 4, |inner| prop::collection::vec(inner, 0..4).prop_map(Value::List));
        let field =
            (1..=85u16, value).prop_map(|(code, value)| (vocabulary::key_name(code).unwrap().into(), value));
        let frame = (1..=88u8, prop::option::of(".{0,20}"), prop::collection::vec(field, 0..5)).prop_map(
            |(code, request_id, fields)| Frame {
                kind: vocabulary::frame_name(code).unwrap().into(),
                request_id,
                payload: Fields(fields),
            },
        );
        prop::collection::vec(frame, 1..4)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn packets_survive_the_trip_and_no_prefix_decodes(frames in frames(), cut in any::<prop::sample::Index>()) {
            let packet = encode(&frames);
            prop_assert_eq!(decode(&packet).unwrap(), frames);
            prop_assert!(decode(&packet[..cut.index(packet.len())]).is_err());
        }

        #[test]
        fn a_damaged_packet_is_refused_or_reads_back_stably(frames in frames(), at in any::<prop::sample::Index>(), byte in any::<u8>()) {
            let mut packet = encode(&frames);
            *at.get_mut(&mut packet) = byte;
            if let Ok(frames) = decode(&packet) {
                prop_assert_eq!(encode(&decode(&encode(&frames)).unwrap()), encode(&frames));
            }
        }
    }
}
