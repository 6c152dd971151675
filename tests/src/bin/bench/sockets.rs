//! Many sockets: what they cost at rest, and what their return does to everyone else.

use std::time::Duration;

use futures_util::future::join_all;
use nythros_tests::{Client, Value, json};

use crate::{
    chat,
    nakama::Nakama,
    nats::Nats,
    ours::Ours,
    report::{Row, System},
    run::{Bench, Sample, for_all},
    usage::Server,
};

pub const IDLE: &str = "memory per idle socket";
pub const BY_TOKEN: &str = "chat while all reconnect by token";
pub const BY_PASSWORD: &str = "chat while all reconnect by password";
const BYSTANDER_PAIRS: usize = 50;
const BYSTANDER_MESSAGES_PER_SECOND: u32 = 500;
const ACCOUNTS: usize = 32;

pub async fn idle(bench: &Bench) {
    if !bench.wants(IDLE) {
        return;
    }
    let count = bench.options.sockets;
    let ours = Ours::start(bench, 1);
    weigh(bench, System::Nythros, &ours.server, ours.join_all("chat", &bench.names(count))).await;
    drop(ours);
    if let Some(nakama) = Nakama::reach(bench) {
        let users = nakama.sign_up(bench, count).await;
        weigh(
            bench,
            System::Nakama,
            &nakama.server,
            for_all(&users, async |user| nakama.connect(user).await),
        )
        .await;
    }
    if let Some(nats) = Nats::reach(bench) {
        let connecting = for_all(bench.names(count), async |subject| nats.talker(subject).await);
        weigh(bench, System::Nats, &nats.server, connecting).await;
    }
}

async fn weigh<T>(bench: &Bench, system: System, server: &Server, connecting: impl Future<Output = Vec<T>>) {
    let before = server.processes().memory_kib();
    let sockets = connecting.await;
    tokio::time::sleep(bench.options.seconds).await;
    let after = server.processes().memory_kib();
    bench.show(Row {
        kib_per_socket: after.zip(before).map(|(after, before)| (after - before) / sockets.len() as f64),
        memory_mib: after.map(|kib| kib / 1024.0),
        ..Row::new(IDLE, system)
    });
}

/// The rows are the bystanders' messages, so their CPU includes the logins.
pub async fn reconnecting(bench: &Bench) {
    for workload in [BY_TOKEN, BY_PASSWORD].into_iter().filter(|workload| bench.wants(workload)) {
        let (ours, count) = (Ours::start(bench, 1), bench.options.sockets);
        let mut bystanders = chat::gather(bench, &ours, BYSTANDER_PAIRS, 2).await;
        let logins: Vec<Value> = if workload == BY_TOKEN {
            for_all(bench.names(count), async |uid| json!({"token": ours.token(&uid, "map-1").await})).await
        } else {
            // A hash costs the same whoever it is for, so a few accounts stand in for all.
            let (uids, password) = (bench.names(ACCOUNTS), nythros_types::random_hex::<8>());
            for uid in &uids {
                ours.call("auth.v1.AccountService/CreateAccount", json!({"uid": uid, "password": password}))
                    .await;
            }
            uids.iter()
                .cycle()
                .take(count)
                .map(|uid| json!({"username": uid, "password": password}))
                .collect()
        };

        let edges = ours.edges["chat"].clone();
        // On a thread of its own, so that the bystanders do not wait for the generator.
        let mut storm = tokio::task::spawn_blocking(move || log_in_at_once(&edges, logins));
        let mut admitted = Vec::new();
        let stormed = async {
            admitted = (&mut storm).await.expect("every login is admitted or clearly refused");
            tokio::time::sleep(Duration::from_millis(100)).await;
        };
        let sample = Sample::of(&ours.server, bystanders.pace(BYSTANDER_MESSAGES_PER_SECOND, stormed)).await;
        eprintln!("{} of {count} were in after {:.1?}; the rest got 503", admitted.len(), sample.elapsed);
        assert!(workload == BY_PASSWORD || admitted.len() == count, "a token login was refused");
        bench.show(sample.into_row(workload, System::Nythros, &ours.server.processes()));
    }
}

fn log_in_at_once(edges: &[String], logins: Vec<Value>) -> Vec<Client> {
    let log_in = async |(login, edge): (Value, &String)| {
        let mut client = Client::connect(edge, false).await;
        // A later login to the same account may close this one first.
        let answer = client.try_ask("auth", login).await?;
        if answer.kind != "auth_ok" {
            answer.is("auth_failed 503");
            return None;
        }
        Some(client)
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let outcomes = runtime.block_on(join_all(logins.into_iter().zip(edges.iter().cycle()).map(log_in)));
    outcomes.into_iter().flatten().collect()
}
