use nythros_proto::team::{team_service_client::TeamServiceClient, *};
use nythros_types::Refusal;
use tonic::Code;

use super::{Answer, actions, after_pushes, online_target, with_roll};
use crate::{
    connection::Connection,
    frame::{Fields, Frame},
};

actions!(
    Invite = "invite",
    Accept = "accept",
    Reject = "reject",
    Leave = "leave",
    Disband = "disband",
    Kick = "kick",
    Transfer = "transfer",
    Info = "info"
);

pub async fn serve(connection: &Connection, action: Action, fields: &Fields) -> Answer {
    let (mut teams, uid) = (TeamServiceClient::new(connection.edge.social.clone()), connection.uid.clone());
    let (named, target) = (|| fields.text("teamId"), || fields.text("targetUid"));
    let reply = |team_id: String| Frame::new("team:ok").with("teamId", team_id).with("action", action.name());
    match action {
        Action::Invite => {
            let invited = teams.invite(InviteRequest { uid, target_uid: online_target(fields)? }).await?;
            return after_pushes(connection, reply(invited.into_inner().team_id)).await;
        }
        Action::Info => {
            let GetTeamResponse { team, players } =
                teams.get_team(GetTeamRequest { uid }).await?.into_inner();
            let team = team.ok_or(Refusal::new(Code::NotFound, "not_in_team", "the player has no team"))?;
            return Ok(Some(with_roll(
                reply(team.team_id).with("leaderUid", team.leader_uid),
                players,
                true,
            )));
        }
        Action::Accept => teams.accept(AcceptRequest { uid, team_id: named()? }).await.map(drop),
        Action::Reject => teams.reject(RejectRequest { uid, team_id: named()? }).await.map(drop),
        Action::Leave => teams.leave(LeaveRequest { uid, team_id: named()? }).await.map(drop),
        Action::Disband => teams.disband(DisbandRequest { uid, team_id: named()? }).await.map(drop),
        Action::Kick => {
            teams.kick(KickRequest { uid, team_id: named()?, target_uid: target()? }).await.map(drop)
        }
        Action::Transfer => {
            teams.transfer(TransferRequest { uid, team_id: named()?, target_uid: target()? }).await.map(drop)
        }
    }?;
    after_pushes(connection, reply(named()?)).await
}
