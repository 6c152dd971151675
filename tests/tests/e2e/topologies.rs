//! Sentinel and Cluster, with a password and TLS.

use std::{
    fs,
    net::TcpListener,
    path::PathBuf,
    process::{Child, Command, Stdio},
};

use nythros_tests::*;
use tempfile::TempDir;

/// Redis processes that speak only TLS, and end with the test.
struct Servers {
    folder: TempDir,
    running: Vec<(u16, Child)>,
}

impl Servers {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let issued = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        fs::write(folder.path().join("cert.pem"), issued.cert.pem()).unwrap();
        fs::write(folder.path().join("key.pem"), issued.signing_key.serialize_pem()).unwrap();
        Self { folder, running: Vec::new() }
    }

    fn certificate(&self) -> PathBuf {
        self.folder.path().join("cert.pem")
    }

    /// `{port}` in the settings is the server's own.
    async fn start(&mut self, flags: &[&str], settings: &str) -> u16 {
        let port = free_port();
        let (folder, settings) =
            (self.folder.path().display(), settings.replace("{port}", &port.to_string()));
        let file = self.folder.path().join(format!("{port}.conf"));
        let common = format!(
            "bind 127.0.0.1\nport 0\ntls-port {port}\ntls-cert-file {folder}/cert.pem\ntls-key-file {folder}/key.pem\n\
             tls-ca-cert-file {folder}/cert.pem\ntls-auth-clients no\ntls-replication yes\nrequirepass p@ss\ndir {folder}\n"
        );
        fs::write(&file, common + &settings).unwrap();
        self.running
            .push((port, installed("server").arg(file).args(flags).stdout(Stdio::null()).spawn().unwrap()));
        eventually("the server answers", async || self.cli(port, &["PING"]).contains("PONG")).await;
        port
    }

    async fn start_data_node(&mut self, settings: &str) -> u16 {
        let durable =
            "appendonly yes\nappendfsync always\nappenddirname {port}\ndbfilename {port}.rdb\nsave \"\"\n";
        self.start(&[], &format!("{durable}masterauth p@ss\nrepl-diskless-sync-delay 0\n{settings}")).await
    }

    fn cli(&self, port: u16, command: &[&str]) -> String {
        let mut cli = installed("cli");
        cli.args(["--tls", "--no-auth-warning", "-a", "p@ss", "-p", &port.to_string(), "--cacert"])
            .arg(self.certificate());
        String::from_utf8(cli.args(command).output().unwrap().stdout).unwrap()
    }

    fn kill(&mut self, port: u16) {
        self.running.iter_mut().find(|(own, _)| *own == port).unwrap().1.kill().unwrap();
    }

    fn realm(&self, name: &str, scheme: &str, seeds: &[u16], path: &str) -> Realm {
        let hosts: Vec<String> = seeds.iter().map(|port| format!("127.0.0.1:{port}")).collect();
        let setup = Setup::default()
            .with("REALM", name)
            .with("ACCOUNTS", walks::ACCOUNTS)
            .with_variable("SSL_CERT_FILE", self.certificate().to_str().unwrap());
        setup
            .with("REDIS_URL", &format!("{scheme}://:p%40ss@{}{path}", hosts.join(",")))
            .with("REDIS_WAIT_SECONDS", "20")
            .start()
    }
}

impl Drop for Servers {
    fn drop(&mut self) {
        for (_, server) in &mut self.running {
            let _ = server.kill().and_then(|()| server.wait());
        }
    }
}

fn installed(tool: &str) -> Command {
    let has_redis = Command::new("redis-server").arg("--version").output().is_ok();
    Command::new(format!("{}-{tool}", if has_redis { "redis" } else { "valkey" }))
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// Deposits without pause while `fail` runs, retrying each under its key, and then checks that each
/// counted once and that pushes flow again.
async fn assert_survives(realm: &Realm, fail: impl FnOnce()) {
    let mut listener = realm.join("chat", "listener").await;
    let deposit = async |uid: usize| {
        for turn in 0..60 {
            let request =
                json!({"op_key": format!("{uid}.{turn}"), "uid": format!("saver{uid}"), "amount": 1});
            eventually("a deposit", async || {
                realm.outcome("ledger.v1.LedgerService/Deposit", request.clone()).await == "ok"
            })
            .await;
        }
    };
    let failing = async {
        eventually("some deposits", async || realm.balance("saver0").await > 0).await;
        fail();
    };
    tokio::join!(futures_util::future::join_all((0..8).map(deposit)), failing);
    for uid in 0..8 {
        assert_eq!(realm.balance(&format!("saver{uid}")).await, 60);
    }
    realm.assert_audit_balances().await;
    eventually("mail and pushes resume", async || {
        realm.outcome("mail.v1.MailService/Send", json!({"op_key": fresh_key(), "to_uid": "listener"})).await;
        listener.ask("friend:list", json!({})).await;
        !listener.received("mail:new").is_empty()
    })
    .await;
    eventually("logins resume", async || {
        realm
            .outcome(
                "session.v1.SessionService/Login",
                json!({"username": "1001", "password": "secret", "map_id": "map-1"}),
            )
            .await
            == "ok"
    })
    .await;
}

#[tokio::test]
async fn sentinel_passes_the_walks_keeps_realms_apart_and_survives_a_failover() {
    let mut servers = Servers::new();
    let primary = servers.start_data_node("").await;
    let mut sentinels = Vec::new();
    for _ in 0..2 {
        servers.start_data_node(&format!("replicaof 127.0.0.1 {primary}\n")).await;
    }
    eventually("two replicas", async || {
        servers.cli(primary, &["INFO", "replication"]).matches("state=online").count() == 2
    })
    .await;
    for _ in 0..3 {
        let watch = format!(
            "sentinel monitor main 127.0.0.1 {primary} 2\nsentinel auth-pass main p@ss\nsentinel down-after-milliseconds main 3000\nsentinel failover-timeout main 4000\n"
        );
        sentinels.push(servers.start(&["--sentinel"], &watch).await);
    }
    let [realm, other] =
        ["one", "two"].map(|name| servers.realm(name, "rediss+sentinel", &sentinels, "/main"));

    let mut bystander = other.log_in("1002").await;
    walks::all(&realm).await;
    bystander.ask("guild:join", json!({"guildId": "guild-r3"})).await.is("guild:joined");
    assert!(bystander.inbox.is_empty(), "{:?}", bystander.inbox);
    assert_eq!((other.balance("2001").await, other.bag("3001").await), (0, json!({})));
    drop(other);

    assert_survives(&realm, || servers.kill(primary)).await;
}

#[tokio::test]
async fn cluster_passes_the_walks_and_survives_a_failover() {
    let mut servers = Servers::new();
    let mut nodes = Vec::new();
    for _ in 0..9 {
        let member = format!(
            "cluster-enabled yes\ntls-cluster yes\ncluster-port {}\ncluster-config-file {{port}}.nodes\ncluster-node-timeout 3000\n",
            free_port()
        );
        nodes.push(servers.start_data_node(&member).await);
    }
    let addresses: Vec<String> = nodes.iter().map(|port| format!("127.0.0.1:{port}")).collect();
    let create: Vec<&str> =
        ["--cluster", "create"].into_iter().chain(addresses.iter().map(String::as_str)).collect();
    let created =
        servers.cli(nodes[0], &[&create[..], &["--cluster-replicas", "2", "--cluster-yes"]].concat());
    assert!(created.contains("All 16384 slots covered"), "{created}");
    let realm = servers.realm("one", "rediss+cluster", &nodes[..3], "");

    walks::all(&realm).await;
    let primaries: Vec<u16> =
        nodes.iter().copied().filter(|port| servers.cli(*port, &["ROLE"]).starts_with("master")).collect();
    assert!(
        primaries.len() == 3 && primaries.iter().all(|port| servers.cli(*port, &["DBSIZE"]).trim() != "0")
    );
    let holder = *primaries
        .iter()
        .find(|port| servers.cli(**port, &["EXISTS", "one:{one.ledger}:journal"]).trim() == "1")
        .unwrap();
    assert_survives(&realm, || servers.kill(holder)).await;
}
