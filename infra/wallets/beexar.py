"""The wallet protocol of the `beexar` package: signed JSON, with amounts in major units."""

import hashlib
import hmac
import re
from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Struct

from domain.accounts.transfers import Transfer
from domain.money import LARGEST_BALANCE, Currency
from infra.config.wallets import WalletSettings
from infra.outbound.client import HttpClient, NoAnswer, Response
from infra.wallets.port import (
    INSUFFICIENT_FUNDS,
    ROLLED_BACK,
    WRONG_SIGNATURE,
    Customer,
    NotAuthorized,
    Refused,
)

SIGNATURE_HEADER = "X-REQUEST-SIGN"

_CODES = {
    "100": INSUFFICIENT_FUNDS,
    "101": "unknown-player",
    "105": "bet-limit-reached",
    "106": "largest-bet-exceeded",
    "107": "game-forbidden",
    "110": "player-disabled",
    "153": "country-restricted",
    "154": "currency-not-allowed",
    "400": "bad-request",
    "403": WRONG_SIGNATURE,
    "409": ROLLED_BACK,
}
_DECIMAL = re.compile(r"(-?)([0-9]{1,40})(?:\.([0-9]{1,40}))?")
# The protocol's own codes for a fault, whatever HTTP status they come with.
_FAULTS = ("500", "503", "504")


class _Booked(Struct):
    id_provider: str


class _Answer(Struct):
    balance: Any = None
    transactions: list[_Booked] = []


class _Cause(Struct):
    api_code: str | int
    balance: Any = None


class _Error(Struct):
    meta: _Cause


def sign(body: bytes, secret: str) -> str:
    return hmac.new(secret.encode(errors="surrogateescape"), body, hashlib.sha256).hexdigest()


def major_units(amount: int, currency: Currency) -> str:
    major, minor = divmod(amount, 10**currency.exponent)
    return f"{major}.{minor:0{currency.exponent}}" if currency.exponent else str(major)


def minor_units(text: object, currency: Currency) -> int | None:
    """Reads a balance. Decimals that the currency lacks are dropped, since nobody can bet them."""
    if not (isinstance(text, str) and (found := _DECIMAL.fullmatch(text))):
        return None
    minus, major, decimals = found.groups("")
    amount = int(minus + major + decimals.ljust(currency.exponent, "0")[: currency.exponent])
    return amount if abs(amount) <= LARGEST_BALANCE else None


class Beexar:
    def __init__(self, client: HttpClient, settings: WalletSettings, secret: str) -> None:
        self._client = client
        self._url = settings.url.rstrip("/")
        self._secret = secret

    async def balance(self, customer: Customer, game: str, session: str | None) -> int | None:
        return await self._call("balance", customer, session, {"game_id": game})

    async def debit(self, customer: Customer, debits: Sequence[Transfer]) -> int | None:
        return await self._book(customer, "bet", debits, finished=debits[0].purpose == "debt")

    async def credit(self, customer: Customer, credit: Transfer) -> int | None:
        return await self._book(customer, "win", [credit], finished=credit.finishes)

    async def roll_back(self, customer: Customer, rollback: Transfer) -> int | None:
        round_, undone = rollback.wallet_round, {"original_id_provider": rollback.original}
        request = {
            "game_id": round_.game,
            "round_id_provider": round_.id,
            "finished": rollback.finishes,
            "transactions": [{"id_provider": rollback.id, "type": "rollback", **undone}],
        }
        try:
            return await self._call("rollback", customer, round_.session, request, [rollback])
        except Refused as refused:
            if refused.code != ROLLED_BACK:
                raise
            return None

    async def finish(self, customer: Customer, finish: Transfer) -> int | None:
        round_ = finish.wallet_round
        return await self._call("finish", customer, round_.session, {"round_id": round_.id})

    async def _book(
        self, customer: Customer, kind: str, transfers: Sequence[Transfer], *, finished: bool
    ) -> int | None:
        round_ = transfers[0].wallet_round
        request = {
            "game_id": round_.game,
            "round_id": round_.id,
            "finished": finished,
            "transactions": [
                {
                    "id_provider": each.id,
                    "type": kind,
                    "amount": major_units(each.amount, customer.currency),
                }
                for each in transfers
            ],
        }
        return await self._call("betwin", customer, round_.session, request, transfers)

    async def _call(
        self,
        route: str,
        customer: Customer,
        session: str | None,
        request: dict[str, Any],
        transfers: Sequence[Transfer] = (),
    ) -> int | None:
        who = {"account_id": customer.id, "currency": customer.currency.code}
        body = msgspec.json.encode(who | request | ({"session_id": session} if session else {}))
        headers = {"Content-Type": "application/json", SIGNATURE_HEADER: sign(body, self._secret)}
        response = await self._client.send("POST", f"{self._url}/{route}", body, headers)
        answer = _read(response, customer.currency)
        # Answers are not signed, so a yes counts only if it names what was asked.
        if not {each.id for each in transfers} <= {b.id_provider for b in answer.transactions}:
            raise NoAnswer("its answer does not list every transaction's id_provider")
        # An answer to `balance` or `finish` names nothing, so only its balance shows it to be one.
        if not transfers and answer.balance is None:
            raise NoAnswer("its answer has no balance")
        return minor_units(answer.balance, customer.currency)


def _read(response: Response, currency: Currency) -> _Answer:
    if response.status not in (200, 400):
        raise NoAnswer(f"it answered HTTP {response.status}")
    try:
        if response.status == 200:
            return msgspec.json.decode(response.body, type=_Answer)
        cause = msgspec.json.decode(response.body, type=_Error).meta
    except (ValueError, RecursionError):
        raise NoAnswer(f"it answered HTTP {response.status} without the protocol's JSON") from None
    code = str(cause.api_code)
    if code in _FAULTS or not re.fullmatch("[0-9]{1,6}", code):
        raise NoAnswer("it answered HTTP 400 with an api_code that is no refusal")
    if _CODES.get(code) == WRONG_SIGNATURE:
        raise NotAuthorized(WRONG_SIGNATURE)
    raise Refused(_CODES.get(code, f"api-code-{code}"), minor_units(cause.balance, currency))
