//! Tests a deployment in the namespace given: the walks across pods, then a restart of every workload
//! under load. `k8s/e2e.sh` runs it.

mod kubectl;
mod load;

use std::{collections::HashMap, time::Duration};

use kubectl::Namespace;
use nythros_tests::{Target, json, walks};

const EDGES: [&str; 4] = ["gateway", "chat", "team", "map"];
const SERVICES: [&str; 8] =
    ["auth-token", "social", "auction-ledger", "mail", "quest", "leaderboard", "ops", "world"];

#[tokio::main]
async fn main() {
    let namespace = Namespace(std::env::args().nth(1).expect("usage: kubernetes NAMESPACE"));
    println!("waiting for the pods");
    namespace.wait_for("statefulset").await;
    namespace.wait_for("deployment").await;
    let key = namespace
        .run(&[
            "get",
            "secret",
            "nythros",
            "-o",
            r#"go-template={{index .data "key-operator" | base64decode}}"#,
        ])
        .await;

    let mut services = HashMap::new();
    for name in SERVICES {
        services.insert(name, namespace.forward(&format!("service/{name}"), 18290).await);
    }
    let mut pods: HashMap<String, Vec<String>> = HashMap::new();
    for role in EDGES {
        for pod in namespace
            .run(&["get", "pods", "-o", "name", "-l", &format!("app.kubernetes.io/name={role}")])
            .await
            .lines()
        {
            pods.entry(role.to_owned()).or_default().push(namespace.forward(pod, 8080).await);
        }
        assert!(pods[role].len() > 1, "the walks must cross pods");
    }
    let mut target = Target::new(pods, &key, |name| services[name].clone());
    walks::all(&target).await;
    println!("the three walks passed");

    let export = target.submit(json!({"export_journal": {}})).await;
    assert_eq!(target.job_once(&export, |job| job["state"] == "done").await["counts"]["succeeded"], 1);
    println!("an export was written");

    target.edges.insert("map".to_owned(), vec![namespace.forward("service/map", 8080).await]);
    load::run_during(&target, async {
        for kind in ["deployment", "statefulset"] {
            println!("restarting every {kind} under load");
            namespace.run(&["rollout", "restart", kind]).await;
            namespace.wait_for(kind).await;
        }
        // Old pods may take this long to drain.
        tokio::time::sleep(Duration::from_secs(10)).await;
    })
    .await;
    target.assert_audit_balances().await;
    let restarts = namespace
        .run(&["get", "pods", "-o", "jsonpath={.items[*].status.containerStatuses[*].restartCount}"])
        .await;
    assert!(restarts.split_whitespace().all(|count| count == "0"), "a container crashed: {restarts}");
    println!("nothing acknowledged was lost, no container crashed, and the audit balances");
}
