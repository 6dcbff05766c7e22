"""Serving the page on loopback."""

import os
import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import uvicorn

from sugar_cli.core.errors import SugarError
from sugar_cli.study.web.labelling.guard import Guard
from sugar_cli.study.web.labelling.routes import application
from sugar_cli.study.web.labelling.session import Session

_HOST = "127.0.0.1"
_WAKE_SECONDS = 0.5  # on Windows, Ctrl-C cannot interrupt a wait


@dataclass(frozen=True)
class Server:
    address: str
    address_for_once: str
    thread: threading.Thread

    def wait(self) -> None:
        while self.thread.is_alive():
            self.thread.join(_WAKE_SECONDS)


@contextmanager
def serving(session: Session, port: int) -> Iterator[Server]:
    """The port 0 is any free one. The server has a thread, so signals stay the caller's."""
    try:
        listener = socket.create_server((_HOST, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise SugarError(f"Cannot use port {port}: {cause}. Leave out --port.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply waits 40 ms
    root, token = f"http://{_HOST}:{listener.getsockname()[1]}", secrets.token_urlsafe(24)
    guard = Guard(application(session, token), token)
    config = uvicorn.Config(
        guard,
        lifespan="off",
        ws="none",
        log_level="error",
        access_log=False,  # it would hold the token
        proxy_headers=False,
        timeout_keep_alive=600,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    try:
        thread.start()
        session.start()
        yield Server(f"{root}/{token}/", f"{root}/{guard.ticket}", thread)
    finally:
        session.close()
        server.should_exit = True
        thread.join(2)
