"""The request object that routes receive, and the responses that they return."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from typing import Any

import msgspec
from fastapi import Request, Response
from fastapi.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from api.bootstrap import Services
from api.http.cookies import signed_in_caller
from api.http.problems import BadRequest, TooLarge
from api.http.refusal_counts import RefusalCounts
from api.http.request_log import LOG_FIELDS, header_of
from domain.command import Role
from domain.desk.refusal import Attempt
from domain.refusals import BadInput, Forbidden, Unauthenticated
from infra.runner.callers import Call, Caller, Confirmation
from infra.runner.pit import Pit
from infra.runner.work import Outcome, Work

LARGEST_BODY_BYTES = 64 * 1024
LONGEST_IDEMPOTENCY_KEY = 255
LIVE = "pitledger.live"
REPLAYED = "Idempotent-Replayed"


class Ask(Request):
    """An HTTP request, as routes receive it: its body is parsed, and `call` says who is asking."""

    call: Call
    confirmation: Confirmation | None = None
    _caller: Caller
    _content = b""
    _parsed: Any = None

    @property
    def services(self) -> Services:
        services: Services = self.scope["app"].state.services
        return services

    @property
    def pit(self) -> Pit:
        return self.services.pit

    @property
    def public_url(self) -> str:
        """Where players reach this server: as the settings say, or else as this request did."""
        return (self.pit.settings.public_url or str(self.base_url)).rstrip("/")

    @property
    def address(self) -> str | None:
        """The caller's network address. It may be kept only beside the log, so never note it."""
        proxies, peer = self.pit.settings.proxies(), self.client
        found = proxies.caller(peer and peer.host, self.headers.getlist(proxies.header))
        return str(found) if found else None

    def noting_refusal(
        self, command: Awaitable[Outcome], player: str, attempt: Attempt, amount: int | None = None
    ) -> Awaitable[Outcome]:
        """Awaits a bet or a deposit, and records it if protection refuses it."""
        counts: RefusalCounts = self.app.state.refusal_counts
        return counts.watching(command, player, attempt, amount, self.call.idempotency_key)

    def note(self, **fields: object) -> None:
        """Adds to this request's log line."""
        self.scope[LOG_FIELDS].update(fields)

    def bearer(self) -> str | None:
        scheme, _, secret = header_of(self.scope, b"authorization").partition(" ")
        return secret.strip() if scheme.lower() == "bearer" else None

    async def identify(self, roles: Collection[Role]) -> Caller:
        """Goes by the cache, which may not know of a revocation yet: see `confirm_caller`."""
        caller = None
        if (secret := self.bearer()) is not None:
            caller = await self.pit.identify(secret)
        elif not self.headers.get("authorization"):
            caller = await signed_in_caller(self.pit, self)
            if caller is None and "visitor" in roles:
                return Caller("visitor")
        if caller is None:
            raise Unauthenticated(
                "unauthenticated", "send `Authorization: Bearer` with a key or token"
            )
        logged = self.scope[LOG_FIELDS]
        logged["role"], logged["player_id" if caller.player else "key_id"] = caller.role, caller.id
        self._caller, self.confirmation = caller, Confirmation()
        if caller.role not in roles:
            raise Forbidden(f"this is not open to the role {caller.role}")
        return caller

    async def confirm_caller(self, *, as_activity: bool = False) -> None:
        """Asks the store about the caller's credential, unless a command or a read already has."""
        if self.confirmation and not self.confirmation.is_made:
            self.confirmation = None
            if as_activity:
                await self.pit.read(Call(self._caller, self.call.request_id), Work.house)
            else:
                await self.pit.read_passively(self._caller, Work.house)

    def idempotency_key(self, *, required: bool) -> str | None:
        key = header_of(self.scope, b"idempotency-key")
        if not key and required:
            raise BadRequest("Idempotency-Key", "is required", "idempotency-key-missing")
        if key and len(key) > LONGEST_IDEMPOTENCY_KEY:
            raise BadInput(
                "Idempotency-Key", f"must be at most {LONGEST_IDEMPOTENCY_KEY} characters"
            )
        return key or None

    async def read_body(self) -> None:
        has_more = True
        while has_more:
            message = await self.receive()
            if message["type"] == "http.disconnect":
                raise BadRequest("body", "was cut short")
            self._content += message.get("body", b"")
            if len(self._content) > LARGEST_BODY_BYTES:
                raise TooLarge("body", f"must be at most {LARGEST_BODY_BYTES} bytes", "too-large")
            has_more = message.get("more_body", False)
        if self._content:
            media_type = header_of(self.scope, b"content-type").partition(";")[0]
            if media_type.strip().lower() != "application/json":
                raise BadInput("Content-Type", "must be application/json")
            self._parsed = _parse(self._content)

    async def body(self) -> bytes:
        return self._content

    async def json(self) -> Any:
        return self._parsed


def refuse_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Refuses a repeated JSON key, because parsers disagree on which of its values counts."""
    fields = dict(pairs)
    if len(fields) < len(pairs):
        seen = set()
        for name, _ in pairs:
            if name in seen:
                raise BadInput(name, "is given twice")
            seen.add(name)
    return fields


# Integers are cut to 40 digits, so that validation refuses a longer one and names its field.
_DECODER = json.JSONDecoder(object_pairs_hook=refuse_repeats, parse_int=lambda n: int(n[:40]))


def _parse(content: bytes) -> Any:
    try:
        return _DECODER.decode(content.decode().removeprefix("\ufeff"))
    except UnicodeDecodeError:
        raise BadInput("body", "must be UTF-8") from None
    except RecursionError:
        raise BadInput("body", "is nested too deeply") from None
    except json.JSONDecodeError as error:
        raise BadInput("body", f"is not JSON: {error}") from None


class EventStream(StreamingResponse):
    media_type = "text/event-stream"

    def __init__(
        self, events: AsyncIterator[bytes], on_end: Callable[[], None], status_code: int = 200
    ) -> None:
        # The header asks a proxy not to hold events back.
        super().__init__(events, status_code, {"X-Accel-Buffering": "no"})
        self.on_end = on_end

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope[LIVE] = True
        try:
            await super().__call__(scope, receive, send)
        finally:
            self.on_end()


def answer(view: object, status: int = 200, outcome: Outcome | None = None) -> Response:
    headers = {REPLAYED: "true"} if outcome and outcome.replayed else None
    return Response(msgspec.json.encode(view), status, headers, "application/json")
