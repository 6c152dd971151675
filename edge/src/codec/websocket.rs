//! WebSocket frames (RFC 6455). tungstenite reads and writes their headers.

use std::io::Cursor;

use bytes::{Buf, Bytes, BytesMut};
use tungstenite::protocol::frame::{
    FrameHeader,
    coding::{Control, Data, OpCode},
};

use super::MAX_DECODED_BYTES;

const MAX_CONTROL_BYTES: u64 = 125;

/// A whole message from the server.
pub fn message(opcode: OpCode, payload: &[u8]) -> Bytes {
    let (header, length) = (FrameHeader { opcode, ..FrameHeader::default() }, payload.len() as u64);
    let mut message = Vec::with_capacity(header.len(length) + payload.len());
    header.format(length, &mut message).expect("writing to a Vec cannot fail");
    message.extend_from_slice(payload);
    message.into()
}

#[derive(Debug, PartialEq)]
pub enum Incoming {
    /// Text or binary. One that is too long to be decoded is cut a byte past that limit.
    Message(Vec<u8>),
    Ping(Vec<u8>),
    Close,
}

#[derive(Debug, PartialEq)]
pub enum Violation {
    Protocol,
    TooBig,
}

/// The data frame that is being read.
struct Open {
    missing: usize,
    /// Turned so that it starts at the next byte.
    mask: [u8; 4],
    is_final: bool,
}

/// Puts a client's messages together. It holds only bytes that have arrived, and nothing between messages.
#[derive(Default)]
pub struct Assembler {
    unread: BytesMut,
    frame: Option<Open>,
    /// Of the message under way: its kind, and its length up to the end of the open frame.
    begun: Option<(Data, usize)>,
    payload: Vec<u8>,
}

impl Assembler {
    pub fn feed(&mut self, bytes: &[u8]) {
        self.unread.extend_from_slice(bytes);
    }

    /// `None` until more is fed.
    pub fn next(&mut self, max_message_bytes: usize) -> Result<Option<Incoming>, Violation> {
        let next = self.assemble(max_message_bytes);
        if self.unread.is_empty() {
            self.unread = BytesMut::new();
        }
        next
    }

    fn assemble(&mut self, max_message_bytes: usize) -> Result<Option<Incoming>, Violation> {
        loop {
            if let Some(frame) = &mut self.frame {
                let arrived = frame.missing.min(self.unread.len());
                let kept = arrived.min(MAX_DECODED_BYTES + 1 - self.payload.len());
                self.payload.extend(unmask(&self.unread[..kept], frame.mask));
                self.unread.advance(arrived);
                frame.mask.rotate_left(arrived % 4);
                frame.missing -= arrived;
                match self.frame.take_if(|frame| frame.missing == 0) {
                    None => return Ok(None),
                    Some(Open { is_final: true, .. }) => return self.finish().map(Some),
                    Some(_) => {}
                }
            }
            let mut cursor = Cursor::new(&self.unread);
            let Some((header, length)) = FrameHeader::parse(&mut cursor).map_err(|_| Violation::Protocol)?
            else {
                return Ok(None);
            };
            let (start, is_plain) =
                (cursor.position() as usize, !(header.rsv1 || header.rsv2 || header.rsv3));
            let mask = header.mask.filter(|_| is_plain).ok_or(Violation::Protocol)?;
            let (kind, earlier) = match (header.opcode, self.begun) {
                (OpCode::Data(kind @ (Data::Text | Data::Binary)), None) => (kind, 0),
                (OpCode::Data(Data::Continue), Some(begun)) => begun,
                (OpCode::Control(control), _) if header.is_final && length <= MAX_CONTROL_BYTES => {
                    let end = start + length as usize;
                    let Some(masked) = self.unread.get(start..end) else { return Ok(None) };
                    let payload = unmask(masked, mask).collect();
                    self.unread.advance(end);
                    match control {
                        Control::Ping => return Ok(Some(Incoming::Ping(payload))),
                        Control::Pong => continue,
                        _ => return Ok(Some(Incoming::Close)),
                    }
                }
                _ => return Err(Violation::Protocol),
            };
            if length > (max_message_bytes - earlier) as u64 {
                return Err(Violation::TooBig);
            }
            self.unread.advance(start);
            self.begun = Some((kind, earlier + length as usize));
            self.frame = Some(Open { missing: length as usize, mask, is_final: header.is_final });
        }
    }

    fn finish(&mut self) -> Result<Incoming, Violation> {
        let payload = std::mem::take(&mut self.payload);
        let is_whole_text = self.begun.take() == Some((Data::Text, payload.len()));
        if is_whole_text && str::from_utf8(&payload).is_err() {
            return Err(Violation::Protocol);
        }
        Ok(Incoming::Message(payload))
    }
}

fn unmask(masked: &[u8], mask: [u8; 4]) -> impl Iterator<Item = u8> {
    masked.iter().enumerate().map(move |(index, byte)| byte ^ mask[index % 4])
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};
    use tungstenite::protocol::frame::Frame;

    use super::*;

    fn masked(mut frame: Frame) -> Vec<u8> {
        frame.header_mut().mask = Some([1, 22, 133, 244]);
        let mut wire = Vec::new();
        frame.format(&mut wire).unwrap();
        wire
    }

    fn data(kind: Data, payload: &[u8], is_final: bool) -> Vec<u8> {
        masked(Frame::message(payload.to_vec(), OpCode::Data(kind), is_final))
    }

    #[test]
    fn what_the_rfc_forbids_is_refused() {
        let unmasked = message(OpCode::Data(Data::Text), b"a").to_vec();
        let interleaved = [data(Data::Text, b"a", false), data(Data::Text, b"b", true)].concat();
        let [compressed, reserved, split_ping] =
            [0xc1, 0x83, 0x09].map(|first| vec![first, 0x80, 0, 0, 0, 0]);
        let (stray, not_utf8) = (data(Data::Continue, b"a", true), data(Data::Text, b"\xff", true));
        let long_ping = masked(Frame::ping(vec![0; 126]));
        for wire in [unmasked, interleaved, compressed, reserved, split_ping, stray, not_utf8, long_ping] {
            let mut assembler = Assembler::default();
            assembler.feed(&wire);
            assert_eq!(assembler.next(1_000), Err(Violation::Protocol), "{wire:x?}");
        }
    }

    #[test]
    fn a_claimed_length_reserves_nothing_and_fragments_count_together() {
        let mut assembler = Assembler::default();
        assembler.feed(&data(Data::Binary, &vec![0; 1 << 20], false)[..20]);
        assert_eq!(assembler.next(1 << 20), Ok(None));
        assert!(assembler.payload.capacity() + assembler.unread.capacity() < 64);

        let wire = [data(Data::Binary, &[0; 6], false), data(Data::Continue, &[0; 5], true)].concat();
        for (limit, outcome) in [(11, Ok(Some(Incoming::Message(vec![0; 11])))), (10, Err(Violation::TooBig))]
        {
            let mut assembler = Assembler::default();
            assembler.feed(&wire);
            assert_eq!(assembler.next(limit), outcome);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn messages_survive_any_fragments_and_reads(messages in vec(vec(vec(any::<u8>(), 0..300), 1..4), 1..4), read in 1..400usize) {
            let (mut wire, mut expected) = (Vec::new(), Vec::new());
            for fragments in messages {
                for (index, fragment) in fragments.iter().enumerate() {
                    wire.extend(masked(Frame::ping(vec![index as u8; 5])));
                    expected.push(Incoming::Ping(vec![index as u8; 5]));
                    wire.extend(data(if index == 0 { Data::Binary } else { Data::Continue }, fragment, index + 1 == fragments.len()));
                }
                expected.push(Incoming::Message(fragments.concat()));
            }
            let (mut assembler, mut got) = (Assembler::default(), Vec::new());
            for piece in wire.chunks(read) {
                assembler.feed(piece);
                got.extend(std::iter::from_fn(|| assembler.next(1_000).unwrap()));
            }
            prop_assert_eq!(got, expected);
            prop_assert_eq!(assembler.payload.capacity() + assembler.unread.capacity(), 0);
        }
    }
}
