//! Who is online, and where.

use nythros_proto::presence::{presence_service_server::PresenceService, *};
use nythros_serving::{Reply, reply};
use nythros_types::PlayerId;
use serde::Deserialize;
use tonic::Request;

use crate::Social;

const MAX_PLAYERS_READ: usize = 1_000;

#[derive(Deserialize)]
struct State {
    sockets: Vec<String>,
    place: Option<Spot>,
    left: i64,
    team: String,
    guild: String,
}

#[derive(Deserialize)]
struct Spot {
    map: String,
    channel: String,
    x: Option<f64>,
    y: Option<f64>,
}

#[tonic::async_trait]
impl PresenceService for Social {
    async fn get_presence(&self, request: Request<GetPresenceRequest>) -> Reply<GetPresenceResponse> {
        let uids = PlayerId::parse_list(request.into_inner().uids, MAX_PLAYERS_READ)?;
        let states: Vec<State> = self.graph.run(&self.graph.scripts.presence, &[], &(&uids,)).await?;
        let describe = |(uid, state): (PlayerId, State)| Presence {
            uid: uid.into(),
            online: !state.sockets.is_empty(),
            sockets: state.sockets,
            location: state.place.map(|Spot { map, channel, x, y }| Location {
                map_id: map,
                channel_id: channel,
                x,
                y,
            }),
            offline_since_ms: state.left,
            team_id: state.team,
            guild_id: state.guild,
        };
        reply(GetPresenceResponse { players: uids.into_iter().zip(states).map(describe).collect() })
    }

    async fn count_online(&self, _: Request<CountOnlineRequest>) -> Reply<CountOnlineResponse> {
        let shard = &self.graph.shard;
        let players: Option<u32> = shard.query(redis::cmd("GET").arg(shard.key("online"))).await?;
        reply(CountOnlineResponse { players: players.unwrap_or(0) })
    }

    async fn clear_location(&self, request: Request<ClearLocationRequest>) -> Reply<ClearLocationResponse> {
        let uid = PlayerId::parse("uid", request.into_inner().uid)?;
        self.graph.run::<()>(&self.graph.scripts.clear_location, &[], &(uid,)).await?;
        reply(ClearLocationResponse {})
    }

    async fn kick(&self, request: Request<KickRequest>) -> Reply<KickResponse> {
        self.end_session(&PlayerId::parse("uid", request.into_inner().uid)?, "kicked").await?;
        reply(KickResponse {})
    }
}
