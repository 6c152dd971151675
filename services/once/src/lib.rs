//! Changes that happen exactly once, however often they are asked for.
//!
//! - [`Op`]: a caller's key. The script that applies a change stores its outcome under the key, and a
//!   repeat gets that outcome back.
//! - [`Outbox`]: effects on other services, committed with the change and retried until acknowledged.

mod op;
mod outbox;
mod parked;

use std::time::Duration;

pub use op::{Op, OpError, OpName, OpState, script};
pub use outbox::{Courier, News, Outbox};
pub use parked::{list_outboxes, resolve_parked};

/// How long outcomes are remembered.
#[derive(Clone, Copy, Debug, clap::Args)]
#[command(next_help_heading = "Op keys")]
pub struct Retention {
    /// Seconds for which an op key's outcome is kept, and an outbox entry retried. Set it alike in every service
    #[arg(long, env = "NYTHROS_OP_RETENTION_SECONDS", default_value_t = 72 * 3600, value_parser = clap::value_parser!(u32).range(10..))]
    pub op_retention_seconds: u32,
}

impl Retention {
    /// For keys that start with `~`: those that a program makes up and retries only briefly.
    pub const TRANSIENT: Duration = Duration::from_secs(600);

    pub fn duration(self) -> Duration {
        Duration::from_secs(self.op_retention_seconds.into())
    }
}
