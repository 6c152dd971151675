"""A real backend, and the example server behind a relay that can lose its replies."""

import contextlib
import os
import random
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import grpc
import pytest

from nythros.channel.v1 import channel_pb2, channel_pb2_grpc
from nythros.feed.v1 import feed_pb2

HERE = Path(__file__).parent
ROOT = HERE.parent.parent
SECRET = "the-example-game-server-secret"
OPERATOR = [("authorization", "Bearer dev")]
PATIENCE = 60


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return result


@contextlib.contextmanager
def running(command, log, **env):
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, env=os.environ | env)
    try:
        yield process
    finally:
        process.terminate()
        try:
            process.wait(PATIENCE)
        finally:
            process.kill()
            print(log.read_text())


def says(process, log, text):
    """Waits until the process has logged the text or ended."""
    until(lambda: text in log.read_text() or process.poll() is not None)
    return text in log.read_text()


class Backend:
    def __init__(self, offset, channel):
        self.gateway = f"ws://127.0.0.1:{18285 + offset}"
        self.channel = channel

    def call(self, stub, method, request):
        return getattr(stub(self.channel), method)(request, metadata=OPERATOR, timeout=PATIENCE)

    def channels(self):
        request = channel_pb2.ListChannelsRequest(map_id="den")
        listed = self.call(channel_pb2_grpc.ChannelServiceStub, "ListChannels", request)
        return {channel.channel_id: channel for channel in listed.channels}


class Relay(grpc.GenericRpcHandler):
    """Passes every call on to the backend."""

    def __init__(self, backend):
        self.backend = backend
        self.lost_replies = {}  # By method: the statuses to give in place of its next replies.
        self.feed_is_up = threading.Event()
        self.feed_is_up.set()
        self.cursor = None  # Replaces that of the next watch.
        self.watch = None

    def cut_feed(self):
        self.feed_is_up.clear()
        self.watch.cancel()

    def service(self, details):
        name = details.method.rpartition("/")[2]

        # On the wire, a unary reply is a stream of one.
        def relay(request, context):
            if name == "Watch":
                self.feed_is_up.wait(PATIENCE)
                if self.cursor:
                    request, self.cursor = feed_pb2.WatchRequest(cursor=self.cursor).SerializeToString(), None
            replies = self.backend.unary_stream(details.method)(request, metadata=details.invocation_metadata)
            context.add_callback(replies.cancel)
            if name == "Watch":
                self.watch = replies
            try:
                for reply in replies:
                    if self.lost_replies.get(name):
                        context.abort(self.lost_replies[name].pop(), "the reply was lost")
                    yield reply
            except grpc.RpcError as error:
                context.set_trailing_metadata(error.trailing_metadata())
                context.abort(error.code(), error.details())

        return grpc.unary_stream_rpc_method_handler(relay)


@pytest.fixture(scope="session")
def backend(tmp_path_factory):
    target = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
    program = os.environ.get("NYTHROS_PROGRAM", target / "debug/nythros")
    for offset in random.sample(range(220, 13201, 220), 20):
        folder = tmp_path_factory.mktemp("backend")
        log, content = folder / "log", folder / "game.toml"
        content.write_text((HERE / "game.toml").read_text() + '[[map]]\nid = "cave"\nchannels = []\n')
        flags = ["--port-offset", str(offset), "--data-dir", folder / "data", "--content", content]
        with running([program, "dev", *flags], log, NYTHROS_KEYS=f"den:game-server:{SECRET}") as process:
            if says(process, log, "nythros ready"):
                with grpc.insecure_channel(f"127.0.0.1:{18290 + offset}") as channel:
                    yield Backend(offset, channel)
                return
        assert "is already in use" in log.read_text(), log.read_text()
    pytest.fail("found no free ports")


@pytest.fixture(scope="session")
def relay(backend):
    relay = Relay(backend.channel)
    server = grpc.server(ThreadPoolExecutor(16), handlers=[relay])
    relay.address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    server.start()
    yield relay
    server.stop(None).wait()


@pytest.fixture(scope="session")
def launch(relay, tmp_path_factory):
    @contextlib.contextmanager
    def launch(channel, secret=SECRET):
        log = tmp_path_factory.mktemp("game") / "log"
        flags = ["--backend", relay.address, "--port", "0", "--channel", channel]
        with running([sys.executable, HERE / "server.py", *flags], log, NYTHROS_KEY=secret) as process:
            yield SimpleNamespace(process=process, log=log)

    return launch


@pytest.fixture(scope="module")
def game(backend, launch):
    """The address of a running example server."""
    with launch("ch-1") as server:
        assert says(server.process, server.log, "listening on")
        yield until(lambda: backend.channels().get("ch-1")).ws_address
