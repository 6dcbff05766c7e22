"""The addresses of the server, below its token."""

import mimetypes
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, Literal

from pydantic import TypeAdapter, ValidationError, validate_call
from starlette.applications import Starlette
from starlette.background import BackgroundTasks
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from sugar_cli.core.errors import SugarError
from sugar_cli.study.web.labelling.session import Session

_CALLS = "state next row answer skip rename undo review progress finish"
_ARGUMENTS = TypeAdapter(dict[str, Any])


def application(session: Session, token: str) -> Starlette:
    def download(tab: str, kind: Literal["csv", "xlsx", "model"]) -> Response:
        content = session.assessor.ask("download", kind)
        return Response(content, media_type="application/octet-stream")

    def picture(request: Request) -> Response:
        size, row, column = request.path_params.values()
        if not (content := session.views.picture(row, column, size)):
            return PlainTextResponse("There is no such picture.", 404)
        tasks = BackgroundTasks()
        for other in session.rows_to_come() if size == "large" else ():  # a photograph is slow
            tasks.add_task(session.views.picture, other, column, size)
        return Response(content, media_type="image/jpeg", background=tasks)

    mimetypes.add_type("text/javascript", ".js")  # Windows may have it down as plain text
    functions = [download, *(getattr(session, name) for name in _CALLS.split())]
    routes = [
        *(Route(f"/api/{f.__name__}", _endpoint(f), methods=["POST"]) for f in functions),
        Route("/pictures/{size}/{row:int}/{column:int}", picture),
        Mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True)),
    ]
    return Starlette(routes=[Mount(f"/{token}", routes=routes)])


def _endpoint(function: Callable[..., Any]) -> Callable[[Request], Awaitable[Response]]:
    """The request's JSON has the arguments, which are checked against their annotations."""
    checked = validate_call(function)

    async def endpoint(request: Request) -> Response:
        try:
            arguments = _ARGUMENTS.validate_json(await request.body())
            reply = await run_in_threadpool(checked, **arguments)
        except ValidationError as error:
            return PlainTextResponse(f"The request is wrong: {error.errors()[0]['msg']}.", 400)
        except (SugarError, OSError) as error:
            return PlainTextResponse(str(error), 409)
        return reply if isinstance(reply, Response) else JSONResponse(reply)

    return endpoint
