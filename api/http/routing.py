"""Declaring a route. One declaration both enforces who may call it and documents that.

No route has to think of revocation. Before any answer leaves, the caller's key, session or sign-in
is confirmed against the store: by the route's own command or read, or else here.
"""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, TypeVar

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.routing import APIRoute
from pydantic import BaseModel
from starlette.routing import compile_path

from api.http import openapi
from api.http.ask import Ask, EventStream, answer, refuse_repeats
from api.http.direct import DirectRoute, Handler, with_its_arguments
from api.http.problems import problem_for, problem_for_invalid
from api.http.request_log import LOG_FIELDS
from api.views.approvals import AwaitingView, approval_view
from domain.command import Role
from domain.refusals import BadInput, Refusal, Unauthenticated
from infra.commands.ordering import AwaitingApproval
from infra.runner.callers import Call, Caller
from infra.system.errors import Unavailable
from infra.system.ids import is_id

Endpoint = TypeVar("Endpoint", bound=Callable[..., Awaitable[Response]])

ADMIN: tuple[Role, ...] = ("admin",)
MANAGERS: tuple[Role, ...] = (*ADMIN, "operator")
PROTECTORS: tuple[Role, ...] = (*MANAGERS, "compliance")
AUDITORS: tuple[Role, ...] = (*ADMIN, "auditor", "compliance")
OVERSEERS: tuple[Role, ...] = (*MANAGERS, "auditor", "compliance")
STAFF: tuple[Role, ...] = (*OVERSEERS, "support")
PLAYER: tuple[Role, ...] = ("player",)
STAFF_OR_PLAYER = STAFF + PLAYER
PUBLIC = None


@dataclass(frozen=True)
class Declaration:
    method: str
    path: str
    endpoint: Callable[..., Awaitable[Response]]
    who: Sequence[Role] | None
    returns: Any
    status: int
    idempotency_key: Literal["required", "optional"] | None
    refusals: Sequence[str]
    repeat: str | None
    streams: bool
    files: Sequence[str]
    may_wait: bool = False
    direct: bool = False
    longest_seconds: float | None = None


class Routes:
    def __init__(
        self, tag: str, *, answers_head: bool = False, longest_read_seconds: float | None = None
    ) -> None:
        self._longest_read_seconds = longest_read_seconds
        self._tag = tag
        self._other_methods = ["HEAD"] if answers_head else []
        self._declared: list[Declaration] = []
        self._built: list[APIRoute] = []

    def __call__(
        self,
        method: str,
        path: str,
        *,
        who: Sequence[Role] | None,
        returns: Any,
        status: int = 200,
        idempotency_key: Literal["required", "optional"] | None = None,
        refusals: Sequence[str] = (),
        repeat: str | None = None,
        streams: bool = False,
        files: Sequence[str] = (),
        may_wait: bool = False,
        direct: bool = False,
    ) -> Callable[[Endpoint], Endpoint]:
        """`refusals` are its 409 codes; `repeat` says when a creation answers 200 instead;
        `files` are the media types that it can give besides JSON; with `may_wait`, it answers 202
        when the settings ask for a second person. For `direct`, see `api.http.direct`."""

        def declare(endpoint: Endpoint) -> Endpoint:
            terms = (returns, status, idempotency_key, refusals, repeat, streams, files, may_wait)
            longest = self._longest_read_seconds if method == "GET" else None
            self._declared.append(Declaration(method, path, endpoint, who, *terms, direct, longest))
            return endpoint

        return declare

    def add_to(self, app: FastAPI) -> None:
        app.state.query_parameters = getattr(app.state, "query_parameters", set())
        # They hold nothing of an application's, and are slow to build, so each is built once.
        for route in self._declared[len(self._built) :]:
            methods = [route.method, *self._other_methods]
            self._built.append(_guarded(route)(route.path, route.endpoint, methods=methods))
        for route, built in zip(self._declared, self._built, strict=True):
            app.state.who_may[route.endpoint.__name__] = route.who
            app.state.query_parameters |= _query_parameters(built)
            app.router.routes.append(built)

    def direct_routes(self) -> list[DirectRoute]:
        return [
            DirectRoute(
                route.method,
                compile_path(route.path)[0],
                route.endpoint,
                _guard(route, with_its_arguments(route.endpoint), True, set()),
            )
            for route in self._declared
            if route.direct
        ]

    def describe_in(self, app: FastAPI) -> None:
        for route in self._declared:
            responses: dict[int | str, dict[str, Any]] = {}
            if route.repeat or route.streams:
                description = route.repeat or "The data of each event."
                responses[200] = {"model": route.returns, "description": description}
            if route.may_wait:
                description = "Nothing has moved: the command waits for a second person."
                responses[202] = {"model": AwaitingView, "description": description}
            if route.files:
                binary = {"schema": {"type": "string", "format": "binary"}}
                responses[200] = {"content": dict.fromkeys(route.files, binary)}
            app.router.add_api_route(
                route.path,
                route.endpoint,
                methods=[route.method],
                status_code=route.status,
                response_model=route.returns,
                responses=responses,
                response_class=_response_class(route),
                tags=[self._tag],
                operation_id=route.endpoint.__name__,
                openapi_extra=openapi.operation(
                    route.path, route.who, route.status, route.idempotency_key, route.refusals
                ),
            )


def _response_class(route: Declaration) -> type[Response]:
    return EventStream if route.streams else JSONResponse if route.returns else Response


def _guarded(route: Declaration) -> type[APIRoute]:
    class GuardedRoute(APIRoute):
        def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
            parameters = _query_parameters(self)
            takes_body = self.body_field is not None
            guard = _guard(route, super().get_route_handler(), takes_body, parameters)

            async def handle(request: Request) -> Response:
                return await guard(Ask(request.scope, request.receive))

            return handle

    return GuardedRoute


def _guard(route: Declaration, handle: Handler, takes_body: bool, parameters: set[str]) -> Handler:
    async def respond(ask: Ask) -> Response:
        await _admit(ask, route, takes_body)
        _check_query(ask, parameters)
        if route.files:
            # A file is costly to make, so a revoked key does not get that far.
            await ask.confirm_caller(as_activity=True)
        try:
            return await handle(ask)
        except AwaitingApproval as waiting:
            return await _accepted(ask, waiting)

    async def guard(ask: Ask) -> Response:
        try:
            responding = _once_confirmed(ask, respond(ask))
            if route.longest_seconds:
                return await _within(route.longest_seconds, responding)
            return await responding
        except Refusal as refusal:
            problem = problem_for(refusal)
        except RequestValidationError as invalid:
            problem = problem_for_invalid(invalid.errors())
        ask.note(code=problem.code)
        return problem

    return guard


async def _within(seconds: float, responding: Awaitable[Response]) -> Response:
    try:
        return await asyncio.wait_for(responding, seconds)
    except TimeoutError:
        raise Unavailable("store-unavailable", "the database is taking too long") from None


async def _accepted(ask: Ask, waiting: AwaitingApproval) -> Response:
    look = partial(approval_view, approval=waiting.approval)
    view = AwaitingView(approval=await ask.pit.read_unconfirmed(look))
    if waiting.secret:
        view["key"] = waiting.secret
    return answer(view, 202, waiting.outcome)


async def _once_confirmed(ask: Ask, responding: Awaitable[Response]) -> Response:
    """A caller whose credential was revoked gets a 401 in place of the response or the refusal."""
    try:
        response = await responding
    except (Refusal, RequestValidationError) as refusal:
        # A 401 or a 503 tells the caller nothing, and a 503 must not wait for the store again.
        if not isinstance(refusal, Unauthenticated | Unavailable):
            await ask.confirm_caller()
        raise
    try:
        await ask.confirm_caller(as_activity=True)
    except BaseException:
        if isinstance(response, EventStream):
            response.on_end()
        raise
    return response


def _query_parameters(route: APIRoute) -> set[str]:
    names = set()
    for parameter in route.dependant.query_params:
        model = parameter.field_info.annotation
        if isinstance(model, type) and issubclass(model, BaseModel):
            names |= {field.alias or name for name, field in model.model_fields.items()}
        else:
            names.add(parameter.alias)
    return names


def _check_query(ask: Ask, own: set[str]) -> None:
    """Refuses a parameter that other routes obey, since the caller would think that this one had.

    Any other is ignored, because clients and monitors add their own to get past a cache.
    """
    if ask.scope["query_string"]:
        for name, value in ask.query_params.items():
            is_of_another_route = name not in own and name in ask.app.state.query_parameters
            if is_of_another_route and (name, value) != ("format", "json"):
                raise BadInput(name, "is not a parameter of this route")


async def _admit(ask: Ask, route: Declaration, takes_body: bool) -> None:
    logged = ask.scope[LOG_FIELDS]
    for name, value in ask.path_params.items():
        if is_id(value):
            logged[name] = value
    caller = Caller("visitor") if route.who is None else await ask.identify(route.who)
    key = route.idempotency_key and ask.idempotency_key(
        required=route.idempotency_key == "required"
    )
    ask.call = Call(caller, logged["request_id"], key, ask.confirmation)
    if route.method == "GET":
        refuse_repeats(ask.query_params.multi_items())
    else:
        await ask.read_body()
        if not takes_body and (unexpected := await ask.json()):
            if isinstance(unexpected, dict):
                raise BadInput(next(iter(unexpected)), "is not a known field")
            raise BadInput("body", "must be empty")
