"""A short way from a bet to its route, past the layers of FastAPI that it has no use for.

Those layers take about a fifth of a bet's time. A route that is declared `direct` takes only its
path's ids, as text, and one JSON body. FastAPI still documents it, and answers its other methods.
"""

from collections.abc import Awaitable, Callable, Sequence
from re import Pattern
from typing import Any, NamedTuple, get_type_hints

from fastapi import Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from starlette.types import ASGIApp, Receive, Scope, Send

from api.http.ask import Ask

Endpoint = Callable[..., Awaitable[Response]]
Handler = Callable[[Ask], Awaitable[Response]]


class DirectRoute(NamedTuple):
    method: str
    path: Pattern[str]
    endpoint: Endpoint
    handle: Handler


class DirectRoutes:
    """ASGI middleware, innermost of ours. Any other request goes on to FastAPI's router."""

    def __init__(self, app: ASGIApp, routes: Sequence[DirectRoute]) -> None:
        self._app = app
        self._routes = routes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        for method, path, endpoint, handle in self._routes:
            if scope.get("method") == method and (found := path.match(scope["path"])):
                scope["endpoint"], scope["path_params"] = endpoint, found.groupdict()
                response = await handle(Ask(scope, receive))
                return await response(scope, receive, send)
        return await self._app(scope, receive, send)


def with_its_arguments(endpoint: Endpoint) -> Handler:
    """Calls the endpoint as FastAPI would, and finds the same faults in a body."""
    model: type[BaseModel] = get_type_hints(endpoint)["body"]
    validate = model.__pydantic_validator__.validate_python

    async def call(ask: Ask) -> Response:
        errors: list[Any] = [{"type": "missing", "loc": ()}]
        if await ask.body():
            try:
                body = validate(await ask.json())
            except ValidationError as invalid:
                errors = invalid.errors()
            else:
                return await endpoint(ask, body=body, **ask.path_params)
        raise RequestValidationError([each | {"loc": ("body", *each["loc"])} for each in errors])

    return call
