//! Friends. The rules are in `lua/friend/`.

use nythros_proto::friend::{friend_service_server::FriendService, *};
use nythros_serving::{Reply, reply};
use nythros_storage::Script;
use nythros_types::{PlayerId, Refusal};
use tonic::Request;

use crate::Social;

const FRIENDS: &str = "friends";

impl Social {
    async fn change_friendship(
        &self,
        script: &Script,
        uid: String,
        target_uid: String,
    ) -> Result<(), Refusal> {
        let (uid, target) = (PlayerId::parse("uid", uid)?, PlayerId::parse("target_uid", target_uid)?);
        let keys_of = |uid| {
            [FRIENDS, "friend-requests-in", "friend-requests-out"]
                .map(|name| self.graph.shard.key_of(name, uid))
        };
        self.graph.run(script, [keys_of(&uid), keys_of(&target)].as_flattened(), &(&uid, &target)).await
    }
}

#[tonic::async_trait]
impl FriendService for Social {
    async fn apply(&self, request: Request<ApplyRequest>) -> Reply<ApplyResponse> {
        let ApplyRequest { uid, target_uid } = request.into_inner();
        self.change_friendship(&self.graph.scripts.friend_apply, uid, target_uid).await?;
        reply(ApplyResponse {})
    }

    async fn accept(&self, request: Request<AcceptRequest>) -> Reply<AcceptResponse> {
        let AcceptRequest { uid, target_uid } = request.into_inner();
        self.change_friendship(&self.graph.scripts.friend_accept, uid, target_uid).await?;
        reply(AcceptResponse {})
    }

    async fn reject(&self, request: Request<RejectRequest>) -> Reply<RejectResponse> {
        let RejectRequest { uid, target_uid } = request.into_inner();
        self.change_friendship(&self.graph.scripts.friend_reject, uid, target_uid).await?;
        reply(RejectResponse {})
    }

    async fn remove(&self, request: Request<RemoveRequest>) -> Reply<RemoveResponse> {
        let RemoveRequest { uid, target_uid } = request.into_inner();
        self.change_friendship(&self.graph.scripts.friend_remove, uid, target_uid).await?;
        reply(RemoveResponse {})
    }

    async fn list(&self, request: Request<ListRequest>) -> Reply<ListResponse> {
        let shard = &self.graph.shard;
        let key = shard.key_of(FRIENDS, PlayerId::parse("uid", request.into_inner().uid)?);
        reply(ListResponse { uids: shard.query(redis::cmd("ZRANGE").arg(key).arg(0).arg(-1)).await? })
    }
}
