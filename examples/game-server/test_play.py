"""What players see, and what the backend holds afterwards."""

import contextlib
import json
import uuid

import grpc
import pytest
from websockets import ConnectionClosed
from websockets.sync.client import connect

from conftest import PATIENCE, until
from nythros.auth.v1 import auth_pb2, auth_pb2_grpc
from nythros.leaderboard.v1 import leaderboard_pb2, leaderboard_pb2_grpc
from nythros.ledger.v1 import ledger_pb2, ledger_pb2_grpc
from nythros.moderation.v1 import moderation_pb2, moderation_pb2_grpc
from nythros.quest.v1 import quest_pb2, quest_pb2_grpc

pytestmark = pytest.mark.usefixtures("game")


@pytest.fixture
def dial():
    """Opens a socket and sends its first message."""
    with contextlib.ExitStack() as sockets:

        def dial(address, message):
            socket = sockets.enter_context(connect(address, proxy=None, open_timeout=PATIENCE))
            socket.send(message)
            return socket

        yield dial


@pytest.fixture
def log_in(backend, dial):
    def log_in(device=None):
        payload = {"deviceSecret": device or uuid.uuid4().hex, "mapId": "den"}
        gateway = dial(backend.gateway, json.dumps({"type": "auth", "payload": payload}))
        reply = json.loads(gateway.recv(PATIENCE))
        assert reply["type"] == "auth_ok", reply
        return reply["payload"]

    return log_in


@pytest.fixture
def enter(log_in, dial):
    def enter(device=None):
        login = log_in(device)
        socket = dial(login["map"]["wsAddress"], login["token"])
        assert socket.recv(PATIENCE) == f"welcome {login['uid']}"
        return login["uid"], socket

    return enter


def ask(socket, command):
    socket.send(command)
    return socket.recv(PATIENCE)


def kill_wolf(socket):
    assert [ask(socket, "attack") for _ in range(3)] == ["hit 2", "hit 1", "killed wolf"]


def close_of(socket):
    with pytest.raises(ConnectionClosed) as closed:
        socket.recv(PATIENCE)
    return closed.value.rcvd.code, closed.value.rcvd.reason


def ban(backend, uid):
    backend.call(moderation_pb2_grpc.ModerationServiceStub, "Ban", moderation_pb2.BanRequest(uid=uid))


def assert_rewarded(backend, uid, kills):
    bag = backend.call(ledger_pb2_grpc.InventoryServiceStub, "GetBag", ledger_pb2.GetBagRequest(uid=uid))
    assert [(stack.item_id, stack.count) for stack in bag.items] == [("bone", kills)]
    request = leaderboard_pb2.RankRequest(board_id="hunters", uid=uid)
    assert backend.call(leaderboard_pb2_grpc.LeaderboardServiceStub, "Rank", request).score == 10 * kills
    request = quest_pb2.ListRequest(uid=uid)
    until(lambda: backend.call(quest_pb2_grpc.QuestServiceStub, "List", request).quests[0].count == kills)


def test_logins_are_sent_to_the_channel_which_reports_its_load(backend, game, log_in, enter):
    assert log_in()["map"] == {"mapId": "den", "channelId": "ch-1", "wsAddress": game}
    enter()
    until(lambda: backend.channels()["ch-1"].players == 1)


def test_a_token_admits_once(game, log_in, dial):
    login = log_in()
    assert dial(game, login["token"]).recv(PATIENCE) == f"welcome {login['uid']}"
    assert close_of(dial(game, login["token"])) == (1008, "replayed")


@pytest.mark.parametrize("token", ["", "nonsense", "0" * 64])
def test_an_unknown_token_is_refused(game, dial, token):
    assert close_of(dial(game, token)) == (1008, "invalid")


@pytest.mark.parametrize(("map_id", "channel_id"), [("cave", ""), ("den", "ch-2")])
def test_a_token_for_elsewhere_is_refused_and_left_unspent(backend, game, dial, map_id, channel_id):
    request = auth_pb2.IssueRequest(uid="ann", map_id=map_id, channel_id=channel_id, scopes=["map"])
    token = backend.call(auth_pb2_grpc.TokenServiceStub, "Issue", request).token
    assert close_of(dial(game, token)) == (1008, "map_mismatch")
    peeked = backend.call(
        auth_pb2_grpc.TokenServiceStub, "Peek", auth_pb2.PeekRequest(token=token, scope="map")
    )
    assert peeked.status == auth_pb2.TOKEN_STATUS_VALID


def test_each_kill_gives_loot_progress_and_points(backend, enter):
    uid, socket = enter()
    assert ask(socket, "dance") == "unknown command"
    kill_wolf(socket)
    kill_wolf(socket)
    assert_rewarded(backend, uid, kills=2)


def test_a_kill_whose_replies_are_lost_counts_once(backend, relay, enter):
    uid, socket = enter()
    for method in ("Grant", "Report"):
        relay.lost_replies[method] = [grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED]
    kill_wolf(socket)
    assert relay.lost_replies == {"Grant": [], "Report": []}
    assert_rewarded(backend, uid, kills=1)


def test_a_ban_drops_that_player_alone(backend, enter):
    (uid, cheat), (_, bystander) = enter(), enter()
    ban(backend, uid)
    assert close_of(cheat) == (4004, "banned")
    kill_wolf(bystander)


def test_a_ban_voids_a_token(backend, game, log_in, dial):
    login = log_in()
    ban(backend, login["uid"])
    assert close_of(dial(game, login["token"])) == (1008, "invalid")


def test_a_ban_while_the_feed_is_down_is_heard_afterwards(backend, relay, enter):
    uid, socket = enter()
    relay.cut_feed()
    ban(backend, uid)
    relay.feed_is_up.set()
    assert close_of(socket) == (4004, "banned")


def test_a_late_kick_spares_the_newer_session(relay, enter):
    device = uuid.uuid4().hex
    _, older = enter(device)
    relay.cut_feed()
    _, newer = enter(device)
    relay.feed_is_up.set()
    assert close_of(older) == (4001, "logged_in_elsewhere")
    kill_wolf(newer)


def test_a_second_socket_of_one_session_replaces_the_first(backend, game, dial):
    request = auth_pb2.IssueRequest(uid="twin", map_id="den", scopes=["map"])
    sockets = []
    for _ in range(2):
        sockets.append(dial(game, backend.call(auth_pb2_grpc.TokenServiceStub, "Issue", request).token))
        assert sockets[-1].recv(PATIENCE) == "welcome twin"
    assert close_of(sockets[0]) == (4002, "replaced")
    kill_wolf(sockets[1])


def test_a_gap_in_the_feed_makes_everyone_log_in_again(relay, enter):
    _, socket = enter()
    relay.cursor = "1000000"  # Past the end, as if the feed had lost its tail.
    relay.cut_feed()
    relay.feed_is_up.set()
    assert close_of(socket) == (1012, "reconnect")
