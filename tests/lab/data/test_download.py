import gzip
import random
import socket
import threading
import time
from contextlib import ExitStack
from email.utils import formatdate
from itertools import pairwise
from types import SimpleNamespace

import pytest
import requests

from sugar_cli.lab.data import hosts, transfer
from sugar_cli.lab.data.catalogue import File
from sugar_cli.lab.data.download import Downloader, UnavailableError
from tests.lab.data.samples import WEB_PAGE, checksum, write
from tests.lab.data.server import Reply, serving

CONTENT = b"the published bytes"
GZIP_ENCODING = {"Content-Encoding": "gzip"}


@pytest.fixture
def server(monkeypatch):
    with serving(monkeypatch) as running:
        yield running


@pytest.fixture
def notices():
    return []


@pytest.fixture
def downloader(tmp_path, notices):
    return Downloader(tmp_path / "staging", None, notices.append)


@pytest.fixture
def closed_ports(monkeypatch):
    """The addresses of four ports that refuse every connection."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.socket()) for _ in range(4)]
        for closed in sockets:
            closed.bind(("127.0.0.1", 0))
        yield [f"http://127.0.0.1:{closed.getsockname()[1]}/" for closed in sockets]


def published_at(*folders, content=CONTENT):
    return (File("set.zip", checksum(content), folders),)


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
        Downloader(tmp_path / "staging", str(tmp_path), print).get(published_at(server.url))
    assert server.requests == []


@pytest.mark.parametrize(
    "failure",
    [
        Reply(status=503),
        Reply(status=429),
        Reply(CONTENT, sent=5),
        Reply(status=None),
        Reply(status=None, stalls=True),
        Reply(CONTENT, sent=5, stalls=True),
    ],
    ids=["503", "429", "dropped", "dropped at once", "silent at once", "silent"],
)
def test_a_temporary_failure_is_retried(server, downloader, notices, failure, monkeypatch):
    monkeypatch.setattr(transfer, "SILENCE_SECONDS", 0.2 if failure.stalls else 15)
    server.answer("set.zip", failure, Reply(CONTENT))
    _, path = downloader.get(published_at(server.url))
    assert path.read_bytes() == CONTENT
    assert notices[0].endswith("Trying again.")


@pytest.mark.parametrize("seed", range(3))
def test_a_download_resumes_for_as_long_as_it_advances(server, downloader, seed):
    draw = random.Random(seed)
    content, cuts = draw.randbytes(300_000), sorted(draw.sample(range(1, 300_000), 8))
    pieces = [stop - start for start, stop in pairwise([0, *cuts, len(content)])]
    server.answer("set.zip", *(Reply(content, sent=size, resumes=True) for size in pieces))
    _, path = downloader.get(published_at(server.url, content=content))
    assert path.read_bytes() == content
    assert server.starts == [0, *cuts]


def test_a_dropped_connection_is_noticed_without_a_stated_length(server, downloader):
    content, no_length = gzip.compress(CONTENT), {"Content-Length": None}
    server.answer("set.zip", Reply(content, sent=15, resumes=True, headers=no_length))
    _, path = downloader.get(published_at(server.url, content=content))
    assert (path.read_bytes(), server.starts) == (content, [0, 15, 30])


@pytest.mark.parametrize(
    "second",
    [
        Reply(status=416),
        Reply(CONTENT, resumes=True, headers={"Content-Range": "bytes 2-18/19"}),
        Reply(CONTENT.upper(), resumes=True),
    ],
    ids=["range refused", "wrong range", "file changed"],
)
def test_a_download_that_cannot_be_resumed_starts_again(server, downloader, second):
    server.answer("set.zip", Reply(CONTENT, sent=5), second, Reply(CONTENT, resumes=True))
    _, path = downloader.get(published_at(server.url))
    assert (path.read_bytes(), server.starts) == (CONTENT, [0, 5, 0])


@pytest.mark.parametrize("compressed_again", [False, True])
def test_a_gzip_encoding_may_describe_the_file_or_the_transfer(
    server, downloader, compressed_again
):
    published = gzip.compress(CONTENT)
    body = gzip.compress(published) if compressed_again else published
    server.answer("set.zip", Reply(body, sent=20, resumes=True, headers=GZIP_ENCODING))
    _, path = downloader.get(published_at(server.url, content=published))
    assert path.read_bytes() == published


@pytest.mark.parametrize("body", [gzip.compress(b"other"), b"other"], ids=["gzip", "not gzip"])
def test_a_gzip_encoding_does_not_excuse_a_wrong_checksum(server, downloader, body):
    server.answer("set.zip", Reply(body, headers=GZIP_ENCODING))
    with pytest.raises(UnavailableError, match="wrong checksum"):
        downloader.get(published_at(server.url))


@pytest.mark.parametrize("headers", [{}, {"Content-Length": None}], ids=["stated", "not stated"])
def test_a_huge_download_is_refused(server, downloader, monkeypatch, headers):
    monkeypatch.setattr(transfer, "MAX_BYTES", 10)
    server.answer("set.zip", Reply(CONTENT, headers=headers))
    with pytest.raises(UnavailableError, match="far larger"):
        downloader.get(published_at(server.url))


@pytest.mark.parametrize(
    ("reply", "attempts"),
    [
        (Reply(status=503), 4),
        (Reply(CONTENT, sent=5), 4),
        (Reply(status=403), 1),
        (Reply(b"other"), 1),
    ],
)
def test_retries_are_bounded_and_a_lasting_failure_gets_none(server, downloader, reply, attempts):
    server.answer("set.zip", reply)
    with pytest.raises(UnavailableError):
        downloader.get(published_at(server.url))
    assert len(server.requests) == attempts


def test_a_server_that_keeps_failing_gets_retries_again_once_it_recovers(server, downloader):
    failure = Reply(status=502)
    server.answer("set.zip", *[failure] * 5, Reply(CONTENT), failure, Reply(CONTENT))
    for requests_so_far in 4, 5:
        with pytest.raises(UnavailableError, match="502"):
            downloader.get(published_at(server.url))
        assert len(server.requests) == requests_so_far
    for _ in range(2):
        assert downloader.get(published_at(server.url))[1].read_bytes() == CONTENT


def test_a_server_that_never_answers_is_given_up(server, downloader, monkeypatch):
    monkeypatch.setattr(transfer, "SILENCE_SECONDS", 0.05)
    server.answer("set.zip", Reply(status=None, stalls=True))
    for cause in "timed out", "could not be reached":
        with pytest.raises(UnavailableError, match=cause):
            downloader.get(published_at(server.url))


def test_an_unreachable_host_is_not_retried_and_the_next_is_used(
    server, downloader, notices, closed_ports
):
    with pytest.raises(UnavailableError, match=r"cannot connect \(Connection refused\)"):
        downloader.get(published_at(closed_ports[0]))
    server.answer("set.zip", Reply(CONTENT))
    _, path = downloader.get(published_at(*closed_ports, server.url))
    assert (path.read_bytes(), notices) == (CONTENT, [])


def test_a_host_that_has_answered_is_retried_when_the_connection_fails(
    closed_ports, tmp_path, monkeypatch
):
    known, notices = hosts.Hosts(), []
    known.record(closed_ports[0], reachable=True)
    monkeypatch.setattr(transfer, "RETRY_PAUSES", (0, 0))
    with pytest.raises(transfer.TransferError, match="cannot connect"):
        transfer.Transfer(closed_ports[0], tmp_path / "set.zip", known, notices.append).run()
    assert len(notices) == 2


def test_with_no_network_the_other_hosts_are_waited_for_together(
    downloader, closed_ports, monkeypatch
):
    together, probed = threading.Barrier(3, timeout=30), []

    def time_out(url, **_):
        together.wait()
        probed.append(url)
        raise requests.ConnectTimeout

    monkeypatch.setattr(requests, "head", time_out)
    first, second = published_at(*closed_ports[:2]), published_at(*closed_ports[1:])
    downloader.announce([first, second])
    with pytest.raises(UnavailableError, match="Connection refused"):
        downloader.get(first)
    with pytest.raises(UnavailableError, match="nor could those of the 2 other addresses"):
        downloader.get(second)
    assert sorted(probed) == sorted(f"{port}set.zip" for port in closed_ports[1:])


def test_a_host_that_fails_on_https_is_still_tried_on_http(server, downloader):
    server.answer("set.zip", Reply(CONTENT))
    _, path = downloader.get(published_at(server.url.replace("http", "https"), server.url))
    assert path.read_bytes() == CONTENT


def test_another_name_is_mentioned_only_if_something_bears_it(tmp_path):
    others = (File("absent", checksum(CONTENT)), File("faulty", checksum(CONTENT)))
    write(tmp_path, {"faulty": b"other"})
    with pytest.raises(UnavailableError) as caught:
        Downloader(tmp_path / "staging", str(tmp_path), print).get(published_at("unused/") + others)
    first, second = str(caught.value).splitlines()
    assert "set.zip: no such file" in first
    assert "faulty: wrong checksum" in second


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize(
    ("header", "wait"),
    [("7", 7), ("date", 100), ("Wed, 21 Oct 2015 07:28:00 GMT", 0), ("soon", 0), ("-3", 0)],
)
def test_the_wait_that_a_server_asks_for_is_kept(
    server, downloader, monkeypatch, status, header, wait
):
    waits = []
    monkeypatch.setattr(transfer, "time", SimpleNamespace(sleep=waits.append))
    header = formatdate(time.time() + wait, usegmt=True) if header == "date" else header
    server.answer("set.zip", Reply(status=status, headers={"Retry-After": header}), Reply(CONTENT))
    assert downloader.get(published_at(server.url))[1].read_bytes() == CONTENT
    assert waits == [pytest.approx(wait, rel=0.3)]


def test_a_server_that_asks_for_a_long_wait_is_left_alone(server, downloader):
    server.answer("set.zip", Reply(status=429, headers={"Retry-After": "3600"}))
    with pytest.raises(UnavailableError, match="asks for a wait of at least 60 minutes"):
        downloader.get(published_at(server.url))
    assert server.requests == ["set.zip"]
