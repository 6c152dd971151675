//! How an operator command reaches a running service.

use nythros_serving::{ClientConfig, Upstream};
use nythros_types::{Refusal, Secret};
use tonic::{Code, Status};

use crate::dev;

#[derive(clap::Args)]
pub struct Remote {
    /// The service, as host:port [default: that of `nythros dev`]
    #[arg(long, global = true, env = "NYTHROS_ADDRESS")]
    address: Option<String>,
    /// Reach a `nythros dev` that was started with this port offset
    #[arg(long, global = true, env = "NYTHROS_PORT_OFFSET", default_value_t = 0, value_parser = dev::port_offset())]
    port_offset: u16,
    /// An operator's key [default: that of `nythros dev`]
    #[arg(long, global = true, env = "NYTHROS_KEY", hide_env_values = true, default_value = dev::KEY, hide_default_value = true)]
    key: Secret,
}

impl Remote {
    fn address(&self) -> String {
        self.address.clone().unwrap_or_else(|| format!("127.0.0.1:{}", dev::GRPC_PORT + self.port_offset))
    }

    pub fn connect(&self, service: &str) -> anyhow::Result<Upstream> {
        ClientConfig { key: self.key.clone() }.connect_plain(service, &self.address())
    }

    /// A failed call, with what to do about it.
    pub fn explain(&self, status: Status) -> anyhow::Error {
        let refusal = Refusal::from(status);
        let remedy = match refusal.code {
            Code::Unauthenticated | Code::PermissionDenied if !refusal.is_verdict() => {
                "; give an operator's key in NYTHROS_KEY"
            }
            _ if refusal.is_verdict() => return anyhow::anyhow!("{}", refusal.message),
            Code::Unavailable => "; start it, or correct --address",
            _ => "",
        };
        anyhow::anyhow!("{} ({}){remedy}", refusal.message, self.address())
    }
}
