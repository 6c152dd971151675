//! What every process needs around its own work.
//!
//! - [`process`]: settings, logs, the runtime, signals and one-line errors.
//! - [`admin`]: probes and metrics over HTTP. [`pages`]: built-in web pages.
//! - [`Host`]: a gRPC server with health, reflection, caller keys, deadlines and load shedding.
//! - [`Upstream`]: a gRPC connection that spreads calls over the live copies of a service.
//! - [`json`]: any call of the contract, with JSON for its messages.
//! - [`Herald`]: a service's pushes to players.
//! - [`Extension`]: a connection to a service that the studio wrote.

pub mod admin;
mod exchange;
mod extension;
mod guard;
mod herald;
mod host;
pub mod json;
mod keys;
pub mod pages;
pub mod process;
mod upstream;

pub use extension::{Extension, ExtensionConfig};
pub use herald::Herald;
pub use host::{Host, Reply, ServerConfig, Starting, bind, reply, service_main};
pub use keys::{Caller, KeyRing, split};
pub use upstream::{ClientConfig, Upstream, settle};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
