use nythros_proto::friend::{friend_service_client::FriendServiceClient, *};

use super::{Answer, actions};
use crate::{
    connection::Connection,
    frame::{Fields, Frame, Value},
};

actions!(Apply = "apply", Accept = "accept", Reject = "reject", Remove = "remove", List = "list");

pub async fn serve(connection: &Connection, action: Action, fields: &Fields) -> Answer {
    let (mut friends, uid) =
        (FriendServiceClient::new(connection.edge.social.clone()), connection.uid.clone());
    let (reply, target) =
        (Frame::new("friend:ok").with("action", action.name()), || fields.text("targetUid"));
    match action {
        Action::Apply => friends.apply(ApplyRequest { uid, target_uid: target()? }).await.map(drop),
        Action::Accept => friends.accept(AcceptRequest { uid, target_uid: target()? }).await.map(drop),
        Action::Reject => friends.reject(RejectRequest { uid, target_uid: target()? }).await.map(drop),
        Action::Remove => friends.remove(RemoveRequest { uid, target_uid: target()? }).await.map(drop),
        Action::List => {
            return Ok(Some(
                reply.with("uids", Value::list(friends.list(ListRequest { uid }).await?.into_inner().uids)),
            ));
        }
    }?;
    Ok(Some(reply))
}
