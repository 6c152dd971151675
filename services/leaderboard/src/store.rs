//! Stored boards.
//!
//! | Key | Holds |
//! |---|---|
//! | `scores`, in the shard `board.<id>` | the running standings: uids by score |
//! | `ids`, in the shard `boards` | every board that was written to |

use std::{collections::HashSet, sync::LazyLock};

use nythros_once::{Op, Retention};
use nythros_storage::{Buckets, Script, Shard, Store};
use nythros_types::{BoardId, PlayerId, Refusal};
use parking_lot::Mutex;

const MAX_PAGE_ROWS: i64 = 10_000;
const MAX_REMEMBERED_BOARDS: usize = 100_000;

static REPORT: LazyLock<Script> =
    LazyLock::new(|| nythros_once::script(&[], include_str!("../lua/report.lua"), |_| None));
static RANK: LazyLock<Script> =
    LazyLock::new(|| Script::reading(&[], include_str!("../lua/rank.lua"), |_| None));

pub struct Boards {
    pub retention: Retention,
    store: Store,
    op_bindings: Buckets,
    /// Boards that this copy has already entered in `ids`.
    registered: Mutex<HashSet<BoardId>>,
}

impl Boards {
    pub fn new(store: Store, retention: Retention) -> Self {
        Self {
            op_bindings: Buckets::new(&store, "boards", |shard| shard),
            store,
            retention,
            registered: Mutex::default(),
        }
    }

    pub async fn write(
        &self,
        board: &BoardId,
        scores: &[(f64, PlayerId)],
        op: Option<Op>,
    ) -> Result<(), Refusal> {
        self.register(board).await?;
        let (shard, key) = self.locate(board);
        if let Some(op) = op {
            op.bind(self.op_bindings.of(op.name())).await?;
            // As text, so that Lua rounds nothing.
            let scores: Vec<_> = scores.iter().map(|(score, uid)| (format!("{score:e}"), uid)).collect();
            return op.run(&shard, &REPORT, &[&key], &(scores,)).await;
        }
        let mut command = redis::cmd("ZADD");
        command.arg(key);
        for (score, uid) in scores {
            command.arg(score).arg(uid.as_str());
        }
        shard.query(&command).await
    }

    pub async fn take_off(&self, board: &BoardId, uid: &PlayerId) -> Result<bool, Refusal> {
        let (shard, key) = self.locate(board);
        shard.query(redis::cmd("ZREM").arg(key).arg(uid.as_str())).await
    }

    pub async fn page(&self, board: &BoardId, offset: i64, rows: i64) -> Result<Vec<(String, f64)>, Refusal> {
        if rows > MAX_PAGE_ROWS && self.count(board).await? - offset > MAX_PAGE_ROWS {
            return Err(Refusal::invalid(format!(
                "a page holds at most {MAX_PAGE_ROWS} rows; lower n and use offset"
            )));
        }
        let (shard, key) = self.locate(board);
        let last = offset.saturating_add(rows.min(MAX_PAGE_ROWS) - 1);
        shard.popular_read(redis::cmd("ZREVRANGE").arg(key).arg(offset).arg(last).arg("WITHSCORES")).await
    }

    /// The player's rank from 1, and score.
    pub async fn standing(&self, board: &BoardId, uid: &PlayerId) -> Result<Option<(i64, f64)>, Refusal> {
        let (shard, key) = self.locate(board);
        shard.call(&RANK, &[&key], &(uid,)).await
    }

    pub async fn count(&self, board: &BoardId) -> Result<i64, Refusal> {
        let (shard, key) = self.locate(board);
        shard.query(redis::cmd("ZCARD").arg(key)).await
    }

    async fn register(&self, board: &BoardId) -> Result<(), Refusal> {
        if self.registered.lock().contains(board) {
            return Ok(());
        }
        let shard = self.store.shard("boards");
        shard.query::<()>(redis::cmd("SADD").arg(shard.key("ids")).arg(board.as_str())).await?;
        let mut registered = self.registered.lock();
        if registered.len() == MAX_REMEMBERED_BOARDS {
            registered.clear();
        }
        registered.insert(board.clone());
        Ok(())
    }

    fn locate(&self, board: &BoardId) -> (Shard, String) {
        let shard = self.store.shard(&format!("board.{board}"));
        let key = shard.key("scores");
        (shard, key)
    }
}
