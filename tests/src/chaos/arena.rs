//! A board whose scores add up, and whose seasons close while they do.

use rand::RngExt;

use super::{Run, player::Player};
use crate::{eventually, json, text};

/// Fewer than the board keeps.
const MAX_CLOSES: usize = 900;
const REWARDED_RANKS: i64 = 10;

/// Who scores for a player. Nobody empties their mailbox, so their rewards can be counted.
fn champion(uid: &str) -> String {
    format!("{uid}-champion")
}

impl Player<'_> {
    pub async fn compete(&mut self) {
        let (closes, uid) = (&self.run.season_closes, champion(self.uid));
        let mut request = json!({"op_key": self.next_key(), "board_id": "arena"});
        // Ever more rarely, so that they go on through a long run.
        let (method, signature) =
            if closes.get() < MAX_CLOSES && self.dice.random_ratio(1, 5 + closes.get() as u32 / 4) {
                closes.set(closes.get() + 1);
                ("CloseSeason", "a season's close".to_owned())
            } else {
                (request["uid"], request["score"]) = (uid.as_str().into(), 1.into());
                ("Report", format!("a point for {uid}"))
            };
        let outcome = self.settle(&format!("leaderboard.v1.LeaderboardService/{method}"), request).await;
        self.run.history.borrow_mut().note(signature, outcome);
    }
}

/// Adds the signature of each stored point and close to `effects`, and finds rewards that do not match the standings.
pub async fn check(run: &Run, effects: &mut Vec<String>) -> Vec<String> {
    let seasons = async || {
        let listed =
            run.rig.call("leaderboard.v1.LeaderboardService/ListSeasons", json!({"board_id": "arena"})).await;
        listed["seasons"].as_array().unwrap().clone()
    };
    eventually("the rewards are mailed", async || {
        seasons().await.iter().all(|season| season["closed"] == season["rewarded"])
            && run.rig.is_drained().await
    })
    .await;
    let (mut owed, mut mailed) = (Vec::new(), Vec::new());
    for season in seasons().await {
        let (number, is_closed) = (&season["number"], season["closed"] == true);
        effects.extend(is_closed.then(|| "a season's close".to_owned()));
        let top = json!({"board_id": "arena", "n": 1_000, "season": number});
        for row in
            run.rig.call("leaderboard.v1.LeaderboardService/Top", top).await["rows"].as_array().unwrap()
        {
            let (uid, rank) = (text(&row["uid"]), row["rank"].as_i64().unwrap());
            effects
                .extend((0..row["score"].as_f64().unwrap() as usize).map(|_| format!("a point for {uid}")));
            owed.extend(
                (is_closed && rank <= REWARDED_RANKS)
                    .then(|| format!("{uid}: Arena, season {number}: rank {rank}")),
            );
        }
    }
    for uid in run.uids.iter().map(|uid| champion(uid)) {
        mailed
            .extend(run.rig.mails(&uid).await.iter().map(|mail| format!("{uid}: {}", text(&mail["title"]))));
    }
    owed.sort();
    mailed.sort();
    Vec::from_iter((owed != mailed).then(|| format!("the rewards {mailed:?} are not those owed, {owed:?}")))
}
