//! Closing seasons and paying their rewards. Every copy does, and the scripts see that each step happens once.

use std::sync::{Arc, LazyLock};

use futures_util::future::join_all;
use nythros_content::Board;
use nythros_once::{Op, OpName};
use nythros_proto::leaderboard as proto;
use nythros_storage::{Script, decode};
use nythros_types::{BoardId, Refusal};
use serde::Deserialize;

use crate::store::{BOARD, Boards, Rules};

/// The outbox's one destination.
pub const LEDGER: &str = "ledger";
const DEFAULT_KEPT_SEASONS: u16 = 20;

static CLOSE: LazyLock<Script> =
    LazyLock::new(|| nythros_once::script(BOARD, include_str!("../lua/close.lua"), |_| None));
static ADVANCE: LazyLock<Script> =
    LazyLock::new(|| nythros_once::script(BOARD, include_str!("../lua/advance.lua"), |_| None));

#[derive(Default, Deserialize)]
#[serde(default)]
struct Season {
    number: u32,
    started: i64,
    ends: Option<i64>,
    closed: bool,
    rewarded: bool,
    declared: bool,
}

impl Boards {
    /// Newest first.
    pub async fn seasons(&self, board: &BoardId) -> Result<Vec<proto::Season>, Refusal> {
        let describe = |Season { number, started, ends, closed, rewarded, .. }| proto::Season {
            number,
            started_at_ms: started,
            ends_at_ms: ends.unwrap_or(0),
            closed,
            rewarded,
        };
        let mut seasons = self.read_seasons(board, 0).await?;
        seasons.extend(seasons.is_empty().then(|| Season { number: 1, ..Season::default() }));
        Ok(seasons.into_iter().rev().map(describe).collect())
    }

    /// Gives the number of the season that closed.
    pub async fn close(&self, op: &Op, id: &BoardId) -> Result<u32, Refusal> {
        self.prepare(id, Some(op)).await?;
        let ((shard, key), board) = (self.locate(id), self.content.boards.get(id));
        let number = op.run(&shard, &CLOSE, &[&key], &(Rules::of(board),)).await?;
        // Nothing else tends a board that the content lacks. It has no rewards, so the steps are few.
        while board.is_none() && self.advance(id, None).await.map_err(Refusal::midway)? {}
        Ok(number)
    }

    /// Does a step for each declared board that is due one, and says whether more may be due.
    pub async fn tend(self: Arc<Self>) -> Result<bool, Refusal> {
        let outcomes = join_all(self.content.boards.all().iter().map(|board| self.tend_one(board))).await;
        outcomes.into_iter().try_fold(false, |more, outcome| Ok(outcome? || more))
    }

    async fn tend_one(&self, board: &Board) -> Result<bool, Refusal> {
        let (latest, rules) = (self.read_seasons(&board.id, -2).await?, Rules::of(Some(board)));
        let is_due = |season: &Season| match (season.closed, season.ends) {
            (true, _) => !season.rewarded,
            (false, _) if !season.declared => true,
            (false, Some(ends)) => ends <= rules.now,
            (false, None) => rules.ends.is_some(),
        };
        if !latest.is_empty() && !latest.iter().any(is_due) {
            return Ok(false);
        }
        self.advance(&board.id, Some(board)).await
    }

    async fn advance(&self, id: &BoardId, board: Option<&Board>) -> Result<bool, Refusal> {
        let (op, (shard, key)) = (OpName::drawn_for("board:clock").request("advance", id)?, self.locate(id));
        let rewards = board.iter().flat_map(|board| &board.rewards);
        let rewards: Vec<_> = rewards
            .map(|reward| (reward.ranks.0, reward.ranks.1, self.content.stacks(&reward.items)))
            .collect();
        let name = board.and_then(|board| board.name.as_deref()).unwrap_or(id.as_str());
        let keep = board.and_then(|board| board.keep_seasons).map_or(DEFAULT_KEPT_SEASONS, Into::into);
        let arguments = (Rules::of(board), id, name, rewards, keep);
        match self.outboxes.get(id) {
            Some(outbox) => outbox.commit(&op, &ADVANCE, &[&key, &outbox.key(LEDGER)], &arguments).await,
            None => op.run(&shard, &ADVANCE, &[&key, &shard.key_of("outbox", LEDGER)], &arguments).await,
        }
    }

    async fn read_seasons(&self, board: &BoardId, first: i64) -> Result<Vec<Season>, Refusal> {
        let (shard, key) = self.locate(board);
        let packed: Vec<Vec<u8>> = shard.query(redis::cmd("LRANGE").arg(key).arg(first).arg(-1)).await?;
        packed.iter().map(|season| decode(season)).collect()
    }
}
