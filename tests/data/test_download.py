import socket

import pytest

from sugar_cli.data import download
from sugar_cli.data.catalogue import File
from sugar_cli.data.download import Downloader, UnavailableError
from tests.data.samples import WEB_PAGE, checksum, write
from tests.data.server import Reply, serving

CONTENT = b"the published bytes"


@pytest.fixture
def server(monkeypatch):
    with serving(monkeypatch) as running:
        yield running


@pytest.fixture
def downloader(tmp_path):
    return Downloader(tmp_path / "staging", mirror=None)


def published_at(*folders):
    return (File("set.zip", checksum(CONTENT), folders),)


def test_addresses_are_tried_in_turn_until_one_is_sound(server, downloader):
    server.answer("a/set.zip", Reply(status=403))
    server.answer("b/set.zip", Reply(WEB_PAGE))
    server.answer("c/set.zip", Reply(CONTENT))
    _, path = downloader.get(published_at(*(f"{server.url}{folder}/" for folder in "abcd")))
    assert path.read_bytes() == CONTENT
    assert server.requests == ["a/set.zip", "b/set.zip", "c/set.zip"]


def test_each_address_is_reported_with_its_own_cause(server, downloader):
    server.answer("a/set.zip", Reply(status=403))
    with pytest.raises(UnavailableError) as caught:
        downloader.get(published_at(f"{server.url}a/", f"{server.url}b/"))
    assert str(caught.value).splitlines() == [
        f"  {server.url}a/set.zip: the server answered 403 Forbidden",
        f"  {server.url}b/set.zip: the server answered 404 Not Found",
    ]


def test_with_a_mirror_no_other_address_is_tried(server, tmp_path):
    server.answer("set.zip", Reply(CONTENT))
    with pytest.raises(UnavailableError, match="no such file"):
        Downloader(tmp_path / "staging", str(tmp_path)).get(published_at(server.url))
    assert server.requests == []


@pytest.mark.parametrize("mishap", [Reply(status=503), Reply(status=429), Reply(CONTENT, sent=5)])
def test_a_passing_failure_is_retried(server, downloader, mishap):
    server.answer("set.zip", mishap, mishap, Reply(CONTENT))
    _, path = downloader.get(published_at(server.url))
    assert path.read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("reply", "attempts"), [(Reply(status=503), 3), (Reply(status=403), 1), (Reply(b"other"), 1)]
)
def test_retries_are_bounded_and_a_lasting_failure_gets_none(server, downloader, reply, attempts):
    server.answer("set.zip", reply)
    with pytest.raises(UnavailableError):
        downloader.get(published_at(server.url))
    assert len(server.requests) == attempts


def test_a_silent_server_times_out(server, downloader, monkeypatch):
    monkeypatch.setattr(download, "TIMEOUT_SECONDS", 0.2)
    server.answer("set.zip", Reply(CONTENT, sent=5, stalls=True))
    with pytest.raises(UnavailableError, match="timed out"):
        downloader.get(published_at(server.url))


@pytest.mark.usefixtures("server")
def test_an_unreachable_host_is_waited_for_only_once(downloader):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        choices = published_at(f"http://127.0.0.1:{closed.getsockname()[1]}/")
        with pytest.raises(UnavailableError, match=r"cannot connect \(Connection refused\)"):
            downloader.get(choices)
        with pytest.raises(UnavailableError, match="could not be reached earlier"):
            downloader.get(choices)


def test_another_name_is_mentioned_only_if_something_bears_it(tmp_path):
    others = (File("absent", checksum(CONTENT)), File("faulty", checksum(CONTENT)))
    write(tmp_path, {"faulty": b"other"})
    with pytest.raises(UnavailableError) as caught:
        Downloader(tmp_path / "staging", str(tmp_path)).get(published_at("unused/") + others)
    first, second = str(caught.value).splitlines()
    assert "set.zip: no such file" in first
    assert "faulty: wrong checksum" in second
