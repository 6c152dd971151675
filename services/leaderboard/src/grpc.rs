use std::sync::Arc;

use nythros_content::Scoring;
use nythros_once::OpName;
use nythros_proto::leaderboard::{leaderboard_service_server::LeaderboardService, *};
use nythros_serving::{Caller, Reply, reply, split};
use nythros_types::{BoardId, PlayerId, Refusal};
use tonic::Request;

use crate::{
    circle,
    store::{Boards, Window},
};

const MAX_REPORTED_SCORES: usize = 10_000;
const MAX_PAGE_ROWS: i64 = 10_000;
const DEFAULT_REACH: u32 = 5;
const MAX_REACH: u32 = 500;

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
        if op_key.is_empty() && self.scoring(&board) == Scoring::Add {
            return Err(Refusal::invalid("op_key is required on a board whose scores add up"));
        }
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
        let TopRequest { board_id, n, offset, season } = request.into_inner();
        let board = BoardId::parse("board_id", board_id)?;
        if n < 1 || offset < 0 {
            return Err(Refusal::invalid("n must be at least 1, and offset at least 0").into());
        }
        let (rows, size) =
            self.page(&board, season, Window::From { offset, rows: n.min(MAX_PAGE_ROWS) }).await?;
        if n.min(size - offset) > MAX_PAGE_ROWS {
            return Err(Refusal::invalid(format!(
                "a page holds at most {MAX_PAGE_ROWS} rows; lower n and use offset"
            ))
            .into());
        }
        reply(TopResponse { rows })
    }

    async fn rank(&self, request: Request<RankRequest>) -> Reply<RankResponse> {
        let RankRequest { board_id, uid, season } = request.into_inner();
        let (board, uid) = (BoardId::parse("board_id", board_id)?, PlayerId::parse("uid", uid)?);
        let own = self.page(&board, season, Window::Around { uid, reach: 0 }).await?.0.pop();
        reply(RankResponse {
            rank: own.as_ref().map(|row| row.rank),
            score: own.map_or(0.0, |row| row.score),
        })
    }

    async fn around(&self, request: Request<AroundRequest>) -> Reply<AroundResponse> {
        let AroundRequest { board_id, uid, n, season } = request.into_inner();
        let (board, uid) = (BoardId::parse("board_id", board_id)?, PlayerId::parse("uid", uid)?);
        if n > MAX_REACH {
            return Err(Refusal::invalid(format!("n may be at most {MAX_REACH}")).into());
        }
        let window = Window::Around { uid, reach: if n == 0 { DEFAULT_REACH } else { n } };
        reply(AroundResponse { rows: self.page(&board, season, window).await?.0 })
    }

    async fn among(&self, request: Request<AmongRequest>) -> Reply<AmongResponse> {
        let request = request.into_inner();
        let (board, uid) =
            (BoardId::parse("board_id", &request.board_id)?, PlayerId::parse("uid", &request.uid)?);
        let uids = circle::members(&self.social, request.circle(), uid.into()).await?;
        reply(AmongResponse { rows: self.rank_among(&board, request.season, &uids).await? })
    }

    async fn size(&self, request: Request<SizeRequest>) -> Reply<SizeResponse> {
        let SizeRequest { board_id, season } = request.into_inner();
        let no_rows = Window::From { offset: 0, rows: 0 };
        reply(SizeResponse {
            size: self.page(&BoardId::parse("board_id", board_id)?, season, no_rows).await?.1,
        })
    }

    async fn list_seasons(&self, request: Request<ListSeasonsRequest>) -> Reply<ListSeasonsResponse> {
        let board = BoardId::parse("board_id", request.into_inner().board_id)?;
        reply(ListSeasonsResponse { seasons: self.seasons(&board).await? })
    }

    async fn close_season(&self, request: Request<CloseSeasonRequest>) -> Reply<CloseSeasonResponse> {
        let (caller, CloseSeasonRequest { op_key, board_id }) = split(request)?;
        let board = BoardId::parse("board_id", board_id)?;
        let op = OpName::parse(&caller.name, &op_key, self.retention)?.request("close", &board)?;
        reply(CloseSeasonResponse { season: self.close(&op, &board).await? })
    }

    async fn list_boards(&self, request: Request<ListBoardsRequest>) -> Reply<ListBoardsResponse> {
        let cursor = request.into_inner().cursor;
        let (written, next_cursor) = self.written(&cursor).await?;
        let declared =
            self.content.boards.all().iter().filter(|_| cursor.is_empty()).map(|board| board.id.to_string());
        let undeclared = written.into_iter().filter(|id| self.content.boards.get(id).is_none());
        reply(ListBoardsResponse { board_ids: declared.chain(undeclared).collect(), next_cursor })
    }

    async fn erase(&self, request: Request<EraseRequest>) -> Reply<EraseResponse> {
        let EraseRequest { uid, cursor } = request.into_inner();
        let (uid, (ids, next_cursor)) = (PlayerId::parse("uid", uid)?, self.written(&cursor).await?);
        for id in ids {
            self.erase_from(&BoardId::parse("board_id", id)?, &uid).await?;
        }
        reply(EraseResponse { next_cursor })
    }

    async fn list_outboxes(&self, _: Request<ListOutboxesRequest>) -> Reply<ListOutboxesResponse> {
        let outboxes: Vec<_> = self.outboxes.values().map(Arc::as_ref).collect();
        reply(ListOutboxesResponse { outboxes: nythros_once::list_outboxes(&outboxes).await? })
    }

    async fn resolve_parked(&self, request: Request<ResolveParkedRequest>) -> Reply<ResolveParkedResponse> {
        let (request, outboxes) =
            (request.into_inner(), Vec::from_iter(self.outboxes.values().map(Arc::as_ref)));
        nythros_once::resolve_parked(&outboxes, &request.outbox, &request.id, request.resolution()).await?;
        reply(ResolveParkedResponse {})
    }
}
