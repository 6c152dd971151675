//! Calling a service that the studio wrote.

use std::time::Duration;

use anyhow::Context;
use nythros_types::Secret;
use tonic::{
    Request, Status,
    metadata::AsciiMetadataValue,
    service::{Interceptor, interceptor::InterceptedService},
    transport::{Channel, Endpoint},
};

const TCP_KEEPALIVE: Duration = Duration::from_secs(30);

/// Pass a clone to a generated client. It is tonic's plain channel, since other servers refuse the
/// frequent pings of an [`crate::Upstream`].
pub type Extension = InterceptedService<Channel, Authorization>;

#[derive(Clone)]
pub struct Authorization(Option<AsciiMetadataValue>);

impl Interceptor for Authorization {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        if let Some(value) = &self.0 {
            request.metadata_mut().insert("authorization", value.clone());
        }
        Ok(request)
    }
}

#[derive(Clone, Debug, clap::Args)]
pub struct ExtensionConfig {
    /// Sent as a bearer key to the services that you implement
    #[arg(long, env = "NYTHROS_EXTENSION_KEY", hide_env_values = true)]
    extension_key: Option<Secret>,
}

impl ExtensionConfig {
    /// `setting` names the address in an error.
    pub fn connect(&self, setting: &str, address: &str) -> anyhow::Result<Extension> {
        let endpoint = Endpoint::from_shared(format!("http://{address}")).ok();
        let endpoint = endpoint.filter(|endpoint| endpoint.uri().port().is_some());
        let endpoint = endpoint.with_context(|| format!("{setting} must be host:port, not {address:?}"))?;
        let key = self.extension_key.as_ref().map(|key| format!("Bearer {}", key.expose()).parse());
        let key = key.transpose().context("NYTHROS_EXTENSION_KEY must be printable ASCII")?;
        let channel = endpoint
            .tcp_keepalive(Some(TCP_KEEPALIVE))
            .connect_timeout(Duration::from_secs(1))
            .connect_lazy();
        Ok(InterceptedService::new(channel, Authorization(key)))
    }
}
