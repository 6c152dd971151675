use nythros_proto::{
    friend::{friend_service_client::FriendServiceClient, *},
    profile::Roll,
};

use super::{Answer, actions, after_pushes, paging, with_roll};
use crate::{
    connection::Connection,
    frame::{Fields, Frame},
};

actions!(
    Apply = "apply",
    Accept = "accept",
    Reject = "reject",
    Withdraw = "withdraw",
    Remove = "remove",
    Block = "block",
    Unblock = "unblock",
    List = "list",
    Requests = "requests",
    Blocked = "blocked"
);

pub async fn serve(connection: &Connection, action: Action, fields: &Fields) -> Answer {
    let (mut friends, uid) =
        (FriendServiceClient::new(connection.edge.social.clone()), connection.uid.clone());
    let (reply, target) =
        (Frame::new("friend:ok").with("action", action.name()), || fields.text("targetUid"));
    match action {
        Action::Apply => friends.apply(ApplyRequest { uid, target_uid: target()? }).await.map(drop),
        Action::Accept => friends.accept(AcceptRequest { uid, target_uid: target()? }).await.map(drop),
        Action::Reject => friends.reject(RejectRequest { uid, target_uid: target()? }).await.map(drop),
        Action::Withdraw => friends.withdraw(WithdrawRequest { uid, target_uid: target()? }).await.map(drop),
        Action::Remove => friends.remove(RemoveRequest { uid, target_uid: target()? }).await.map(drop),
        Action::Unblock => friends.unblock(UnblockRequest { uid, target_uid: target()? }).await.map(drop),
        Action::Block => {
            friends.block(BlockRequest { uid, target_uid: target()? }).await?;
            // Nothing of the target's comes after the answer.
            return after_pushes(connection, reply).await;
        }
        Action::List => {
            let (cursor, limit) = paging(fields)?;
            let ListResponse { uids, names, online, next_cursor } =
                friends.list(ListRequest { uid, cursor, limit }).await?.into_inner();
            return Ok(Some(with_roll(reply, Some(Roll { uids, names, online, next_cursor }), true)));
        }
        Action::Requests => {
            let ((cursor, limit), sent) = (paging(fields)?, fields.switch("sent")?);
            let listed = friends.list_requests(ListRequestsRequest { uid, sent, cursor, limit }).await?;
            return Ok(Some(with_roll(reply, listed.into_inner().players, false)));
        }
        Action::Blocked => {
            let (cursor, limit) = paging(fields)?;
            let listed = friends.list_blocked(ListBlockedRequest { uid, cursor, limit }).await?;
            return Ok(Some(with_roll(reply, listed.into_inner().players, false)));
        }
    }?;
    Ok(Some(reply))
}
