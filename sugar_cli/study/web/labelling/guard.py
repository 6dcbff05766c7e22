"""Keeping everyone out but the page that has the secret address."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HOSTS = "127.0.0.1", "localhost"  # with any port, as a tunnel may change it
_MOST_BYTES = 2**20
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    """The `token` is the first part of every path. A cookie would reach other ports too.

    The `ticket` leads to the token just once. It is for starting a browser, whose command line
    the machine's other users can read.
    """

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token
        self.ticket: str | None = secrets.token_urlsafe()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._instead(scope) or self._app)(scope, receive, with_headers)

    def _instead(self, scope: Scope) -> Response | None:
        headers, first = Headers(scope=scope), scope["path"].removeprefix("/").partition("/")[0]
        host, size = headers.get("host", ""), headers.get("content-length", "0")
        if host.partition(":")[0] not in _HOSTS:
            return PlainTextResponse("This page is served only as 127.0.0.1 or localhost.", 403)
        is_link = headers.get("sec-fetch-mode") == "navigate" and scope["method"] == "GET"
        is_own = is_link or headers.get("sec-fetch-site", "none") in ("none", "same-origin")
        if not is_own or headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("Other sites may not use this page.", 403)
        if self.ticket and _is_same(first, self.ticket):
            self.ticket = None
            return RedirectResponse(f"/{self._token}/")
        if not _is_same(first, self._token):
            return PlainTextResponse("Open the address that `sugar label` printed last.", 403)
        if "transfer-encoding" in headers or int(size) > _MOST_BYTES:
            return PlainTextResponse("The request is too long.", 413)
        return None


def _is_same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())
