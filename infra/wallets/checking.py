"""Runs the checks on one account of a wallet, and leaves its balance as it was."""

import secrets
from contextlib import suppress
from typing import Literal

from msgspec import Struct

from domain.text import quoted
from infra.config.wallets import WalletSettings
from infra.outbound.client import HttpClient, NoAnswer
from infra.wallets.checks import CHECKS, Check, Failed, said
from infra.wallets.connections import ADAPTERS
from infra.wallets.port import WRONG_SIGNATURE, Customer, Refused
from infra.wallets.probe import Answer, BalanceUnknown, Probe

SMALLEST_BALANCE = 10

_BALANCE_CLAIM = "The wallet states the account's balance, and it is enough to test with."
# A check that builds on a failed one would only fail for the same reason.
_BUILDS_ON = {
    "repeated-win": "win",
    "simultaneous-win": "win",
    "stated-balance": "win",
    "finish": "win",
    "repeated-rollback": "rollback",
    "late-bet": "unknown-rollback",
}


class Result(Struct, frozen=True, omit_defaults=True):
    name: str
    claim: str
    result: Literal["passed", "failed", "skipped"]
    sent: str | None = None
    got: str | None = None
    wanted: str | None = None
    cost: str | None = None
    advice: str | None = None


class Checked(Struct, frozen=True):
    """A balance is None if the wallet did not state it. `unanswered` calls may still be booked."""

    checks: list[Result]
    balance_before: int | None
    balance_after: int | None
    unanswered: list[str]

    @property
    def passed(self) -> bool:
        is_as_it_was = self.balance_after == self.balance_before and not self.unanswered
        return is_as_it_was and all(each.result == "passed" for each in self.checks)


async def check_wallet(
    name: str, settings: WalletSettings, customer: Customer, game: str, session: str | None
) -> Checked:
    secret, client = settings.secret(name), HttpClient(settings.timeout_seconds)
    wallet, forger = (
        ADAPTERS[settings.protocol](client, settings, each)
        for each in (secret, secrets.token_hex(32))
    )
    probe = Probe(wallet, forger, customer, game, session)
    try:
        answer = await probe.ask_balance()
        if isinstance(answer, int) and answer >= SMALLEST_BALANCE:
            probe.balance = answer
            return await _run_checks(probe)
    finally:
        await client.close()
    balance = answer if isinstance(answer, int) else None
    results = [_no_start(answer, name, settings, customer), *map(_skipped, CHECKS)]
    return Checked(results, balance, balance, [])


async def _run_checks(probe: Probe) -> Checked:
    before = probe.balance
    after: int | None = before
    results = {"balance": Result("balance", _BALANCE_CLAIM, "passed")}
    for check in CHECKS:
        needs = ["balance"] if check.name == "bet" else ["bet", _BUILDS_ON.get(check.name, "bet")]
        # Once money cannot be put back, no more is moved.
        if after != before or any(results[each].result != "passed" for each in needs):
            results[check.name] = _skipped(check)
            continue
        try:
            results[check.name] = await _play(check, probe)
        finally:
            after = None
            with suppress(BalanceUnknown):
                after = await probe.put_back(before)
    return Checked(
        [*results.values()], before, after, [*map(probe.describe, probe.unanswered.values())]
    )


async def _play(check: Check, probe: Probe) -> Result:
    probe.new_round()
    try:
        await check.play(probe)
    except Failed as failed:
        sent, got, wanted = failed.sent, failed.got, failed.wanted
    except BalanceUnknown as unknown:
        sent = f"{probe.last_sent}, and then a request for the balance"
        got, wanted = f"no balance ({unknown})", "the balance"
    else:
        return Result(check.name, check.claim, "passed")
    return Result(check.name, check.claim, "failed", sent, got, wanted, check.cost)


def _skipped(check: Check) -> Result:
    return Result(check.name, check.claim, "skipped")


def _no_start(answer: Answer, name: str, settings: WalletSettings, customer: Customer) -> Result:
    account, currency = quoted(customer.id), customer.currency
    least, got = currency.format(SMALLEST_BALANCE), said(answer)
    match answer:
        case NoAnswer():
            advice = (
                f"The wallet at {settings.url} is not answering as it should. See that it is"
                f" running, and that wallets.{name}.url is right."
            )
        case Refused() if answer.code == WRONG_SIGNATURE:
            advice = (
                f"The wallet refuses our signature. See that {settings.secret_env} holds its"
                " secret, and that it checks the signature against the body's raw bytes."
            )
        case Refused():
            advice = (
                f"The wallet does not know the account {account} in {currency.code}, or will not"
                " let it play. Name one that it has with --account and --currency, and give"
                " --game or --session if it needs them."
            )
        case None:
            got = "a balance that cannot be read"
            advice = 'The balance must be a string in major units, such as "10.50".'
        case _:
            got = f"a balance of {currency.format(answer)}"
            advice = f"The balance is too small to test with. Give the account {least} or more."
    sent = f"a request for the balance of {account} in {currency.code}"
    wanted, cost = f"a balance of {least} or more", "This account could not play."
    return Result("balance", _BALANCE_CLAIM, "failed", sent, got, wanted, cost, advice)
