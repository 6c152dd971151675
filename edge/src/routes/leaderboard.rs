use nythros_proto::leaderboard::{
    RankRequest, TopRequest, leaderboard_service_client::LeaderboardServiceClient,
};

use nythros_proto::profile::{GetNamesRequest, profile_service_client::ProfileServiceClient};

use super::Answer;
use crate::{
    connection::Connection,
    frame::{Fields, Frame, Value},
};

/// A board is worth showing without its names.
const NAMES_DEADLINE: std::time::Duration = std::time::Duration::from_millis(500);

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
    let mut profiles = ProfileServiceClient::new(connection.edge.social.clone());
    let naming =
        profiles.get_names(GetNamesRequest { uids: rows.iter().map(|row| row.uid.clone()).collect() });
    let names = tokio::time::timeout(NAMES_DEADLINE, naming).await.ok().and_then(Result::ok);
    let reply = Frame::new("leaderboard:rows")
        .with("boardId", board_id)
        .with("ranks", Value::list(rows.iter().map(|row| row.rank)))
        .with("uids", Value::list(rows.iter().map(|row| row.uid.as_str())))
        .with("scores", Value::list(rows.iter().map(|row| row.score)))
        .with_some("names", names.map(|named| Value::list(named.into_inner().names)));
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
