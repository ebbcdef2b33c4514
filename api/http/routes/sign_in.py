import re
from typing import Annotated

from fastapi import Response
from pydantic import Field
from typing_extensions import TypedDict

from api.http import cookies
from api.http.ask import Ask, answer
from api.http.inputs import Body
from api.http.routing import PUBLIC, STAFF_OR_PLAYER, Routes
from api.views.common import Time
from domain.command import Role
from domain.refusals import BadInput, Unauthenticated
from domain.times import rfc3339
from infra.commands.sign_ins import end_sign_in, open_sign_in
from infra.runner.callers import Call, Caller
from infra.runner.work import Work
from infra.system.ids import STAFF_KEY_PREFIX

route = Routes("Signing in")

_KEY_PATTERN = f"^{STAFF_KEY_PREFIX}[0-9a-f]{{64}}$"


class EraView(TypedDict):
    """A zone and a cut-off hour, which hold until the next era starts."""

    first_day: str
    starts_at: Time
    zone: str
    cutoff_hour: int


class CallerView(TypedDict):
    role: Role
    id: Annotated[str | None, Field(description="The player's or the staff key's.")]
    name: Annotated[str | None, Field(description="The staff key's label.")]
    session: Annotated[str | None, Field(description="The player's session.")]
    operator: str
    zone: Annotated[str, Field(description="The casino's time zone.")]
    cutoff_hour: Annotated[int, Field(description="The hour there at which a gaming day begins.")]
    eras: Annotated[list[EraView], Field(description="Oldest first; the first has no beginning.")]
    today: Annotated[str, Field(description="The gaming day that is under way.")]
    now: Annotated[Time, Field(description="By the casino's clock.")]
    may: Annotated[list[str], Field(description="The ids of the operations open to this role.")]
    csrf_token: Annotated[str | None, Field(description="With a cookie: for X-CSRF-Token.")]


class SignInBody(Body):
    # The route checks the pattern, so that it can count a mistyped key as a failed sign-in.
    key: str = Field(json_schema_extra={"pattern": _KEY_PATTERN})


class SignInView(TypedDict):
    signed_in: bool


@route("GET", "/v1/me", who=STAFF_OR_PLAYER, returns=CallerView)
async def get_caller(ask: Ask) -> Response:
    """Whose key, token or cookie this is, and what it may do."""
    caller, house = ask.call.caller, await ask.pit.read(ask.call, Work.house)
    key = None if caller.player else house.keys[caller.id or ""]
    today = house.calendar.day_of(ask.pit.clock())
    era = house.calendar.era_of(today)
    view: CallerView = {
        "role": caller.role,
        "id": caller.id,
        "name": key.name if key else None,
        "session": caller.session,
        "operator": house.policy.operator,
        "zone": era.zone,
        "cutoff_hour": era.cutoff_hour,
        "eras": [
            {
                "first_day": each.first_day.isoformat(),
                "starts_at": rfc3339(each.starts_at_ms),
                "zone": each.zone,
                "cutoff_hour": each.cutoff_hour,
            }
            for each in house.calendar.eras
        ],
        "today": today.isoformat(),
        "now": rfc3339(ask.pit.clock()),
        "may": [
            name for name, who in ask.app.state.who_may.items() if not who or caller.role in who
        ],
        "csrf_token": None if ask.bearer() else cookies.csrf_token(ask),
    }
    return answer(view)


@route("GET", "/v1/sign-in", who=PUBLIC, returns=SignInView)
async def check_sign_in(ask: Ask) -> Response:
    """Whether the browser has a cookie that is still good."""
    try:
        await ask.identify(STAFF_OR_PLAYER)
        await ask.confirm_caller()
    except Unauthenticated:
        return answer({"signed_in": False})
    return answer({"signed_in": True})


@route("POST", "/v1/sign-in", who=PUBLIC, returns=SignInView)
async def sign_in(ask: Ask, body: SignInBody) -> Response:
    """Gives a browser an HttpOnly cookie that stands in for a staff key. The log records it."""
    cookies.check_same_origin(ask)
    try:
        caller = await _holder_of(ask, body.key)
        house = await ask.pit.read_passively(caller, Work.house)
    except (BadInput, Unauthenticated):
        ask.app.state.failed_sign_ins.count_one()
        raise
    ask.note(role=caller.role, key_id=caller.id)
    response = answer({"signed_in": True})
    sign_in_id = cookies.sign_in(ask.pit, ask, response, body.key, house.key_id)
    await open_sign_in(
        ask.pit, Call(caller, ask.call.request_id), sign_in_id, house.key_id, ask.address
    )
    return response


async def _holder_of(ask: Ask, key: str) -> Caller:
    if not re.fullmatch(_KEY_PATTERN, key):
        raise BadInput("key", f"must match pattern '{_KEY_PATTERN}'")
    return await ask.pit.identify(key)


@route("DELETE", "/v1/sign-in", who=PUBLIC, returns=SignInView)
async def sign_out(ask: Ask) -> Response:
    """Ends this cookie's sign-in on every server. To end every sign-in of a key, revoke it."""
    cookies.check_same_origin(ask)
    if sign_in_id := cookies.sign_in_id(ask):
        await end_sign_in(ask.pit, ask.call.request_id, sign_in_id)
    response = answer({"signed_in": False})
    cookies.sign_out(response)
    return response
