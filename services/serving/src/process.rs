//! The life of a process, from its settings to its exit code.

use std::{net::SocketAddr, process::ExitCode, time::Duration};

use clap::{Parser, error::ErrorKind};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nythros_telemetry::{
    logs::{self, LogFormat, parse_filter},
    traces,
};
use nythros_types::Refusal;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

/// How long open work may take to finish once the process is stopping.
const FINISH_DEADLINE: Duration = Duration::from_secs(20);
const CHORE_INTERVAL: Duration = Duration::from_secs(1);

/// Settings that every process has.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Process")]
pub struct ProcessConfig {
    /// Which logs to write, such as `debug` or `warn,nythros_social=debug`
    #[arg(long, env = "NYTHROS_LOG", default_value = "info", value_parser = parse_filter)]
    pub log: String,
    /// The form of log lines, which go to standard error
    #[arg(long, env = "NYTHROS_LOG_FORMAT", default_value = "json")]
    pub log_format: LogFormat,
    /// Worker threads. One costs the least CPU per call; add copies before threads
    #[arg(long, env = "NYTHROS_THREADS", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=256))]
    pub threads: u16,
    /// Seconds between turning unready on SIGTERM and refusing new work, for load balancers to notice
    #[arg(long, env = "NYTHROS_UNREADY_SECONDS", default_value_t = 0)]
    pub unready_seconds: u16,
    /// The address to serve /metrics, /livez and /readyz on, over HTTP
    #[arg(long, env = "NYTHROS_ADMIN_LISTEN")]
    pub admin_listen: Option<SocketAddr>,
}

/// The stages of a server's life, each a token that is cancelled when it is reached, and the work to wait for.
#[derive(Clone, Default)]
pub struct Lifecycle {
    pub ready: CancellationToken,
    /// Health checks fail, and calls are still served.
    pub unready: CancellationToken,
    /// Listeners close and streams end.
    pub stopping: CancellationToken,
    pub tasks: TaskTracker,
}

impl Lifecycle {
    /// Runs background work until the process is stopping.
    pub fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        tokio::spawn(self.stopping.clone().run_until_cancelled_owned(work));
    }

    /// Does a chore each second until the process is stopping, and at once again while it says that more is due.
    pub fn keep_up<F>(&self, what: &'static str, mut chore: impl FnMut() -> F + Send + 'static)
    where
        F: Future<Output = Result<bool, Refusal>> + Send,
    {
        self.spawn(async move {
            let mut outcome = Ok(false);
            loop {
                if outcome != Ok(true) {
                    tokio::time::sleep(CHORE_INTERVAL).await;
                }
                let was_failing = outcome.is_err();
                outcome = chore().await;
                if let (Err(cause), false) = (&outcome, was_failing) {
                    tracing::warn!(%cause, "cannot {what}; retrying");
                }
            }
        });
    }

    /// Stops, and waits for the tracked tasks.
    pub async fn stop(&self) {
        self.unready.cancel();
        self.stopping.cancel();
        self.tasks.close();
        if tokio::time::timeout(FINISH_DEADLINE, self.tasks.wait()).await.is_err() {
            tracing::warn!("stopped with work still open");
        }
    }
}

/// Parses flags and their environment twins. A bad one ends the process with one line.
pub fn settings<T: Parser>(name: &'static str) -> T {
    let parsed = T::command().name(name).version(env!("CARGO_PKG_VERSION")).try_get_matches();
    parsed.and_then(|matches| T::from_arg_matches(&matches)).unwrap_or_else(|error| match error.kind() {
        ErrorKind::DisplayHelp
        | ErrorKind::DisplayVersion
        | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => error.exit(),
        _ => {
            eprintln!("{name}: {}", one_line(&error));
            std::process::exit(2)
        }
    })
}

/// A usage error without its usage text.
pub fn one_line(error: &clap::Error) -> String {
    let text = error.to_string();
    let first_paragraph = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    let words: Vec<&str> = first_paragraph.split_whitespace().collect();
    format!("{}; --help lists each flag and its NYTHROS_* variable", words.join(" "))
}

/// Sets up logs and the runtime, runs `main`, and turns its error into one line and an exit code.
pub fn run(name: &str, config: &ProcessConfig, main: crate::Starting<'_>) -> ExitCode {
    logs::start(&config.log, config.log_format);
    // reqwest, which exports traces, reaches S3 and fetches JWT keys, does not choose its cryptography by itself.
    #[allow(deprecated, reason = "the alternative is a second cryptography library, in C")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    // The usual soft limit of 1,024 files is far below an edge's sockets.
    if let Ok((_, hard)) = getrlimit(Resource::RLIMIT_NOFILE) {
        let _ = setrlimit(Resource::RLIMIT_NOFILE, hard, hard);
    }
    let runtime = match config.threads {
        1 => tokio::runtime::Builder::new_current_thread().enable_all().build(),
        threads => {
            tokio::runtime::Builder::new_multi_thread().worker_threads(threads.into()).enable_all().build()
        }
    };
    let outcome = runtime.map_err(Into::into).and_then(|runtime| {
        let outcome = runtime.block_on(async {
            traces::start(name)?;
            let outcome = main.await;
            traces::finish().await;
            outcome
        });
        runtime.shutdown_background();
        outcome
    });
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{name}: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// Starts listening for SIGTERM, SIGINT and SIGHUP. The future ends at the first.
pub fn termination() -> std::io::Result<impl Future<Output = ()>> {
    let [mut terminate, mut interrupt, mut hangup] =
        [signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?, signal(SignalKind::hangup())?];
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
            _ = hangup.recv() => {}
        }
    })
}

/// Starts a server with `start`, serves until a signal, then stops in stages.
pub fn serve(
    name: &str,
    config: &ProcessConfig,
    start: impl AsyncFnOnce(&Lifecycle) -> anyhow::Result<()>,
) -> ExitCode {
    run(
        name,
        config,
        Box::pin(async {
            let mut terminated = std::pin::pin!(termination()?);
            let lifecycle = Lifecycle::default();
            if let Some(address) = config.admin_listen {
                crate::admin::start(address, &lifecycle, axum::Router::new())?;
            }
            tokio::select! {
                started = start(&lifecycle) => started?,
                () = &mut terminated => return Ok(()),
            }
            lifecycle.ready.cancel();
            terminated.await;
            tracing::info!("stopping");
            lifecycle.unready.cancel();
            tokio::time::sleep(Duration::from_secs(config.unready_seconds.into())).await;
            lifecycle.stop().await;
            Ok(())
        }),
    )
}
