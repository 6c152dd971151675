use std::{net::TcpListener, process::Stdio, time::Duration};

use nythros_tests::eventually;
use tokio::{net::TcpStream, process::Command};

pub struct Namespace(pub String);

impl Namespace {
    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("kubectl");
        command.args(["--namespace", &self.0]).args(arguments).kill_on_drop(true);
        command
    }

    pub async fn run(&self, arguments: &[&str]) -> String {
        let output = self.command(arguments).output().await.unwrap();
        assert!(
            output.status.success(),
            "kubectl {arguments:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    /// Waits until every workload of this kind has rolled out.
    pub async fn wait_for(&self, kind: &str) {
        for workload in self.run(&["get", kind, "-o", "name"]).await.lines() {
            self.run(&["rollout", "status", "--timeout=5m", workload]).await;
        }
    }

    /// Gives a local address for a pod or a Service. A forward ends with its pod, so a Service's is reopened.
    pub async fn forward(&self, resource: &str, port: u16) -> String {
        let local = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let mut command = self.command(&[
            "port-forward",
            "--address=127.0.0.1",
            resource,
            &format!("{}:{port}", local.port()),
        ]);
        command.stdout(Stdio::null()).stderr(Stdio::null());
        let reopen = resource.starts_with("service/");
        tokio::spawn(async move {
            while command.status().await.is_ok() && reopen {
                tokio::time::sleep(Duration::from_millis(250)).await;
            }
        });
        eventually("the port-forward opens", async || TcpStream::connect(local).await.is_ok()).await;
        local.to_string()
    }
}
