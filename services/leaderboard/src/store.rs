//! Stored boards.
//!
//! | Key | Holds |
//! |---|---|
//! | `seasons`, in the shard `board.<id>` | the board's seasons; see `lua/board.lua` |
//! | `scores:<season>` | its standings |
//! | `members:<season>` | where ties go by arrival: uid → member, and `*` → arrivals so far |
//! | `ids`, in the shard `boards` | every board that was written to |

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, LazyLock},
};

use nythros_content::{Board, Content, Scoring, Ties, Wins};
use nythros_once::{Op, Outbox, Retention};
use nythros_proto::leaderboard::Row;
use nythros_serving::Upstream;
use nythros_storage::{Buckets, Script, Shard, Store};
use nythros_types::{BoardId, PlayerId, Refusal, now_ms};
use parking_lot::Mutex;
use serde::Serialize;

use crate::{courier::Prizes, error::BoardError};

const BOARDS_PER_PAGE: usize = 200;
const MAX_REMEMBERED_BOARDS: usize = 100_000;

pub const BOARD: &[&str] = &[include_str!("../lua/board.lua")];
const REPORTING: &str = include_str!("../lua/report.lua");
static REPORT: LazyLock<Script> =
    LazyLock::new(|| Script::writing(BOARD, REPORTING, BoardError::decode).joint(0));
static REPORT_ONCE: LazyLock<Script> =
    LazyLock::new(|| nythros_once::script(BOARD, REPORTING, BoardError::decode).joint(1));
static REMOVE: LazyLock<Script> =
    LazyLock::new(|| Script::writing(BOARD, include_str!("../lua/remove.lua"), |_| None));
static ERASE: LazyLock<Script> = LazyLock::new(|| {
    Script::writing(BOARD, include_str!("../lua/erase.lua"), |_| {
        Some(Refusal::not_done("a season's rewards are being paid"))
    })
});
static PAGE: LazyLock<Script> =
    LazyLock::new(|| Script::popular(BOARD, include_str!("../lua/page.lua"), BoardError::decode));
static AMONG: LazyLock<Script> =
    LazyLock::new(|| Script::reading(BOARD, include_str!("../lua/among.lua"), BoardError::decode));

pub struct Boards {
    pub store: Store,
    pub content: Arc<Content>,
    pub social: Upstream,
    pub retention: Retention,
    /// Of the boards that the content declares.
    pub outboxes: HashMap<BoardId, Arc<Outbox<Prizes>>>,
    pub op_bindings: Buckets,
    /// Boards that this copy has already entered in `ids`.
    pub registered: Mutex<HashSet<BoardId>>,
}

/// What a season that starts now would be like.
#[derive(Serialize)]
pub struct Rules {
    pub now: i64,
    pub ends: Option<i64>,
    sign: i8,
    by_arrival: bool,
    declared: bool,
}

impl Rules {
    pub fn of(board: Option<&Board>) -> Self {
        let now = now_ms();
        Self {
            now,
            declared: board.is_some(),
            ends: board.and_then(|board| Some(board.season.as_ref()?.period(now).end)),
            sign: if board.is_some_and(|board| board.wins == Wins::Low) { -1 } else { 1 },
            by_arrival: board.is_some_and(|board| board.ties == Ties::First),
        }
    }
}

/// Which rows to read.
pub enum Window {
    From { offset: i64, rows: i64 },
    Around { uid: PlayerId, reach: u32 },
}

pub fn shard_of(store: &Store, board: &BoardId) -> Shard {
    store.shard(&format!("board.{board}"))
}

impl Boards {
    pub fn scoring(&self, board: &BoardId) -> Scoring {
        self.content.boards.get(board).map(|board| board.scoring).unwrap_or_default()
    }

    pub async fn write(
        &self,
        board: &BoardId,
        scores: &[(f64, PlayerId)],
        op: Option<Op>,
    ) -> Result<(), Refusal> {
        self.prepare(board, op.as_ref()).await?;
        let (shard, key) = self.locate(board);
        let arguments = (Rules::of(self.content.boards.get(board)), self.scoring(board), scores);
        match op {
            Some(op) => op.run(&shard, &REPORT_ONCE, &[&key], &arguments).await,
            None => shard.call(&REPORT, &[&key], &arguments).await,
        }
    }

    pub async fn take_off(&self, board: &BoardId, uid: &PlayerId) -> Result<bool, Refusal> {
        let (shard, key) = self.locate(board);
        shard.call(&REMOVE, &[&key], &(Rules::of(self.content.boards.get(board)), uid)).await
    }

    pub async fn erase_from(&self, board: &BoardId, uid: &PlayerId) -> Result<(), Refusal> {
        let (shard, key) = self.locate(board);
        shard.call(&ERASE, &[&key], &(uid,)).await
    }

    /// Gives a page of the boards that were written to, and the next cursor.
    pub async fn written(&self, cursor: &str) -> Result<(Vec<String>, String), Refusal> {
        let (shard, mut range) = (self.store.shard("boards"), redis::cmd("ZRANGE"));
        range
            .arg(shard.key("ids"))
            .arg(format!("({cursor}"))
            .arg(&["+", "BYLEX", "LIMIT", "0"])
            .arg(BOARDS_PER_PAGE);
        let ids: Vec<String> = shard.query(&range).await?;
        let next_cursor = ids.get(BOARDS_PER_PAGE - 1).cloned().unwrap_or_default();
        Ok((ids, next_cursor))
    }

    /// Gives the rows, and the number of players in the season.
    pub async fn page(
        &self,
        board: &BoardId,
        season: u32,
        window: Window,
    ) -> Result<(Vec<Row>, i64), Refusal> {
        let (shard, key) = self.locate(board);
        let arguments = match window {
            // Far past any board, and exact in Lua.
            Window::From { offset, rows } => (season, None, offset.min(1 << 50), rows),
            Window::Around { uid, reach } => (season, Some(uid), reach.into(), 0),
        };
        let (size, offset, rows): (_, i64, Vec<_>) = shard.call(&PAGE, &[&key], &arguments).await?;
        Ok((ranked(rows, offset + 1), size))
    }

    pub async fn rank_among(
        &self,
        board: &BoardId,
        season: u32,
        uids: &[String],
    ) -> Result<Vec<Row>, Refusal> {
        let (shard, key) = self.locate(board);
        let mut found: Vec<(f64, String, String, f64)> = shard.call(&AMONG, &[&key], &(season, uids)).await?;
        found.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| b.1.cmp(&a.1)));
        Ok(ranked(found.into_iter().map(|(_, _, uid, score)| (uid, score)), 1))
    }

    /// Lists the board, and ties the op's key to its request, before a write.
    pub async fn prepare(&self, board: &BoardId, op: Option<&Op>) -> Result<(), Refusal> {
        if let Some(op) = op {
            op.bind(self.op_bindings.of(op.name())).await?;
        }
        if self.registered.lock().contains(board) {
            return Ok(());
        }
        let shard = self.store.shard("boards");
        shard.query::<()>(redis::cmd("ZADD").arg(shard.key("ids")).arg(0).arg(board.as_str())).await?;
        let mut registered = self.registered.lock();
        if registered.len() == MAX_REMEMBERED_BOARDS {
            registered.clear();
        }
        registered.insert(board.clone());
        Ok(())
    }

    /// The board's shard, and the key of its seasons.
    pub fn locate(&self, board: &BoardId) -> (Shard, String) {
        let shard = shard_of(&self.store, board);
        let key = shard.key("seasons");
        (shard, key)
    }
}

fn ranked(rows: impl IntoIterator<Item = (String, f64)>, first_rank: i64) -> Vec<Row> {
    rows.into_iter().zip(first_rank..).map(|((uid, score), rank)| Row { rank, uid, score }).collect()
}
