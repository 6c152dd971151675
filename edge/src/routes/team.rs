use nythros_proto::team::{team_service_client::TeamServiceClient, *};

use super::{Answer, actions, after_pushes, online_target};
use crate::{
    connection::Connection,
    frame::{Fields, Frame},
};

actions!(Invite = "invite", Accept = "accept", Reject = "reject", Leave = "leave", Disband = "disband");

pub async fn serve(connection: &Connection, action: Action, fields: &Fields) -> Answer {
    let (mut teams, uid) = (TeamServiceClient::new(connection.edge.social.clone()), connection.uid.clone());
    let named = || fields.text("teamId");
    let team_id = match action {
        Action::Invite => Ok(teams
            .invite(InviteRequest { uid, target_uid: online_target(fields)? })
            .await?
            .into_inner()
            .team_id),
        Action::Accept => teams.accept(AcceptRequest { uid, team_id: named()? }).await.map(|_| named())?,
        Action::Reject => teams.reject(RejectRequest { uid, team_id: named()? }).await.map(|_| named())?,
        Action::Leave => teams.leave(LeaveRequest { uid, team_id: named()? }).await.map(|_| named())?,
        Action::Disband => teams.disband(DisbandRequest { uid, team_id: named()? }).await.map(|_| named())?,
    };
    after_pushes(connection, Frame::new("team:ok").with("teamId", team_id?).with("action", action.name()))
        .await
}
