//! prost, with small buffers. tonic's own codec starts each call with 8 KiB for each direction, which
//! pushes a thousand open calls out of the CPU's caches.

use std::marker::PhantomData;

use prost::Message;
use tonic::codec::{BufferSettings, Codec};
use tonic_prost::{ProstDecoder, ProstEncoder};

/// Buffers grow from here as a message needs.
const INITIAL_BYTES: usize = 256;
/// A stream's waiting messages are sent together up to this size.
const BATCH_BYTES: usize = 32 << 10;

#[derive(Default)]
pub struct SmallBuffers<Sent, Received>(PhantomData<(Sent, Received)>);

impl<Sent: Message + 'static, Received: Message + Default + 'static> Codec for SmallBuffers<Sent, Received> {
    type Encode = Sent;
    type Decode = Received;
    type Encoder = ProstEncoder<Sent>;
    type Decoder = ProstDecoder<Received>;

    fn encoder(&mut self) -> Self::Encoder {
        ProstEncoder::new(BufferSettings::new(INITIAL_BYTES, BATCH_BYTES))
    }

    fn decoder(&mut self) -> Self::Decoder {
        ProstDecoder::new(BufferSettings::new(INITIAL_BYTES, BATCH_BYTES))
    }
}
