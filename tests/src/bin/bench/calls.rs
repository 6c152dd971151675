//! The headline workloads that are a request and its reply.

use std::cell::{Cell, RefCell};

use nythros_proto::{
    leaderboard::{ReportRequest, TopRequest, leaderboard_service_client::LeaderboardServiceClient},
    ledger::{TransferRequest, ledger_service_client::LedgerServiceClient},
};
use nythros_tests::{Client, json};
use nythros_types::random_hex;
use tokio::sync::Mutex;

use crate::{
    nakama::{Friends, ListFriends, ListScores, Nakama, NewScore, Record, Records, WriteScore},
    ours::{MAX_SCORE, Ours},
    report::System,
    run::{Bench, for_all},
};

pub const TRANSFER: &str = "transfer with journal";
pub const SCORE: &str = "score write";
pub const TOP: &str = "top 10";
pub const BEFRIEND: &str = "friend request and accept";
pub const FRIENDS: &str = "list 20 friends";
pub const TRADE: &str = "sell, buy and claim";
const FORTUNE: i64 = 1_000_000_000;
const LISTED_FRIENDS: usize = 20;

pub async fn all(bench: &Bench) {
    if bench.wants(TRANSFER) {
        transfer(bench).await;
    }
    if bench.wants(SCORE) || bench.wants(TOP) {
        board(bench).await;
    }
    if bench.wants(BEFRIEND) || bench.wants(FRIENDS) {
        friends(bench).await;
    }
    if bench.wants(TRADE) {
        trade(bench).await;
    }
}

async fn transfer(bench: &Bench) {
    let wallets = bench.options.wallets;
    let draw = || {
        let from = bench.pick(0..wallets);
        (from, (from + bench.pick(1..wallets)) % wallets, bench.pick(1..100) as i64)
    };

    let (ours, uids) = (Ours::start(bench, 1), bench.names(wallets));
    for_all(&uids, async |uid| ours.deposit(uid, FORTUNE).await).await;
    let (ledger, expected) = (ours.upstream("ledger"), RefCell::new(vec![FORTUNE; wallets]));
    let pay = async |_| {
        let (from, to, amount) = draw();
        let (from_uid, to_uid) = (uids[from].clone(), uids[to].clone());
        let request =
            TransferRequest { op_key: random_hex::<18>(), from_uid, to_uid, amount, ..Default::default() };
        LedgerServiceClient::new(ledger.clone()).transfer(request).await.unwrap();
        let mut expected = expected.borrow_mut();
        expected[from] -= amount;
        expected[to] += amount;
    };
    bench.record_calls(TRANSFER, System::Nythros, &ours.server, pay).await;
    assert!(
        for_all(&uids, async |uid| ours.balance(uid).await).await == expected.take(),
        "a balance is wrong"
    );
    drop(ours);

    let Some(nakama) = Nakama::reach(bench) else { return };
    let users = nakama.sign_up(bench, wallets).await;
    for_all(&users, async |user| {
        nakama.run(user, "bench_deposit", json!({"to": user.id, "amount": FORTUNE})).await
    })
    .await;
    let pay = async |_| {
        let (from, to, amount) = draw();
        let request = json!({"from": users[from].id, "to": users[to].id, "amount": amount});
        assert_eq!(nakama.run(&users[from], "bench_transfer", request).await, 2);
    };
    bench.record_calls(TRANSFER, System::Nakama, &nakama.server, pay).await;
}

async fn board(bench: &Bench) {
    let (size, board) = (bench.options.scores, bench.name());
    // A tenth of the board plays, since each of Nakama's writers needs an account.
    let writers = size / 10;

    let ours = Ours::start(bench, 1);
    let uids = ours.fill_board(bench, &board, size).await;
    let boards = || LeaderboardServiceClient::new(ours.upstream("leaderboard"));
    let write = async |_| {
        let (uid, score) = (uids[bench.pick(0..writers)].clone(), bench.pick(0..MAX_SCORE) as f64);
        boards()
            .report(ReportRequest { board_id: board.clone(), uid, score, op_key: String::new() })
            .await
            .unwrap();
    };
    bench.record_calls(SCORE, System::Nythros, &ours.server, write).await;
    let read = async |_| {
        let rows = boards()
            .top(TopRequest { board_id: board.clone(), n: 10, offset: 0, season: 0 })
            .await
            .unwrap()
            .into_inner()
            .rows;
        assert!(rows.len() == 10 && rows.is_sorted_by(|a, b| a.score >= b.score));
    };
    bench.record_calls(TOP, System::Nythros, &ours.server, read).await;
    drop(ours);

    let Some(nakama) = Nakama::reach(bench) else { return };
    let users = nakama.sign_up(bench, writers).await;
    let fill = async |count: usize| {
        let scores: Vec<usize> = (0..count).map(|_| bench.pick(0..MAX_SCORE)).collect();
        nakama.run(&users[0], "bench_board", json!({"board": board, "scores": scores})).await
    };
    let write = async |index: usize| {
        let score = bench.pick(0..MAX_SCORE) as i64;
        let request = WriteScore { board: board.clone(), record: Some(NewScore { score }) };
        assert_eq!(
            nakama.call::<Record>(&users[index], "WriteLeaderboardRecord", request).await.score,
            score
        );
    };
    fill(0).await;
    for_all(0..(size - writers) / 100, async |_| fill(100).await).await;
    for_all(0..writers, &write).await;
    bench
        .record_calls(SCORE, System::Nakama, &nakama.server, async |_| write(bench.pick(0..writers)).await)
        .await;
    let read = async |worker: usize| {
        let request = ListScores { board: board.clone(), limit: Some(10) };
        let Records { records, .. } =
            nakama.call(&users[worker % writers], "ListLeaderboardRecords", request).await;
        assert!(records.len() == 10 && records.is_sorted_by(|a, b| a.score >= b.score));
    };
    bench.record_calls(TOP, System::Nakama, &nakama.server, read).await;
}

/// Each turn gives another pair of a ring of players: first the neighbours, then those two apart, and so on.
fn pair(turn: usize, players: usize) -> (usize, usize) {
    let distance = 1 + turn / players;
    assert!(2 * distance < players, "every pair is friends; raise --players or lower --seconds");
    let first = (turn + 7 * distance) % players;
    (first, (first + distance) % players)
}

async fn friends(bench: &Bench) {
    let players = bench.options.players;
    // Friends of all within ten places on either side.
    let seeded_turns = players * LISTED_FRIENDS / 2;
    let turn = Cell::new(seeded_turns);
    let next_pair = || pair(turn.replace(turn.get() + 1), players);

    let (ours, uids) = (Ours::start(bench, 1), bench.names(players));
    ours.furnish(&uids).await;
    let clients: Vec<Mutex<Client>> =
        ours.join_all("chat", &uids).await.into_iter().map(Mutex::new).collect();
    let befriend = async |(a, b): (usize, usize)| {
        clients[a].lock().await.ask("friend:apply", json!({"targetUid": uids[b]})).await.is("friend:ok");
        let mut target = clients[b].lock().await;
        target.expect("friend:notify", json!({"type": "applied", "fromUid": uids[a]})).await;
        target.ask("friend:accept", json!({"targetUid": uids[a]})).await.is("friend:ok");
        drop(target);
        clients[a]
            .lock()
            .await
            .expect("friend:notify", json!({"type": "accepted", "fromUid": uids[b]}))
            .await;
    };
    for_all(0..seeded_turns, async |turn| befriend(pair(turn, players)).await).await;
    let list = async |_| {
        let mut client = clients[bench.pick(0..players)].lock().await;
        let listed = client.ask("friend:list", json!({})).await.is("friend:ok");
        assert_eq!(listed["uids"].as_array().map(Vec::len), Some(LISTED_FRIENDS));
    };
    bench.record_calls(FRIENDS, System::Nythros, &ours.server, list).await;
    bench.record_calls(BEFRIEND, System::Nythros, &ours.server, async |_| befriend(next_pair()).await).await;
    drop((clients, ours));

    let Some(nakama) = Nakama::reach(bench) else { return };
    let users = nakama.sign_up(bench, players).await;
    let befriend = async |(a, b): (usize, usize)| nakama.befriend(&users[a], &users[b]).await;
    for_all(0..seeded_turns, async |turn| befriend(pair(turn, players)).await).await;
    let list = async |_| {
        let request = ListFriends { limit: Some(100), state: Some(0) };
        let Friends { friends } = nakama.call(&users[bench.pick(0..players)], "ListFriends", request).await;
        assert_eq!(friends.len(), LISTED_FRIENDS);
    };
    bench.record_calls(FRIENDS, System::Nakama, &nakama.server, list).await;
    turn.set(seeded_turns);
    bench.record_calls(BEFRIEND, System::Nakama, &nakama.server, async |_| befriend(next_pair()).await).await;
}

async fn trade(bench: &Bench) {
    let (ours, workers) = (Ours::start(bench, 1), bench.options.concurrency);
    let (sellers, buyers) = (bench.names(workers), bench.names(workers));
    for_all(&sellers, async |uid| ours.grant(uid, "sword", FORTUNE).await).await;
    for_all(&buyers, async |uid| ours.deposit(uid, FORTUNE).await).await;
    let stalls = ours.join_all("map", &sellers).await.into_iter().zip(ours.join_all("map", &buyers).await);
    let stalls: Vec<Mutex<(Client, Client, i64)>> =
        stalls.map(|(seller, buyer)| Mutex::new((seller, buyer, 0))).collect();
    let trade = async |worker: usize| {
        let (seller, buyer, trades) = &mut *stalls[worker].lock().await;
        let lot = json!({"itemId": "sword", "count": 1, "price": 5});
        let listed = seller.ask("auction:sell", lot).await.is("economy:result auction:sell ok");
        let bid = json!({"auctionId": listed["auctionId"], "price": 5});
        buyer.ask("auction:buy", bid).await.is("economy:result auction:buy ok");
        let mail = buyer.expect("mail:new", json!({})).await;
        buyer.ask("mail:claim", mail).await.is("mail:claimed");
        seller.inbox.clear();
        buyer.inbox.clear();
        *trades += 1;
    };
    bench.record_calls(TRADE, System::Nythros, &ours.server, trade).await;
    for (worker, stall) in stalls.into_iter().enumerate() {
        let trades = stall.into_inner().2;
        assert_eq!(ours.balance(&sellers[worker]).await, 5 * trades);
        assert_eq!(ours.bag(&buyers[worker]).await, json!({"sword": trades}));
    }
}
