//! The fault test. docs/reliability.md gives its method.
//!
//! - `player` is one client. It makes `trading`, `dealing`, `arena` and `mingling` requests, and notes them in
//!   the `history`.
//! - `grant` is a test of its own, of one bulk grant.
//! - `faults` breaks things meanwhile.
//! - `books` and `graph` then compare what is stored with that history and with the rules.

mod arena;
mod books;
mod dealing;
mod faults;
pub mod grant;
mod graph;
pub mod history;
mod mingling;
mod player;
mod trading;

use std::{
    cell::{Cell, RefCell},
    collections::{BTreeMap, HashMap, VecDeque},
    time::{Duration, Instant},
};

use futures_util::future::join_all;
use history::{History, Outcome};
use player::Player;

use crate::{Rig, Setup, Topology, eventually};

const PROGRESS_INTERVAL: Duration = Duration::from_secs(10);

/// Trades while processes and links fail, then checks that nothing was lost or doubled
#[derive(clap::Parser)]
pub struct Options {
    /// Go on for at least this long
    #[arg(long, default_value_t = 60)]
    pub seconds: u64,
    /// And for at least this many faults
    #[arg(long, default_value_t = 0)]
    pub faults: usize,
    /// And for at least this many acknowledged operations on value, mail and quests
    #[arg(long, default_value_t = 0)]
    pub operations: usize,
    /// Mean milliseconds between faults
    #[arg(long, default_value_t = 500, value_parser = clap::value_parser!(u64).range(10..=60_000))]
    pub pause_ms: u64,
    /// Players who act at once
    #[arg(long, default_value_t = 64, value_parser = clap::value_parser!(u16).range(2..=400))]
    pub players: u16,
    /// Seeds the requests and the faults. How they interleave still varies
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
    /// How Redis is deployed
    #[arg(long, default_value = "single")]
    pub redis: Topology,
    /// How soon the journal is archived
    #[arg(long, default_value_t = 1)]
    pub archive_seconds: u32,
    /// Instead, grant coins to this many players: once undisturbed, and once while workers and links fail
    #[arg(long)]
    pub grant: Option<usize>,
}

/// What the players and the faults share.
struct Run {
    rig: Rig,
    options: Options,
    uids: Vec<String>,
    history: RefCell<History>,
    /// Listings that may still be open.
    market: RefCell<Vec<trading::Lot>>,
    /// The latest listings that take bids.
    auctions: RefCell<VecDeque<String>>,
    season_closes: Cell<usize>,
    /// Mail ids, and whether their deletion was acknowledged.
    deletions: RefCell<HashMap<String, bool>>,
    faults: RefCell<BTreeMap<String, usize>>,
    social_changes: Cell<usize>,
    is_over: Cell<bool>,
}

pub struct Report {
    pub history: History,
    /// By kind.
    pub faults: BTreeMap<String, usize>,
    pub social_changes: usize,
    /// How many journal entries there are of each kind.
    pub kinds: BTreeMap<String, usize>,
    /// Empty after a clean run.
    pub findings: Vec<String>,
}

/// `meddle` runs before the checks, to show that they can fail.
pub async fn run(options: Options, meddle: impl FnOnce(&Rig)) -> Report {
    let setup = Setup::default()
        .with("PLAYER_MAIL_RATE", "0")
        // Redis is trimmed all the while, so the checks also show that the archive has no gap or repeat.
        .with("ARCHIVE_SECONDS", &options.archive_seconds.to_string())
        .with("JOURNAL_SECONDS", "20")
        .edit("fee_percent = 0", &format!("fee_percent = {}", trading::FEE_PERCENT))
        .edit("extension_seconds = 60", "extension_seconds = 1")
        .edit("season = { every = \"week\", on = \"monday\" }", "keep_seasons = 1000");
    let run = Run {
        rig: Rig::start(setup, options.redis, 2).await,
        uids: (0..options.players).map(|index| format!("p{index}")).collect(),
        options,
        history: RefCell::default(),
        market: RefCell::default(),
        auctions: RefCell::default(),
        season_closes: Cell::new(0),
        deletions: RefCell::default(),
        faults: RefCell::default(),
        social_changes: Cell::new(0),
        is_over: Cell::new(false),
    };
    let playing = join_all((0..run.uids.len()).map(|index| Player::new(&run, index).play()));
    let (players, (), ()) = tokio::join!(playing, faults::inflict(&run), keep_time(&run));

    eprintln!("checking");
    settle(&run).await;
    meddle(&run.rig);
    let mut findings = graph::check(&run, players).await;
    let (in_books, kinds) = books::check(&run).await;
    findings.extend(in_books);
    let Run { history, faults, social_changes, .. } = run;
    Report {
        history: history.take(),
        faults: faults.take(),
        social_changes: social_changes.get(),
        kinds,
        findings,
    }
}

async fn keep_time(run: &Run) {
    let (started, options, mut next_line) = (Instant::now(), &run.options, PROGRESS_INTERVAL);
    while !run.is_over.get() {
        tokio::time::sleep(Duration::from_millis(100)).await;
        let (done, faults) =
            (run.history.borrow().total(Outcome::Done), run.faults.borrow().values().sum::<usize>());
        if started.elapsed() >= next_line {
            eprintln!("{:4} s: {done} operations acknowledged, {faults} faults", next_line.as_secs());
            next_line += PROGRESS_INTERVAL;
        }
        let has_enough = done >= options.operations && faults >= options.faults;
        run.is_over.set(has_enough && started.elapsed().as_secs() >= options.seconds);
    }
}

/// Waits until every service answers and no effect is under way, and that has held for a while.
async fn settle(run: &Run) {
    // Long enough for the last auctions and gifts to have ended.
    const CALM: Duration = Duration::from_secs(dealing::LIFE_SECONDS + 3);
    let mut calm_since = Instant::now();
    eventually("the outboxes drain", async || {
        if !run.rig.serves().await || !run.rig.is_drained().await {
            calm_since = Instant::now();
        }
        calm_since.elapsed() > CALM
    })
    .await;
}
