//! The gRPC contract: one module per `nythros.<domain>.v1` package, generated from `nythros/`.

mod codec;
mod journal;
mod generated {
    include!(concat!(env!("OUT_DIR"), "/packages.rs"));
}

macro_rules! export {
    ($($domain:ident),*) => { $(pub use generated::nythros::$domain::v1 as $domain;)* };
}
export!(
    access,
    auction,
    auth,
    batch,
    channel,
    chat,
    delivery,
    extension,
    feed,
    friend,
    goods,
    guild,
    leaderboard,
    ledger,
    mail,
    moderation,
    ops,
    outbox,
    parcel,
    presence,
    profile,
    quest,
    session,
    team,
    world
);

/// The encoded `FileDescriptorSet`, for reflection.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

/// One RPC and the rule that its proto gives it.
#[derive(Debug)]
pub struct Method {
    /// As in the HTTP/2 request: `/package.Service/Method`.
    pub path: &'static str,
    /// The numbers of the [`access::Role`]s that may call it.
    pub roles: &'static [i32],
    pub streaming: bool,
}

/// Every RPC of the contract.
pub const METHODS: &[Method] = include!(concat!(env!("OUT_DIR"), "/methods.rs"));
