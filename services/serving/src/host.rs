//! A gRPC server, onto which services mount themselves.

use std::{convert::Infallible, io, net::SocketAddr, process::ExitCode, time::Duration};

use anyhow::{Context, anyhow};
use nythros_proto::batch::batch_service_server::{self, BatchServiceServer};
use nythros_types::Secret;
use tokio::net::{TcpListener, TcpSocket};
use tonic::{
    Status,
    body::Body,
    server::NamedService,
    transport::{Server, server::TcpIncoming},
};
use tonic_health::ServingStatus;
use tower::Service;

use crate::{
    exchange::{self, Exchange},
    guard::{Guard, Handler, Handlers},
    keys::KeyRing,
    process::{self, Lifecycle, ProcessConfig},
};

const ACCEPT_BACKLOG: u32 = 16_384;
const KEEPALIVE_INTERVAL: Duration = Duration::from_secs(5);
const KEEPALIVE_TIMEOUT: Duration = Duration::from_secs(10);
pub(crate) const STREAM_WINDOW_BYTES: u32 = 4 << 20;
pub(crate) const CONNECTION_WINDOW_BYTES: u32 = 32 << 20;

/// What a unary handler returns.
pub type Reply<T> = Result<tonic::Response<T>, Status>;

/// Boxed where it is written, so that each binary does not compile all that it starts once more.
pub type Starting<'a> = futures_util::future::LocalBoxFuture<'a, anyhow::Result<()>>;

pub fn reply<T>(message: T) -> Reply<T> {
    Ok(tonic::Response::new(message))
}

/// Where a service listens, and whom it answers.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "gRPC server")]
pub struct ServerConfig {
    /// The address to serve gRPC on
    #[arg(long, env = "NYTHROS_LISTEN", default_value = "127.0.0.1:18290")]
    pub listen: SocketAddr,
    /// The keys to accept, as name:role:secret, comma-separated. Roles: edge, service, game-server, operator, administrator
    #[arg(long, env = "NYTHROS_KEYS", hide_env_values = true)]
    pub keys: Secret,
}

/// Opens a port, or says in one line why not.
pub fn bind(address: SocketAddr, remedy: &str) -> anyhow::Result<TcpListener> {
    let open = || -> io::Result<TcpListener> {
        let socket = if address.is_ipv4() { TcpSocket::new_v4()? } else { TcpSocket::new_v6()? };
        socket.set_reuseaddr(true)?;
        socket.bind(address)?;
        socket.listen(ACCEPT_BACKLOG)
    };
    open().map_err(|error| match error.kind() {
        io::ErrorKind::AddrInUse => {
            anyhow!("port {} is already in use; stop what holds it, or {remedy}", address.port())
        }
        _ => anyhow!("cannot listen on {address} ({error}); {remedy}"),
    })
}

pub struct Host {
    pub lifecycle: Lifecycle,
    pub address: SocketAddr,
    listener: TcpListener,
    pub keys: KeyRing,
    handlers: Handlers,
}

impl Host {
    pub fn bind(config: &ServerConfig, lifecycle: &Lifecycle) -> anyhow::Result<Self> {
        let keys = KeyRing::parse(config.keys.expose()).context("NYTHROS_KEYS")?;
        let listener = bind(config.listen, "set NYTHROS_LISTEN")?;
        let address = listener.local_addr()?;
        Ok(Self { lifecycle: lifecycle.clone(), address, listener, keys, handlers: Handlers::default() })
    }

    pub fn add<S>(&mut self, service: S)
    where
        S: Service<http::Request<Body>, Response = http::Response<Body>, Error = Infallible>,
        S: NamedService + Clone + Send + Sync + 'static,
        S::Future: Send + 'static,
    {
        self.handlers.insert(S::NAME, Handler::new(service));
    }

    /// Serves until the lifecycle is stopping, then finishes the open calls.
    pub fn start(self) -> Starting<'static> {
        Box::pin(self.serve())
    }

    async fn serve(mut self) -> anyhow::Result<()> {
        let (health, health_service) = tonic_health::server::health_reporter();
        let names: Vec<&str> = self.handlers.keys().copied().chain([""]).collect();
        for name in &names {
            health.set_service_status(name, ServingStatus::Serving).await;
        }
        self.add(health_service);
        let reflection = || {
            let builder = tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(nythros_proto::DESCRIPTORS)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
                .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET);
            let served = self.handlers.keys().chain([&batch_service_server::SERVICE_NAME]);
            served.fold(builder, |builder, name| builder.with_service_name(*name))
        };
        let (v1, v1alpha) = (reflection().build_v1()?, reflection().build_v1alpha()?);
        self.add(v1);
        self.add(v1alpha);
        let guard = Guard::new(self.handlers, self.keys);
        let exchange = Exchange { guard: guard.clone(), stopping: self.lifecycle.stopping.clone() };
        let exchange =
            BatchServiceServer::new(exchange).max_decoding_message_size(exchange::MAX_MESSAGE_BYTES);

        let unready = self.lifecycle.unready.clone();
        tokio::spawn(async move {
            unready.cancelled().await;
            for name in names {
                health.set_service_status(name, ServingStatus::NotServing).await;
            }
        });
        let serving = Server::builder()
            .http2_keepalive_interval(Some(KEEPALIVE_INTERVAL))
            .http2_keepalive_timeout(Some(KEEPALIVE_TIMEOUT))
            .initial_stream_window_size(STREAM_WINDOW_BYTES)
            .initial_connection_window_size(CONNECTION_WINDOW_BYTES)
            .max_concurrent_streams(None)
            .serve_with_incoming_shutdown(
                guard.with(batch_service_server::SERVICE_NAME, Handler::new(exchange)),
                TcpIncoming::from(self.listener).with_nodelay(Some(true)),
                self.lifecycle.stopping.clone().cancelled_owned(),
            );
        self.lifecycle.tasks.spawn(async move {
            if let Err(error) = serving.await {
                tracing::error!(%error, "the gRPC server failed");
            }
        });
        tracing::info!(address = %self.address, "serving gRPC");
        Ok(())
    }
}

#[derive(clap::Parser)]
#[command(about = None, long_about = None)]
struct ServiceSettings<C: clap::Args> {
    #[command(flatten)]
    service: C,
    #[command(flatten)]
    server: ServerConfig,
    #[command(flatten)]
    process: ProcessConfig,
}

/// The whole `main` of a service's binary.
pub fn service_main<C: clap::Args>(name: &'static str, mount: fn(C, &mut Host) -> Starting<'_>) -> ExitCode {
    let ServiceSettings { service, server, process } = process::settings(name);
    process::serve(name, &process, async |lifecycle| {
        let mut host = Host::bind(&server, lifecycle)?;
        mount(service, &mut host).await?;
        host.start().await
    })
}
