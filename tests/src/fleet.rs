//! Redis servers of a test's own. Sentinel and Cluster have a password and speak only TLS.

use std::{
    cell::RefCell,
    collections::BTreeMap,
    fs,
    net::TcpListener,
    path::PathBuf,
    process::{Child, Command, Stdio},
    sync::atomic::{AtomicU16, Ordering},
};

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use tempfile::TempDir;

use crate::{Setup, eventually};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Topology {
    Single,
    /// A primary, two replicas and three Sentinels
    Sentinel,
    /// Three shards, each with two replicas
    Cluster,
}

pub struct Fleet {
    pub topology: Topology,
    /// The ports of the servers that hold data.
    pub nodes: Vec<u16>,
    sentinels: Vec<u16>,
    running: RefCell<BTreeMap<u16, Child>>,
    folder: TempDir,
}

impl Fleet {
    pub async fn start(topology: Topology) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let issued = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        fs::write(folder.path().join("cert.pem"), issued.cert.pem()).unwrap();
        fs::write(folder.path().join("key.pem"), issued.signing_key.serialize_pem()).unwrap();
        let mut fleet =
            Self { topology, nodes: Vec::new(), sentinels: Vec::new(), running: RefCell::default(), folder };
        match topology {
            Topology::Single => fleet.add_node("").await,
            Topology::Sentinel => fleet.form_sentinel().await,
            Topology::Cluster => fleet.form_cluster().await,
        }
        eventually("the servers agree", async || fleet.is_whole()).await;
        fleet
    }

    async fn form_sentinel(&mut self) {
        self.add_node("").await;
        let primary = self.nodes[0];
        for _ in 0..2 {
            self.add_node(&format!("replicaof 127.0.0.1 {primary}\n")).await;
        }
        eventually("two replicas", async || self.is_whole()).await;
        let watch = format!(
            "sentinel monitor main 127.0.0.1 {primary} 2\nsentinel auth-pass main p@ss\n\
             sentinel down-after-milliseconds main 3000\nsentinel failover-timeout main 4000\n"
        );
        for _ in 0..3 {
            let port = free_port();
            self.sentinels.push(port);
            self.add(port, &watch).await;
        }
    }

    async fn form_cluster(&mut self) {
        for _ in 0..9 {
            let bus = free_port();
            self.add_node(&format!(
                "cluster-enabled yes\ntls-cluster yes\ncluster-port {bus}\ncluster-config-file {bus}.nodes\n\
                 cluster-node-timeout 3000\n"
            ))
            .await;
        }
        let create =
            format!("--cluster create {} --cluster-replicas 2 --cluster-yes", hosts(&self.nodes, " "));
        let created = self.cli(self.nodes[0], &create);
        assert!(created.contains("All 16384 slots covered"), "{created}");
    }

    async fn add_node(&mut self, settings: &str) {
        let port = free_port();
        self.nodes.push(port);
        let durable = format!(
            "appendonly yes\nappendfsync always\nappenddirname {port}\ndbfilename {port}.rdb\nsave \"\"\n\
             masterauth p@ss\nrepl-diskless-sync-delay 0\n"
        );
        self.add(port, &(durable + settings)).await;
    }

    async fn add(&self, port: u16, settings: &str) {
        let folder = self.folder.path().display();
        let listen = match self.topology {
            Topology::Single => format!("port {port}\n"),
            _ => format!(
                "port 0\ntls-port {port}\ntls-cert-file {folder}/cert.pem\ntls-key-file {folder}/key.pem\n\
                 tls-ca-cert-file {folder}/cert.pem\ntls-auth-clients no\ntls-replication yes\n"
            ),
        };
        let all = format!("bind 127.0.0.1\nrequirepass p@ss\ndir {folder}\n{listen}{settings}");
        fs::write(self.settings_of(port), all).unwrap();
        self.launch(port);
        eventually("the server answers", async || self.cli(port, "PING").contains("PONG")).await;
    }

    fn settings_of(&self, port: u16) -> PathBuf {
        self.folder.path().join(format!("{port}.conf"))
    }

    fn certificate(&self) -> PathBuf {
        self.folder.path().join("cert.pem")
    }

    /// Starts a server, or starts it again on its own files.
    pub fn launch(&self, port: u16) {
        let mut server = installed("server");
        server.arg(self.settings_of(port)).args(self.sentinels.contains(&port).then_some("--sentinel"));
        self.running.borrow_mut().insert(port, server.stdout(Stdio::null()).spawn().unwrap());
    }

    pub fn kill(&self, port: u16) {
        let mut server = self.running.borrow_mut().remove(&port).expect("the server runs");
        server.kill().and_then(|()| server.wait()).unwrap();
    }

    pub fn signal(&self, port: u16, signal: Signal) {
        kill(Pid::from_raw(self.running.borrow()[&port].id() as i32), signal).unwrap();
    }

    /// Runs `redis-cli` with these words.
    pub fn cli(&self, port: u16, words: &str) -> String {
        let mut cli = installed("cli");
        cli.args(["--no-auth-warning", "-a", "p@ss", "-p", &port.to_string()]);
        if self.topology != Topology::Single {
            cli.args(["--tls", "--cacert"]).arg(self.certificate());
        }
        String::from_utf8_lossy(&cli.args(words.split(' ')).output().unwrap().stdout).into_owned()
    }

    pub fn primaries(&self) -> Vec<u16> {
        self.nodes.iter().copied().filter(|port| self.cli(*port, "ROLE").starts_with("master")).collect()
    }

    /// Whether every server is up, and every replica follows its primary.
    pub fn is_whole(&self) -> bool {
        let reports: String =
            self.nodes.iter().map(|port| self.cli(*port, "INFO replication persistence")).collect();
        let (count, nodes) = (|text| reports.matches(text).count(), self.nodes.len());
        let replicas = nodes - nodes.div_ceil(3);
        count("\nloading:0") == nodes
            && count("state=online") == replicas
            && count("master_link_status:up") == replicas
    }

    /// Points a realm at these servers. A single Redis is reached through the port `via`, if one is given.
    pub fn serve(&self, setup: Setup, via: Option<u16>) -> Setup {
        let url = match self.topology {
            Topology::Single => format!("redis://:p%40ss@127.0.0.1:{}", via.unwrap_or(self.nodes[0])),
            Topology::Sentinel => format!("rediss+sentinel://:p%40ss@{}/main", hosts(&self.sentinels, ",")),
            Topology::Cluster => format!("rediss+cluster://:p%40ss@{}", hosts(&self.nodes[..3], ",")),
        };
        let setup = setup.with_variable("SSL_CERT_FILE", self.certificate().to_str().unwrap());
        setup.with("REDIS_URL", &url).with("REDIS_WAIT_SECONDS", "20")
    }
}

impl Drop for Fleet {
    fn drop(&mut self) {
        for server in self.running.get_mut().values_mut() {
            let _ = server.kill().and_then(|()| server.wait());
        }
    }
}

fn hosts(ports: &[u16], separator: &str) -> String {
    ports.iter().map(|port| format!("127.0.0.1:{port}")).collect::<Vec<_>>().join(separator)
}

/// Redis's program of this name, or else Valkey's.
fn installed(tool: &str) -> Command {
    let has_redis = Command::new("redis-server").arg("--version").output().is_ok();
    Command::new(format!("{}-{tool}", if has_redis { "redis" } else { "valkey" }))
}

/// Below the ports that the kernel hands out, so that nothing takes one while its server is down.
fn free_port() -> u16 {
    static TURN: AtomicU16 = AtomicU16::new(0);
    let next =
        || 10_000 + (std::process::id() % 70 * 100) as u16 + TURN.fetch_add(1, Ordering::Relaxed) % 1_000;
    std::iter::repeat_with(next).find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).unwrap()
}
