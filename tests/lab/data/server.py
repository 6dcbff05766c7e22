"""A mirror on loopback that can misbehave."""

import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from sugar_cli.lab.data import transfer


@dataclass(frozen=True)
class Reply:
    """Only `sent` bytes of the body are sent. Then a reply that `stalls` keeps the line open.

    A reply that `resumes` honours a Range header. With the `status` None, nothing is sent at all.
    In `headers`, the value None removes a header.
    """

    body: bytes = b""
    status: int | None = 200
    sent: int | None = None
    stalls: bool = False
    resumes: bool = False
    headers: dict = field(default_factory=dict)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.lstrip("/")
        start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").rstrip("-"))
        self.server.requests.append(name)
        self.server.starts.append(start)
        replies = self.server.replies.get(name, [Reply(status=404)])
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        if reply.status:
            self._send(reply, start if reply.resumes else 0)
        if reply.stalls:
            self.server.closing.wait()

    def _send(self, reply, start):
        body, size = reply.body[start:], len(reply.body)
        self.send_response(206 if start else reply.status)
        sent_range = f"bytes {start}-{size - 1}/{size}" if start else None
        headers = {"Content-Length": len(body), "Content-Range": sent_range} | reply.headers
        for header, value in headers.items():
            if value is not None:
                self.send_header(header, value)
        self.end_headers()
        self.wfile.write(body[: reply.sent])

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.replies = {}
        self.requests = []
        self.starts = []  # the first byte that each request asked for
        self.closing = threading.Event()

    def answer(self, name, *replies):
        """The replies are given in turn, and the last one from then on."""
        self.replies[name] = list(replies)


@contextmanager
def serving(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(transfer, "RETRY_PAUSES", (0,) * len(transfer.RETRY_PAUSES))
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
