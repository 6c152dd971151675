use nythros_proto::leaderboard::{
    RankRequest, TopRequest, leaderboard_service_client::LeaderboardServiceClient,
};

use super::Answer;
use crate::{
    connection::Connection,
    frame::{Fields, Frame, Value},
};

pub async fn top(connection: &Connection, fields: &Fields) -> Answer {
    let board_id = fields.filled_text("boardId")?;
    let request = TopRequest {
        board_id: board_id.clone(),
        n: fields.int("n")?,
        offset: fields.optional_int("offset")?.unwrap_or(0),
    };
    let rows = LeaderboardServiceClient::new(connection.edge.leaderboard.clone())
        .top(request)
        .await?
        .into_inner()
        .rows;
    let reply = Frame::new("leaderboard:rows")
        .with("boardId", board_id)
        .with("ranks", Value::list(rows.iter().map(|row| row.rank)))
        .with("uids", Value::list(rows.iter().map(|row| row.uid.as_str())))
        .with("scores", Value::list(rows.iter().map(|row| row.score)));
    Ok(Some(reply))
}

pub async fn rank(connection: &Connection, fields: &Fields) -> Answer {
    let request = RankRequest { board_id: fields.filled_text("boardId")?, uid: connection.uid.clone() };
    let standing = LeaderboardServiceClient::new(connection.edge.leaderboard.clone())
        .rank(request.clone())
        .await?
        .into_inner();
    let reply = Frame::new("leaderboard:ranked").with("boardId", request.board_id).with("uid", request.uid);
    Ok(Some(reply.with("rank", standing.rank).with("score", standing.score)))
}
