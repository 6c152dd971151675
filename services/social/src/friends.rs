//! Friends and blocks. The rules are in `lua/friend/`.

use nythros_proto::friend::{friend_service_server::FriendService, *};
use nythros_proto::profile::Roll;
use nythros_serving::{Reply, reply};
use nythros_storage::Script;
use nythros_types::{PlayerId, Refusal, page_size};
use tonic::Request;

use crate::{
    Social,
    roll::{Order, players_per_page},
};

const FRIENDS: &str = "friends";
const RECEIVED: &str = "friend-requests-in";
const SENT: &str = "friend-requests-out";
/// As in `lua/friend/shared.lua`, so that a client which knows no pages gets them all.
const MAX_FRIENDS: u32 = 5_000;

impl Social {
    async fn change_friendship(
        &self,
        script: &Script,
        uid: String,
        target_uid: String,
    ) -> Result<(), Refusal> {
        let (uid, target) = (PlayerId::parse("uid", uid)?, PlayerId::parse("target_uid", target_uid)?);
        let keys_of = |uid| [FRIENDS, RECEIVED, SENT].map(|name| self.graph.shard.key_of(name, uid));
        let (keys, arguments) = ([keys_of(&uid), keys_of(&target)], (&uid, &target));
        self.run_on_player(script, keys.as_flattened(), &arguments, &target).await
    }
}

/// Only friends may see whether a player is online.
fn without_presence(mut roll: Roll) -> Option<Roll> {
    roll.online.fill(false);
    Some(roll)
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
        let ListRequest { uid, cursor, limit } = request.into_inner();
        let limit = page_size(limit, MAX_FRIENDS, MAX_FRIENDS)?;
        let Roll { uids, names, online, next_cursor } =
            self.read_roll(FRIENDS, uid, Order::ByUid, &cursor, limit).await?;
        reply(ListResponse { uids, names, online, next_cursor })
    }

    async fn list_requests(&self, request: Request<ListRequestsRequest>) -> Reply<ListRequestsResponse> {
        let ListRequestsRequest { uid, sent, cursor, limit } = request.into_inner();
        let set = if sent { SENT } else { RECEIVED };
        let roll = self.read_roll(set, uid, Order::ByArrival, &cursor, players_per_page(limit)?).await?;
        reply(ListRequestsResponse { players: without_presence(roll) })
    }

    async fn withdraw(&self, request: Request<WithdrawRequest>) -> Reply<WithdrawResponse> {
        let WithdrawRequest { uid, target_uid } = request.into_inner();
        self.change_friendship(&self.graph.scripts.friend_withdraw, uid, target_uid).await?;
        reply(WithdrawResponse {})
    }

    async fn block(&self, request: Request<BlockRequest>) -> Reply<BlockResponse> {
        let BlockRequest { uid, target_uid } = request.into_inner();
        self.change_friendship(&self.graph.scripts.block, uid, target_uid).await?;
        reply(BlockResponse {})
    }

    async fn unblock(&self, request: Request<UnblockRequest>) -> Reply<UnblockResponse> {
        let UnblockRequest { uid, target_uid } = request.into_inner();
        self.change_friendship(&self.graph.scripts.unblock, uid, target_uid).await?;
        reply(UnblockResponse {})
    }

    async fn list_blocked(&self, request: Request<ListBlockedRequest>) -> Reply<ListBlockedResponse> {
        let ListBlockedRequest { uid, cursor, limit } = request.into_inner();
        let roll = self.read_roll("blocks", uid, Order::ByUid, &cursor, players_per_page(limit)?).await?;
        reply(ListBlockedResponse { players: without_presence(roll) })
    }
}
