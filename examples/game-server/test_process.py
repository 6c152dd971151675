"""How the server starts and stops."""

from conftest import PATIENCE, until


def test_a_channel_has_one_server_until_that_stops(backend, launch):
    with launch("ch-9") as first:
        until(lambda: "ch-9" in backend.channels())
        with launch("ch-9") as second:
            assert second.process.wait(PATIENCE) != 0
            assert "another server holds den#ch-9" in second.log.read_text()
        assert "ch-9" in backend.channels()
    assert first.process.returncode == 0
    assert "ch-9" not in backend.channels()


def test_a_wrong_key_ends_the_server(launch):
    with launch("ch-9", secret="wrong") as server:
        assert server.process.wait(PATIENCE) != 0
        assert "wrong_key" in server.log.read_text()
