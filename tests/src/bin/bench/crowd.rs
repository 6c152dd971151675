//! Players who all see each other, each moving once a second. An operation is one packet, and its latency
//! the gap since that player's last.

use std::time::{Duration, Instant};

use futures_util::{SinkExt, StreamExt, future::join_all};
use nythros_edge::{codec::binary, frame::Frame};
use nythros_tests::{PATIENCE, Socket, json};
use tokio::time::{sleep_until, timeout};

use crate::{
    ours::Ours,
    report::System,
    run::{Bench, Latencies, Sample, for_all, micros_since},
};

pub const GAPS: &str = "crowd in mutual view, gap between packets";

pub async fn moving(bench: &Bench) {
    if !bench.wants(GAPS) {
        return;
    }
    let (ours, players) = (Ours::start(bench, 1), bench.options.players);
    if ours.realm.is_none() || !ours.server.processes().pin_to_one_core() {
        eprintln!("the server is not confined to one core");
    }
    let sockets = for_all(bench.names(players), async |uid| {
        let login = json!({"token": ours.token(&uid, "dungeon-A").await});
        ours.dial("map", &uid).await.authenticated(login).await.into_socket()
    });
    let sockets = sockets.await;

    let moves = (bench.options.seconds.as_secs() as usize * bench.options.runs).max(2);
    // The first second is for reading who came in.
    let start = Instant::now() + Duration::from_secs(1);
    let playing = sockets.into_iter().enumerate().map(|(index, socket)| {
        let first_move = start + Duration::from_secs(1) * index as u32 / players as u32;
        tokio::task::spawn_local(play(socket, first_move, moves, moves * (players - 1)))
    });
    let playing = join_all(playing);
    sleep_until(start.into()).await;
    let gaps = async {
        playing.await.into_iter().flat_map(|played| played.expect("every move is seen").1).collect()
    };
    let sample = Sample::of(&ours.server, gaps).await;
    bench.show(sample.into_row(GAPS, System::Nythros, &ours.server.processes()));
}

/// Gives the socket back, so that nobody leaves before all have finished.
async fn play(
    mut socket: Socket,
    first_move: Instant,
    moves: usize,
    mut unseen: usize,
) -> (Socket, Latencies) {
    let (mut gaps, mut made, mut last_packet) = (Latencies::new(), 0, None);
    while made < moves || unseen > 0 {
        tokio::select! {
            () = sleep_until((first_move + Duration::from_secs(made as u64)).into()), if made < moves => {
                let step = Frame::new("move").with("dx", if made % 2 == 0 { 1 } else { -1 });
                socket.send(binary::encode(&[step]).into()).await.unwrap();
                made += 1;
            }
            packet = timeout(PATIENCE, socket.next()) => {
                let frames = binary::decode(&packet.expect("a move was lost").unwrap().unwrap().into_data()).unwrap();
                assert!(frames.iter().all(|frame| frame.kind != "error"), "{frames:?}");
                // Monsters move too. Only a player's id has an @.
                let is_seen_move = |frame: &&Frame| {
                    frame.kind == "entity_moved"
                        && matches!(frame.payload.get("id"), Some(nythros_edge::frame::Value::Text(id)) if id.contains('@'))
                };
                let seen = frames.iter().filter(is_seen_move).count();
                unseen = unseen.checked_sub(seen).expect("a move was repeated");
                if seen > 0 {
                    gaps.extend(last_packet.replace(Instant::now()).map(micros_since));
                }
            }
        }
    }
    (socket, gaps)
}
