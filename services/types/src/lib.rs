//! The values that cross service boundaries, each checked once where it enters.
//!
//! - [`ids`]: player, guild, board and other ids, which are safe to put in a Redis key.
//! - [`goods`]: amounts, and stacks of items or money.
//! - [`refusal`]: a stable reason for saying no, and its form as a gRPC status.

pub mod goods;
pub mod ids;
mod letter;
mod progress;
pub mod refusal;
mod sanction;
mod secret;

use std::net::{IpAddr, Ipv6Addr};

pub use goods::{Amount, Asset, Slot, Stack};
pub use ids::{
    AuctionId, BoardId, ChannelId, ContentId, FrameType, GuildId, JobId, MailId, PlayerId, TeamId,
};
pub use letter::{Letter, LetterError};
pub use progress::{Progress, QuestKind};
pub use refusal::{Refusal, check_length, page_size};
pub use sanction::Sanction;
pub use secret::Secret;

/// One household holds a whole IPv6 /64, so limits count that as one address.
pub fn network_of(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() & (u128::MAX << 64)).into(),
        address => address,
    }
}

/// The wall clock, in Unix milliseconds.
pub fn now_ms() -> i64 {
    std::time::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_millis() as i64)
}

/// `BYTES` random bytes from a cryptographic generator, as lower-case hex.
pub fn random_hex<const BYTES: usize>() -> String {
    hex::encode(rand::random::<[u8; BYTES]>())
}
