"""Compares a list with the log as it stands, and releases the held transfers that it clears."""

from collections.abc import Callable
from contextlib import suppress
from datetime import date

from msgspec import Struct
from msgspec.structs import replace

from domain.house.currencies import CURRENCIES, Currencies
from domain.house.house import HOUSE, House
from domain.refusals import NotNow
from domain.text import Grounds
from infra.commands.transfers import release_transfer
from infra.runner.callers import THE_CONSOLE, Call
from infra.runner.pit import Pit
from infra.system.errors import SetupError
from projections.models.projector import Projector
from projections.wallet_lists.differences import Difference, differences
from projections.wallet_lists.held import Held, judge_held
from projections.wallet_lists.listing import Listing
from projections.wallet_lists.matching import Matching
from projections.wallet_lists.ours import OurTransfers, Span
from projections.wallet_lists.totals import Totals, totals

# Gives the first and last day that were asked for, given today's.
Days = Callable[[date], tuple[date, date]]


class Comparison(Struct, frozen=True):
    """`not_compared` counts our transfers that are outside the span and not in the list."""

    span: Span | None
    matched: int
    not_compared: int
    differences: list[Difference]
    totals: list[Totals]
    held: list[Held]


def compare(
    projector: Projector, wallet: str, listing: Listing, days: Days | None, now_ms: int
) -> Comparison:
    casino = projector.casino
    projector.prepare()
    projector.catch_up()
    house, adopted = casino.load(HOUSE).state, casino.load(CURRENCIES).state
    if not isinstance(house, House):
        raise SetupError(f"there is no casino in {casino.store.description}")
    asked = Span(*days(house.calendar.day_of(now_ms))) if days else None
    exponents = adopted.exponents if isinstance(adopted, Currencies) else {}
    with projector.database.snapshot() as connection:
        ours = OurTransfers(connection, wallet, len(house.restores))
        matching, held, count = Matching(listing, ours, asked, exponents), ours.held(), ours.count()
    found = differences(matching)
    return Comparison(
        matching.span,
        len(matching.listed),
        max(0, count - len(matching.compared)),
        found,
        totals(matching),
        judge_held(held, matching, found),
    )


async def release_if_safe(pit: Pit, held: Held, list_hash: str) -> Held:
    """The log names the list by its hash, since a file's name may be a person's."""
    if held.is_safe:
        reason = f"wallet reconciliation with the list of SHA-256 {list_hash}: {held.reason}"
        # An admin may have settled it meanwhile.
        with suppress(NotNow):
            call = Call(THE_CONSOLE)
            await release_transfer(pit, call, held.player, held.transfer, Grounds(reason))
            return replace(held, released=True)
        return replace(held, is_safe=False, reason="it ended while the list was being compared")
    return held
