use std::time::Duration;

use nythros_proto::{
    leaderboard::{leaderboard_service_client::LeaderboardServiceClient, *},
    profile::{GetNamesRequest, profile_service_client::ProfileServiceClient},
};

use super::{Answer, actions, unless_zero};
use crate::{
    connection::Connection,
    frame::{Fields, Frame, Value},
};

actions!(
    Top = "top",
    Rank = "rank",
    Around = "around",
    Friends = "friends",
    Guild = "guild",
    Seasons = "seasons"
);

/// A board is worth showing without its names.
const NAMES_DEADLINE: Duration = Duration::from_millis(500);

pub async fn serve(connection: &Connection, action: Action, fields: &Fields) -> Answer {
    let (mut boards, uid) =
        (LeaderboardServiceClient::new(connection.edge.leaderboard.clone()), connection.uid.clone());
    let (board_id, season) = (fields.filled_text("boardId")?, fields.count_or_zero("season")?);
    let named = board_id.clone();
    let reply = |kind| Frame::new(kind).with("boardId", named);
    let rows = match action {
        Action::Top => {
            let (n, offset) = (fields.int("n")?, fields.optional_int("offset")?.unwrap_or(0));
            boards.top(TopRequest { board_id, n, offset, season }).await?.into_inner().rows
        }
        Action::Around => {
            boards
                .around(AroundRequest { board_id, uid, n: fields.count_or_zero("n")?, season })
                .await?
                .into_inner()
                .rows
        }
        Action::Friends | Action::Guild => {
            let circle = if matches!(action, Action::Guild) { Circle::Guild } else { Circle::Friends };
            boards
                .among(AmongRequest { board_id, uid, circle: circle.into(), season })
                .await?
                .into_inner()
                .rows
        }
        Action::Rank => {
            let RankResponse { rank, score } =
                boards.rank(RankRequest { board_id, uid: uid.clone(), season }).await?.into_inner();
            return Ok(Some(
                reply("leaderboard:ranked").with("uid", uid).with("rank", rank).with("score", score),
            ));
        }
        Action::Seasons => {
            let seasons = boards.list_seasons(ListSeasonsRequest { board_id }).await?.into_inner().seasons;
            return Ok(Some(
                reply("leaderboard:seasons").with("seasons", Value::list(seasons.into_iter().map(season_of))),
            ));
        }
    };
    let mut profiles = ProfileServiceClient::new(connection.edge.social.clone());
    let naming =
        profiles.get_names(GetNamesRequest { uids: rows.iter().map(|row| row.uid.clone()).collect() });
    let names = tokio::time::timeout(NAMES_DEADLINE, naming).await.ok().and_then(Result::ok);
    let reply = reply("leaderboard:rows")
        .with("ranks", Value::list(rows.iter().map(|row| row.rank)))
        .with("uids", Value::list(rows.iter().map(|row| row.uid.as_str())))
        .with("scores", Value::list(rows.iter().map(|row| row.score)))
        .with_some("names", names.map(|named| Value::list(named.into_inner().names)));
    Ok(Some(reply))
}

fn season_of(season: Season) -> Fields {
    Fields::default()
        .with("season", season.number)
        .with_some("startedAt", unless_zero(season.started_at_ms))
        .with_some("endsAt", unless_zero(season.ends_at_ms))
        .with("closed", season.closed)
}
