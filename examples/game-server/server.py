"""A game server on nythros-rs: one channel, in which each player fights wolves."""

import argparse
import asyncio
import contextlib
import logging
import os
import signal
import uuid
from collections.abc import Awaitable
from typing import Protocol, TypeVar

import grpc
import tenacity
from websockets import CloseCode, ConnectionClosed, State
from websockets.asyncio.server import ServerConnection, serve

from nythros.auth.v1 import auth_pb2, auth_pb2_grpc
from nythros.channel.v1 import channel_pb2, channel_pb2_grpc
from nythros.feed.v1 import feed_pb2, feed_pb2_grpc
from nythros.goods.v1 import goods_pb2
from nythros.leaderboard.v1 import leaderboard_pb2, leaderboard_pb2_grpc
from nythros.ledger.v1 import ledger_pb2, ledger_pb2_grpc
from nythros.quest.v1 import quest_pb2

MAP_ID = "den"
WOLF_HP = 3
WOLF_POINTS = 10
HEARTBEAT_SECONDS = 2
LOGIN_SECONDS = 10
KICK_CODES = {"logged_in_elsewhere": 4001, "kicked": 4003, "banned": 4004, "logged_out": 4005}

log = logging.getLogger("game")
Request_contra = TypeVar("Request_contra", contravariant=True)
Reply_co = TypeVar("Reply_co", covariant=True)


class Method(Protocol[Request_contra, Reply_co]):
    """A unary method of a generated stub."""

    def __call__(
        self, request: Request_contra, *, timeout: float, metadata: grpc.aio.Metadata
    ) -> Awaitable[Reply_co]: ...


def is_unsettled(error: BaseException) -> bool:
    """Whether a call was not done or may have been. Any other status with an ErrorInfo is final."""
    return isinstance(error, grpc.aio.AioRpcError) and (
        error.code() == grpc.StatusCode.UNAVAILABLE
        or "grpc-status-details-bin" not in error.trailing_metadata()
    )


def new_op_key() -> str:
    """The backend keeps a key that starts with ~ for 10 minutes, which outlasts our retries."""
    return f"~{uuid.uuid4().hex}"


class Game:
    def __init__(
        self, backend: grpc.aio.Channel, secret: str, channel_id: str, tasks: asyncio.TaskGroup
    ) -> None:
        self.channels = channel_pb2_grpc.ChannelServiceStub(backend)
        self.tokens = auth_pb2_grpc.TokenServiceStub(backend)
        self.inventory = ledger_pb2_grpc.InventoryServiceStub(backend)
        self.boards = leaderboard_pb2_grpc.LeaderboardServiceStub(backend)
        self.feed = feed_pb2_grpc.FeedServiceStub(backend)
        self.key = grpc.aio.Metadata(("authorization", f"Bearer {secret}"))
        self.channel_id = channel_id
        self.players: dict[ServerConnection, auth_pb2.Claims] = {}
        self.watching = asyncio.Event()
        self.tasks = tasks

    def drop(self, socket: ServerConnection, code: int, reason: str) -> None:
        """Closes in a task, so that a client who does not answer holds nobody up."""
        self.tasks.create_task(socket.close(code, reason))

    async def call(self, method: Method[Request_contra, Reply_co], request: Request_contra) -> Reply_co:
        return await method(request, timeout=5, metadata=self.key)

    async def settle(self, method: Method[Request_contra, Reply_co], request: Request_contra) -> Reply_co:
        """Repeats the very same request, op key included, so that it takes effect once."""
        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception(is_unsettled),
            wait=tenacity.wait_random_exponential(multiplier=0.1, max=2),
            stop=tenacity.stop_after_delay(60),
            reraise=True,
        )
        return await retrying(self.call, method, request)

    async def hold_channel(self, address: str) -> None:
        """Keeps the lease that has logins sent here, and gives it up when cancelled."""
        channel = channel_pb2.Channel(map_id=MAP_ID, channel_id=self.channel_id, ws_address=address)
        beat = channel_pb2.HeartbeatRequest(owner=address, channels=[channel])
        try:
            while True:
                beat.channels[0].players = len(self.players)
                if not all((await self.settle(self.channels.Heartbeat, beat)).owned):
                    raise RuntimeError(f"another server holds {MAP_ID}#{self.channel_id}")
                await asyncio.sleep(HEARTBEAT_SECONDS)
        except asyncio.CancelledError:
            beat.release = True
            with contextlib.suppress(grpc.aio.AioRpcError):  # The lease then runs out by itself.
                await self.call(self.channels.Heartbeat, beat)
            raise

    async def follow_feed(self) -> None:
        """Drops players whose session has ended."""
        cursor = ""
        while True:
            try:
                async for news in self.feed.Watch(feed_pb2.WatchRequest(cursor=cursor), metadata=self.key):
                    cursor = news.cursor
                    self.watching.set()
                    for socket, claims in self.players.items():
                        if news.gap:  # A ban may be among what was missed, so everyone logs in again.
                            self.drop(socket, CloseCode.SERVICE_RESTART, "reconnect")
                        elif claims.uid == news.kicked.uid and claims.session < news.kicked.session:
                            self.drop(socket, KICK_CODES.get(news.kicked.reason, 4003), news.kicked.reason)
            except grpc.aio.AioRpcError as error:
                if not is_unsettled(error):
                    raise
                log.warning("the feed broke off: %s", error.details())
            await asyncio.sleep(0.5)

    async def admit(self, socket: ServerConnection, token: str) -> str | None:
        """Adds the token's player to `players`, or says why not."""
        peeked = await self.settle(self.tokens.Peek, auth_pb2.PeekRequest(token=token, scope="map"))
        status, claims = peeked.status, peeked.claims
        if status == auth_pb2.TOKEN_STATUS_VALID:
            if claims.map_id != MAP_ID or claims.channel_id not in ("", self.channel_id):
                return "map_mismatch"
            # Listed before the spend: an earlier ban voids the token, and a later one finds the player.
            self.players[socket] = claims
            # Not repeated, since a repeat cannot tell our own spend from someone else's.
            spent = await self.call(self.tokens.Spend, auth_pb2.SpendRequest(token=token, scope="map"))
            status = spent.status
        if status != auth_pb2.TOKEN_STATUS_VALID:
            return auth_pb2.TokenStatus.Name(status).removeprefix("TOKEN_STATUS_").lower()
        # One session can ask for any number of tokens, and the feed says nothing of that.
        for older, held in self.players.items():
            if older is socket:
                break
            if (held.uid, held.session) == (claims.uid, claims.session):
                self.drop(older, 4002, "replaced")
        return None

    async def reward_kill(self, uid: str) -> None:
        grant = ledger_pb2.GrantRequest(
            op_key=new_op_key(),
            uid=uid,
            items=[goods_pb2.Stack(item_id="bone", count=1)],
            progress=[quest_pb2.Progress(kind=quest_pb2.PROGRESS_KIND_KILL, target="wolf")],
            reason="killed a wolf",
        )
        await self.settle(self.inventory.Grant, grant)
        score = leaderboard_pb2.ReportRequest(
            op_key=new_op_key(), board_id="hunters", uid=uid, score=WOLF_POINTS
        )
        await self.settle(self.boards.Report, score)

    async def play(self, socket: ServerConnection, uid: str) -> None:
        await socket.send(f"welcome {uid}")
        hp = WOLF_HP
        async for command in socket:
            if socket.state is not State.OPEN:  # A dropped client may go on sending.
                return
            if command != "attack":
                await socket.send("unknown command")
            elif hp > 1:
                hp -= 1
                await socket.send(f"hit {hp}")
            else:
                hp = WOLF_HP
                await self.reward_kill(uid)
                await socket.send("killed wolf")

    async def serve_client(self, socket: ServerConnection) -> None:
        try:
            token = await asyncio.wait_for(socket.recv(decode=True), LOGIN_SECONDS)
            if refusal := await self.admit(socket, token):
                await socket.close(CloseCode.POLICY_VIOLATION, refusal)
            else:
                await self.play(socket, self.players[socket].uid)
        except TimeoutError:
            await socket.close(CloseCode.POLICY_VIOLATION, "login_timeout")
        except grpc.aio.AioRpcError as error:
            log.error("a call failed: %s", error.details())
            await socket.close(CloseCode.INTERNAL_ERROR, "backend_error")
        except ConnectionClosed:
            pass
        finally:
            self.players.pop(socket, None)


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="NYTHROS_KEY is its key (default: dev).")
    parser.add_argument("--backend", default="127.0.0.1:18290", help="the gRPC port (default: %(default)s)")
    parser.add_argument("--port", type=int, default=18090, help="the players' port (default: %(default)s)")
    parser.add_argument("--channel", default="ch-1", help="the channel's id (default: %(default)s)")
    args = parser.parse_args()

    running = asyncio.current_task()
    assert running
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, running.cancel)

    async with grpc.aio.insecure_channel(args.backend) as backend, asyncio.TaskGroup() as tasks:
        game = Game(backend, os.environ.get("NYTHROS_KEY", "dev"), args.channel, tasks)
        tasks.create_task(game.follow_feed())
        await game.watching.wait()  # Nobody gets in before a ban would be heard.
        async with serve(game.serve_client, "127.0.0.1", args.port, max_size=1024) as server:
            address = f"ws://127.0.0.1:{next(iter(server.sockets)).getsockname()[1]}"
            print(f"listening on {address}", flush=True)
            await game.hold_channel(address)


if __name__ == "__main__":
    logging.basicConfig()
    with contextlib.suppress(asyncio.CancelledError, KeyboardInterrupt):
        asyncio.run(main())
