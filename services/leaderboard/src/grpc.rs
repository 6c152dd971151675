use nythros_once::OpName;
use nythros_proto::leaderboard::{leaderboard_service_server::LeaderboardService, *};
use nythros_serving::{Caller, Reply, reply, split};
use nythros_types::{BoardId, PlayerId, Refusal};
use tonic::Request;

use crate::store::Boards;

const MAX_REPORTED_SCORES: usize = 10_000;

impl Boards {
    async fn report_scores(
        &self,
        caller: &Caller,
        board_id: String,
        scores: Vec<Score>,
        op_key: &str,
    ) -> Result<(), Refusal> {
        let board = BoardId::parse("board_id", board_id)?;
        if !(1..=MAX_REPORTED_SCORES).contains(&scores.len()) {
            return Err(Refusal::invalid(format!("scores must hold 1 to {MAX_REPORTED_SCORES} entries")));
        }
        let parse = |Score { uid, score }| match PlayerId::parse("uid", uid)? {
            uid if score.is_finite() => Ok((score, uid)),
            uid => Err(Refusal::invalid(format!("the score of {uid} must be a finite number"))),
        };
        let scores: Vec<_> = scores.into_iter().map(parse).collect::<Result<_, _>>()?;
        let op = (!op_key.is_empty()).then(|| {
            OpName::parse(&caller.name, op_key, self.retention)?.request("report", &(&board, &scores))
        });
        self.write(&board, &scores, op.transpose()?).await
    }
}

#[tonic::async_trait]
impl LeaderboardService for Boards {
    async fn report(&self, request: Request<ReportRequest>) -> Reply<ReportResponse> {
        let (caller, ReportRequest { board_id, uid, score, op_key }) = split(request)?;
        self.report_scores(&caller, board_id, vec![Score { uid, score }], &op_key).await?;
        reply(ReportResponse {})
    }

    async fn report_many(&self, request: Request<ReportManyRequest>) -> Reply<ReportManyResponse> {
        let (caller, ReportManyRequest { board_id, scores, op_key }) = split(request)?;
        self.report_scores(&caller, board_id, scores, &op_key).await?;
        reply(ReportManyResponse {})
    }

    async fn remove(&self, request: Request<RemoveRequest>) -> Reply<RemoveResponse> {
        let RemoveRequest { board_id, uid } = request.into_inner();
        reply(RemoveResponse {
            removed: self
                .take_off(&BoardId::parse("board_id", board_id)?, &PlayerId::parse("uid", uid)?)
                .await?,
        })
    }

    async fn top(&self, request: Request<TopRequest>) -> Reply<TopResponse> {
        let TopRequest { board_id, n, offset } = request.into_inner();
        let board = BoardId::parse("board_id", board_id)?;
        if n < 1 || offset < 0 {
            return Err(Refusal::invalid("n must be at least 1, and offset at least 0").into());
        }
        let rows = self.page(&board, offset, n).await?.into_iter().zip(1..);
        reply(TopResponse {
            rows: rows.map(|((uid, score), place)| Row { rank: offset + place, uid, score }).collect(),
        })
    }

    async fn rank(&self, request: Request<RankRequest>) -> Reply<RankResponse> {
        let RankRequest { board_id, uid } = request.into_inner();
        let (rank, score) = self
            .standing(&BoardId::parse("board_id", board_id)?, &PlayerId::parse("uid", uid)?)
            .await?
            .unzip();
        reply(RankResponse { rank, score: score.unwrap_or(0.0) })
    }

    async fn size(&self, request: Request<SizeRequest>) -> Reply<SizeResponse> {
        reply(SizeResponse {
            size: self.count(&BoardId::parse("board_id", request.into_inner().board_id)?).await?,
        })
    }
}
