"""The totals, adjustments and test accounts that `pitledger verify` shows, as JSON and in words."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from domain.money import Currency
from domain.text import counted
from domain.times import rfc3339
from projections.verifier.examination import Examination
from projections.verifier.listings import CurrencyTotals, ListedAdjustment

_ALWAYS_SHOWN = ("deposits", "withdrawals", "staked", "paid", "balances")
_LABELS = {"corrections": "revenue reversed by voids"}


def listings_view(found: Examination) -> dict[str, Any]:
    return {
        "totals": msgspec.to_builtins(found.totals),
        "adjustment_count": found.adjustment_count,
        "adjustments": [dated_view(each) for each in found.adjustments],
        "test_account_count": found.test_account_count,
        "test_accounts": [dated_view(each) for each in found.test_accounts],
        "not_checked": [{"what": what, "count": n} for what, n in found.not_checked.items()],
    }


def dated_view(listed: Struct) -> dict[str, Any]:
    view: dict[str, Any] = msgspec.to_builtins(listed)
    return {"at": rfc3339(view.pop("at_ms")), **view}


def listings_lines(found: Examination) -> Iterator[str]:
    yield from map(_adjustment_line, found.adjustments)
    if unshown := found.adjustment_count - len(found.adjustments):
        yield f"…and {counted(unshown, 'more adjustment')}."
    for each in found.test_accounts:
        yield (
            f"Test account {each.player} in {each.currency}, opened at {rfc3339(each.at_ms)}"
            f" by {each.opened_by}"
        )
    if unshown := found.test_account_count - len(found.test_accounts):
        yield f"…and {counted(unshown, 'more test account')}."
    yield from map(_totals_line, found.totals)
    for what, count in found.not_checked.items():
        yield f"Not checked ({count:,}): {what}."


def _adjustment_line(each: ListedAdjustment) -> str:
    return (
        f"Adjusted by {each.amount:+} in minor units of {each.currency}"
        f"{'' if each.is_real_money else ' (not real money)'}: account {each.player},"
        f" at {rfc3339(each.at_ms)} by {each.made_by}"
        f"{f', approved by {each.approved_by}' if each.approved_by else ''}: {each.reason}"
    )


def _totals_line(totals: CurrencyTotals) -> str:
    figures = msgspec.structs.asdict(totals)
    currency = Currency(figures.pop("currency"), figures.pop("exponent"))
    parts = [counted(figures.pop("rounds"), "ended round")]
    for name, amount in figures.items():
        if amount or name in _ALWAYS_SHOWN:
            number = currency.format(amount).removesuffix(f" {currency.code}")
            parts.append(f"{_LABELS.get(name, name.replace('_', ' '))} {number}")
    return f"Totals in {currency.code}: {'; '.join(parts)}"
