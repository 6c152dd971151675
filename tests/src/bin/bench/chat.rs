//! The chat workloads. An operation is one delivery.

use crate::{
    conversation::{Conversation, Talker},
    nakama::{self, Nakama},
    nats::Nats,
    ours::Ours,
    report::System,
    run::{Bench, for_all},
    usage::Server,
};

pub const ROOM: &str = "room, flooded";
pub const PACED_ROOM: &str = "room, 20 messages a second";
pub const PRIVATE: &str = "private message";
const ROOM_SENDERS: usize = 32;

#[derive(Clone, Copy)]
enum Load {
    InFlight(usize),
    PerSecond(u32),
}

pub async fn all(bench: &Bench) {
    let players = bench.options.players;
    let workloads = [
        (ROOM, players, Load::InFlight(ROOM_SENDERS)),
        (PACED_ROOM, players, Load::PerSecond(20)),
        (PRIVATE, 2, Load::InFlight(players / 2 * 2)),
    ];
    for (workload, group_size, load) in workloads.into_iter().filter(|(workload, ..)| bench.wants(workload)) {
        on_ours(bench, workload, 1, group_size, load).await;
        let count = players / group_size * group_size;
        if let Some(nakama) = Nakama::reach(bench) {
            let (users, room) = (nakama.sign_up(bench, count).await, bench.name());
            let talkers = for_all(0..count, async |index| match group_size {
                2 => nakama.talker(&users[index], nakama::DIRECT, &users[index ^ 1].id, true).await,
                _ => nakama.talker(&users[index], nakama::ROOM, &room, false).await,
            });
            let conversation = Conversation::new(talkers.await, group_size);
            record(bench, workload, System::Nakama, &nakama.server, conversation, load).await;
        }
        if let Some(nats) = Nats::reach(bench) {
            let subjects = bench.names(count / group_size);
            let talkers =
                for_all(0..count, async |index| nats.talker(subjects[index / group_size].clone()).await);
            let conversation = Conversation::new(talkers.await, group_size);
            record(bench, workload, System::Nats, &nats.server, conversation, load).await;
        }
    }
    let variants = [
        ("room, flooded, 4 edges", 4, players, Load::InFlight(ROOM_SENDERS)),
        ("private message, 4 edges", 4, 2, Load::InFlight(players / 2 * 2)),
        ("rooms of 10, flooded", 1, 10, Load::InFlight(players / 10)),
    ];
    for (workload, edges, group_size, load) in variants {
        if bench.wants(workload) && (edges == 1 || bench.options.grpc.is_empty()) {
            on_ours(bench, workload, edges, group_size, load).await;
        }
    }
}

async fn on_ours(bench: &Bench, workload: &str, edges: usize, group_size: usize, load: Load) {
    let ours = Ours::start(bench, edges);
    let conversation = gather(bench, &ours, bench.options.players / group_size, group_size).await;
    record(bench, workload, System::Nythros, &ours.server, conversation, load).await;
}

/// Pairs talk privately, and larger groups are guilds.
pub async fn gather(bench: &Bench, ours: &Ours, groups: usize, group_size: usize) -> Conversation {
    let uids = bench.names(groups * group_size);
    ours.furnish(&uids).await;
    for members in uids.chunks(group_size).filter(|_| group_size > 2) {
        ours.found_guild(&bench.name(), members).await;
    }
    let talker = |(index, client): (usize, nythros_tests::Client)| {
        let scope = match group_size {
            2 => format!(r#""private","targetUid":"{}""#, uids[index ^ 1]),
            _ => r#""guild""#.to_owned(),
        };
        let wrap = move |text: &str| {
            format!(r#"{{"type":"chat:send","payload":{{"scope":{scope},"content":"{text}"}}}}"#).into()
        };
        Talker { socket: client.into_socket(), wrap: Box::new(wrap) }
    };
    let clients = ours.join_all("chat", &uids).await;
    Conversation::new(clients.into_iter().enumerate().map(talker).collect(), group_size)
}

async fn record(
    bench: &Bench,
    workload: &str,
    system: System,
    server: &Server,
    mut conversation: Conversation,
    load: Load,
) {
    let run = async |duration| match load {
        Load::InFlight(senders) => conversation.flood(senders, duration).await,
        Load::PerSecond(rate) => conversation.pace(rate, tokio::time::sleep(duration)).await,
    };
    bench.record(workload, system, server, run).await;
}
