"""The launch half of the `beexar` protocol: an operator's signed call gives a link to `/play`.

These routes keep that protocol's own paths, signature and errors, so they are declared apart from
the others. A launch may carry a name or a birth date: such fields are never read.
"""

import hmac
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Annotated, Literal, TypeVar
from urllib.parse import urlencode

import msgspec
from fastapi import FastAPI, Request, Response
from msgspec import Meta, Struct
from msgspec.structs import asdict

from api.http.ask import Ask, answer
from api.http.beexar_catalogue import list_games
from api.http.request_log import LOG_FIELDS
from domain.accounts.account import Account
from domain.money import LARGEST_AMOUNT, PLAY_MONEY
from domain.refusals import BadInput, Refusal
from domain.text import check_external_id, quoted
from infra.commands import players
from infra.config.proxies import read_address
from infra.runner.callers import THE_HOUSE, Call, Caller
from infra.runner.work import Work
from infra.system.errors import TooManyRequests, Unavailable
from infra.wallets.beexar import SIGNATURE_HEADER, minor_units, sign

# A page in a browser has no secret, and sends this in place of a demo's signature.
UNSIGNED = "0" * 64

_URL = re.compile(r"(https?|app)://[^/?#\s]+[^\x00-\x1f]*")
_Url = Annotated[str, Meta(max_length=2000)]


class _Urls(Struct):
    return_url: _Url | None = None
    deposit_url: _Url | None = None


class _Launch(Struct, kw_only=True):
    game: str
    urls: _Urls | None = None
    client_type: Literal["mobile", "desktop"] | None = None
    # Of any type, since a site that sends nonsense here must still be able to launch.
    ip: object = None


class _Customer(Struct):
    id: str
    currency: str


class _RealLaunch(_Launch, kw_only=True):
    account: _Customer
    session_id: str | None = None


class _DemoLaunch(_Launch, kw_only=True):
    balance: str | None = None


L = TypeVar("L", bound=_Launch)


class _Rejected(Exception):
    def __init__(self, api_code: int, message: str, status: int = 400) -> None:
        self.api_code, self.message, self.status = api_code, message, status


def add_launch_routes(app: FastAPI) -> None:
    for name, launch in (("real", _launch_real), ("demo", _launch_demo)):
        path = f"/api/v1/softswiss/launcher/{name}"
        app.add_route(path, _endpoint(launch), ["POST"], f"launch_{name}", include_in_schema=False)
    app.add_route("/api/v1/operator/games", list_games, ["GET"], include_in_schema=False)


def _endpoint(launch: Callable[[Ask], Awaitable[str]]) -> Callable[[Request], Awaitable[Response]]:
    async def respond(request: Request) -> Response:
        ask = Ask(request.scope, request.receive)
        try:
            await ask.read_body()
            return answer({"launch_url": await launch(ask)})
        except _Rejected as rejected:
            error = rejected
        except (Unavailable, TooManyRequests) as outage:
            error = _Rejected(503, outage.detail, 500)
        except Refusal as refusal:
            is_currency = isinstance(refusal, BadInput) and refusal.field == "currency"
            error = _Rejected(154 if is_currency else 400, refusal.detail)
        ask.note(code=f"launch-{error.api_code}")
        message = error.message.encode(errors="backslashreplace").decode()
        envelope = {
            "code": "internal" if error.status == 500 else "invalid_argument",
            "msg": message,
            "meta": {"api_code": str(error.api_code), "api_message": message},
        }
        return answer(envelope, error.status)

    return respond


async def _launch_real(ask: Ask) -> str:
    wallet = await _signing_wallet(ask)
    launch, call = await _read(ask, _RealLaunch), _call(ask, THE_HOUSE)
    _check_opaque("account.id", launch.account.id)
    if launch.session_id:
        _check_opaque("session_id", launch.session_id)
    outcome = await players.register(
        ask.pit, call, launch.account.id, launch.account.currency, wallet=wallet
    )
    ask.note(player_id=(player := outcome.state_of(Account).id))
    _, token = await players.open_session(
        ask.pit, call, player, launch.client_type, launch.session_id, _address(ask, launch)
    )
    return _link(ask, launch, token)


async def _launch_demo(ask: Ask) -> str:
    is_from_a_page = ask.headers.get(SIGNATURE_HEADER) == UNSIGNED and ask.pit.settings.guests
    await _signing_wallet(ask, may_be_unsigned=is_from_a_page)
    launch, play_money = await _read(ask, _DemoLaunch), None
    if launch.balance is not None:
        play_money = minor_units(launch.balance, PLAY_MONEY)
        if not (play_money and 0 < play_money <= LARGEST_AMOUNT):
            raise BadInput("balance", f"must be from 0.01 to {LARGEST_AMOUNT // 100}")
    if is_from_a_page:
        ask.app.state.guest_limit.admit_one(ask.pit.clock())
    _, token = await players.admit_guest(
        ask.pit, _call(ask, Caller("visitor")), play_money, _address(ask, launch)
    )
    return _link(ask, launch, token)


async def _signing_wallet(ask: Ask, *, may_be_unsigned: bool = False) -> str:
    """The wallet that the body names, once the body's signature is found to be that wallet's."""
    body = await ask.json()
    if not (isinstance(body, dict) and isinstance(name := body.get("casino_id"), str)):
        raise BadInput("casino_id", "is required")
    if name not in ask.pit.wallets.settings:
        raise _Rejected(404, f"casino_id: {quoted(name)} is not a wallet in the settings")
    due = sign(await ask.body(), ask.pit.wallets.to(name).secret)
    given = ask.headers.get(SIGNATURE_HEADER, "").strip().lower()
    if not (may_be_unsigned or hmac.compare_digest(given.encode(), due.encode())):
        raise _Rejected(403, f"{SIGNATURE_HEADER}: is not the HMAC-SHA256 of the body", 403)
    return name


async def _read(ask: Ask, kind: type[L]) -> L:
    try:
        launch = msgspec.convert(await ask.json(), kind)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise _Rejected(400, re.sub(r"`(\$\.)?", "", str(error))[:300]) from None
    for name, url in asdict(launch.urls or _Urls()).items():
        if url and not _URL.fullmatch(url):
            raise BadInput(f"urls.{name}", "must be an http://, https:// or app:// address")
    house = await ask.pit.read_passively(THE_HOUSE, Work.house)
    with suppress(Refusal):
        house.current_rules(launch.game)
        house.check_switches(launch.game, player="")
        return launch
    raise _Rejected(405, f"game: {quoted(launch.game)} is not being dealt")


def _check_opaque(field: str, text: str) -> None:
    try:
        check_external_id(text)
    except BadInput as mistake:
        raise BadInput(field, mistake.cause) from None


def _address(ask: Ask, launch: _Launch) -> str | None:
    """Only a signed launch is believed about its player's address."""
    is_signed = ask.headers.get(SIGNATURE_HEADER) != UNSIGNED
    given = read_address(launch.ip) if is_signed else None
    return str(given) if given else ask.address


def _call(ask: Ask, caller: Caller) -> Call:
    return Call(caller, ask.scope[LOG_FIELDS]["request_id"])


def _link(ask: Ask, launch: _Launch, token: str) -> str:
    """Everything is in the fragment, which a browser sends to no server."""
    urls = launch.urls or _Urls()
    parts = {"token": token, "game": launch.game}
    parts |= {"return": urls.return_url or "", "deposit": urls.deposit_url or ""}
    fragment = urlencode({name: value for name, value in parts.items() if value}, errors="replace")
    return f"{ask.public_url}/play#{fragment}"
