//! Teams. The rules are in `lua/team/`.

use nythros_proto::team::{team_service_server::TeamService, *};
use nythros_serving::{Reply, reply};
use nythros_storage::Script;
use nythros_types::{PlayerId, Refusal, TeamId};
use serde::Deserialize;
use tonic::Request;

use crate::{Social, roll::Roll};

/// A team as scripts return it. Its first member leads it.
#[derive(Deserialize)]
pub struct Lineup {
    pub id: String,
    pub members: Vec<String>,
}

impl From<Lineup> for Team {
    fn from(Lineup { id, members }: Lineup) -> Self {
        Self { team_id: id, leader_uid: members.first().cloned().unwrap_or_default(), members }
    }
}

impl Social {
    async fn change_team(&self, script: &Script, uid: String, team_id: String) -> Result<(), Refusal> {
        self.graph.run(script, &[], &(PlayerId::parse("uid", uid)?, TeamId::parse("team_id", team_id)?)).await
    }

    async fn act_on_member(
        &self,
        script: &Script,
        uid: String,
        team_id: String,
        target_uid: String,
    ) -> Result<(), Refusal> {
        let (uid, id) = (PlayerId::parse("uid", uid)?, TeamId::parse("team_id", team_id)?);
        self.graph.run(script, &[], &(uid, id, PlayerId::parse("target_uid", target_uid)?)).await
    }
}

#[tonic::async_trait]
impl TeamService for Social {
    async fn invite(&self, request: Request<InviteRequest>) -> Reply<InviteResponse> {
        let InviteRequest { uid, target_uid } = request.into_inner();
        let (graph, players) =
            (&self.graph, (PlayerId::parse("uid", uid)?, PlayerId::parse("target_uid", target_uid)?));
        reply(InviteResponse {
            team_id: graph
                .run(&graph.scripts.team_invite, &[graph.shard.key("team-counter")], &players)
                .await?,
        })
    }

    async fn accept(&self, request: Request<AcceptRequest>) -> Reply<AcceptResponse> {
        let AcceptRequest { uid, team_id } = request.into_inner();
        self.change_team(&self.graph.scripts.team_accept, uid, team_id).await?;
        reply(AcceptResponse {})
    }

    async fn reject(&self, request: Request<RejectRequest>) -> Reply<RejectResponse> {
        let RejectRequest { uid, team_id } = request.into_inner();
        self.change_team(&self.graph.scripts.team_reject, uid, team_id).await?;
        reply(RejectResponse {})
    }

    async fn leave(&self, request: Request<LeaveRequest>) -> Reply<LeaveResponse> {
        let LeaveRequest { uid, team_id } = request.into_inner();
        self.change_team(&self.graph.scripts.team_leave, uid, team_id).await?;
        reply(LeaveResponse {})
    }

    async fn disband(&self, request: Request<DisbandRequest>) -> Reply<DisbandResponse> {
        let DisbandRequest { uid, team_id } = request.into_inner();
        self.change_team(&self.graph.scripts.team_disband, uid, team_id).await?;
        reply(DisbandResponse {})
    }

    async fn get_team(&self, request: Request<GetTeamRequest>) -> Reply<GetTeamResponse> {
        let uid = PlayerId::parse("uid", request.into_inner().uid)?;
        let read: Option<(Lineup, Roll)> = self.graph.run(&self.graph.scripts.team_get, &[], &(uid,)).await?;
        let (team, players) = read.map(|(team, players)| (team.into(), players.into())).unzip();
        reply(GetTeamResponse { team, players })
    }

    async fn kick(&self, request: Request<KickRequest>) -> Reply<KickResponse> {
        let KickRequest { uid, team_id, target_uid } = request.into_inner();
        self.act_on_member(&self.graph.scripts.team_kick, uid, team_id, target_uid).await?;
        reply(KickResponse {})
    }

    async fn transfer(&self, request: Request<TransferRequest>) -> Reply<TransferResponse> {
        let TransferRequest { uid, team_id, target_uid } = request.into_inner();
        self.act_on_member(&self.graph.scripts.team_transfer, uid, team_id, target_uid).await?;
        reply(TransferResponse {})
    }
}
