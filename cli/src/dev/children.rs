//! Child processes: started, restarted when they die, listed in `processes.json`, and never left behind.

use std::{
    fs, io,
    net::SocketAddr,
    path::PathBuf,
    process::Stdio,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use anyhow::{Context, anyhow};
use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use nythros_serving::process::Lifecycle;
use serde::Serialize;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::TcpStream,
    process::{Child, Command},
    time::{sleep, timeout},
};

use super::{POLL_INTERVAL, plan::Component};

const RESTART_PAUSE: Duration = Duration::from_millis(250);
const STOP_DEADLINE: Duration = Duration::from_secs(8);

/// How to tell that a process serves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Readiness {
    Accepts,
    /// A gRPC server sends its settings.
    SpeaksFirst,
    /// Redis says `+PONG` only once it has loaded its data.
    AnswersPing,
}

pub struct Launch {
    pub name: &'static str,
    pub address: SocketAddr,
    pub program: PathBuf,
    pub arguments: Vec<String>,
    pub environment: Vec<(String, String)>,
    pub readiness: Readiness,
}

#[derive(Serialize)]
struct Listed {
    name: &'static str,
    pid: u32,
    address: SocketAddr,
}

#[derive(Clone)]
pub struct Children {
    list_path: PathBuf,
    list: Arc<Mutex<Vec<Listed>>>,
    /// Edges, services and Redis, which stop in that order.
    tiers: [Lifecycle; 3],
}

impl Children {
    pub fn new(list_path: PathBuf) -> Self {
        Self { list_path, list: Arc::default(), tiers: Default::default() }
    }

    /// Lists components that run in this process.
    pub fn list_as_own(&self, components: &[Component]) -> anyhow::Result<()> {
        components
            .iter()
            .try_for_each(|component| self.record(component.name, component.address, std::process::id()))
    }

    /// Returns once the process serves. If it ends first, the error is its last words.
    pub async fn start(&self, launch: Launch) -> anyhow::Result<()> {
        let mut child = self.spawn(&launch)?;
        let mut errors = BufReader::new(child.stderr.take().context("the child has no standard error")?);
        let mut words = Vec::new();
        tokio::select! {
            () = launch.until_ready() => {}
            _ = errors.read_until(0, &mut words) => {
                let words = String::from_utf8_lossy(&words);
                return Err(words.lines().last().map_or_else(|| anyhow!("{} ended as it started", launch.name), |line| anyhow!("{line}")));
            }
        }
        tokio::spawn(relay(std::io::Cursor::new(words).chain(errors)));
        let tier = &self.tiers[launch.readiness as usize];
        tier.tasks.spawn(self.clone().supervise(launch, child, tier.clone()));
        Ok(())
    }

    pub async fn stop(&self) {
        for tier in &self.tiers {
            tier.stop().await;
        }
        // Its pids are no longer ours.
        let _ = fs::remove_file(&self.list_path);
    }

    async fn supervise(self, launch: Launch, mut child: Child, tier: Lifecycle) {
        while let Some(status) = tier.stopping.run_until_cancelled(child.wait()).await {
            sleep(RESTART_PAUSE).await;
            if self.tiers[0].stopping.is_cancelled() {
                return;
            }
            tracing::warn!(name = launch.name, status = %status.map_or_else(|error| error.to_string(), |status| status.to_string()), "restarting");
            match self.spawn(&launch) {
                Ok(restarted) => child = restarted,
                Err(error) => tracing::error!("{error:#}"),
            }
            child.stderr.take().map(|errors| tokio::spawn(relay(BufReader::new(errors))));
        }
        if let Some(pid) = child.id() {
            let _ = kill(Pid::from_raw(pid as i32), Signal::SIGTERM);
            if timeout(STOP_DEADLINE, child.wait()).await.is_err() {
                let _ = child.kill().await;
            }
        }
    }

    fn spawn(&self, launch: &Launch) -> anyhow::Result<Child> {
        let mut command = Command::new(&launch.program);
        command.args(&launch.arguments).envs(launch.environment.iter().cloned());
        // In a group of its own, a child does not get the terminal's Ctrl-C before its turn.
        command
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .process_group(0)
            .kill_on_drop(true);
        #[cfg(target_os = "linux")]
        #[allow(unsafe_code)]
        // SAFETY: prctl is async-signal-safe. It ends the child even if this process is killed outright.
        unsafe {
            command.pre_exec(|| Ok(nix::sys::prctl::set_pdeathsig(Signal::SIGKILL)?));
        }
        let child = command.spawn().with_context(|| format!("cannot run {}", launch.program.display()))?;
        self.record(launch.name, launch.address, child.id().unwrap_or_default())?;
        Ok(child)
    }

    fn record(&self, name: &'static str, address: SocketAddr, pid: u32) -> anyhow::Result<()> {
        let mut list = self.list.lock().unwrap_or_else(PoisonError::into_inner);
        match list.iter_mut().find(|listed| (listed.name, listed.address) == (name, address)) {
            Some(listed) => listed.pid = pid,
            None => list.push(Listed { name, pid, address }),
        }
        // Renamed into place, so that a reader never sees half of it.
        let draft = self.list_path.with_extension("draft");
        fs::write(&draft, serde_json::to_vec_pretty(&*list)?)
            .and_then(|()| fs::rename(&draft, &self.list_path))
            .context("cannot write processes.json")
    }
}

/// Copies a child's log to ours, a whole line at a time.
async fn relay(errors: impl AsyncBufReadExt + Unpin) {
    let mut lines = errors.lines();
    while let Ok(Some(line)) = lines.next_line().await {
        let _ = io::Write::write_all(&mut io::stderr(), (line + "\n").as_bytes());
    }
}

impl Launch {
    async fn until_ready(&self) {
        while !self.is_ready().await.unwrap_or(false) {
            sleep(POLL_INTERVAL).await;
        }
    }

    async fn is_ready(&self) -> io::Result<bool> {
        let mut stream = TcpStream::connect(self.address).await?;
        match self.readiness {
            Readiness::Accepts => Ok(true),
            Readiness::SpeaksFirst => stream.read_u8().await.map(|_| true),
            Readiness::AnswersPing => {
                stream.write_all(b"PING\r\n").await?;
                Ok(stream.read_u8().await? == b'+')
            }
        }
    }
}
