"""The reports by name, and making one."""

from collections.abc import Callable, Collection, Generator, Iterator
from contextlib import ExitStack, contextmanager
from datetime import date
from typing import Literal

from sqlalchemy import func, select

from domain.accounts.transfers import OWN_WALLET
from domain.house.calendar import Era, last_of_month
from domain.house.house import House
from domain.refusals import BadInput, NotFound
from domain.text import quoted
from domain.times import rfc3339
from infra.system.errors import Unavailable
from infra.system.ids import is_id
from infra.system.version import SOFTWARE_VERSION
from projections.models.booking import booked_so_far
from projections.models.projector import Projector
from projections.reports import (
    aml,
    balances,
    games,
    incidents,
    liability,
    player_file,
    players,
    reconciliation,
    revenue,
    rounds,
    tax_return,
    unbooked,
    wallets,
)
from projections.reports.books import Books, ReportDefinition
from projections.reports.options import NO_OPTIONS, ReportOptions
from projections.reports.report import Report
from projections.reports.shaping import as_asked, check_options, with_known_currency
from projections.storage import schema
from projections.storage.rows import Row

REPORTS: dict[str, ReportDefinition] = {
    "revenue": revenue.REVENUE,
    "game-performance": games.GAME_PERFORMANCE,
    "liability": liability.LIABILITY,
    "player-summary": players.PLAYER_SUMMARY,
    "statement": players.STATEMENT,
    "significant-events": incidents.SIGNIFICANT_EVENTS,
    "interrupted-rounds": incidents.INTERRUPTED_ROUNDS,
    "trial-balance": liability.TRIAL_BALANCE,
    "journal": players.JOURNAL,
    "aml": aml.AML,
    "reconciliation": reconciliation.RECONCILIATION,
    "wallet-transfers": wallets.WALLET_TRANSFERS,
    "tax-return": tax_return.TAX_RETURN,
    "balances": balances.BALANCES,
    "test-accounts": unbooked.TEST_ACCOUNTS,
    "player-file": player_file.PLAYER_FILE,
    "rounds": rounds.ROUNDS,
}
_OF_THE_WHOLE_HOUSE = (
    "revenue",
    "tax-return",
    "game-performance",
    "liability",
    "trial-balance",
    "reconciliation",
)

# Given today and the casino's first day, it gives the first and last day to report.
Period = Callable[[date, date], tuple[date, date]]
PlayerUse = Literal["required", "optional", "never"]


def use_of_player(name: str) -> PlayerUse:
    if name in ("statement", "player-file"):
        return "required"
    return "never" if name in _OF_THE_WHOLE_HOUSE else "optional"


@contextmanager
def open_books(
    projector: Projector, period: Period, now_ms: int, at_least: int
) -> Iterator[tuple[Books, date, date, int]]:
    """Yields the books, the requested first and last day, and the log position (>= `at_least`)."""
    with projector.database.snapshot() as connection:
        position = connection.scalar(select(schema.progress.c.position)) or 0
        if position < at_least:
            raise Unavailable("projections-behind", "the projections are being rebuilt")
        booked_day, house = booked_so_far(connection)
        house = house or House("", "")
        today = max(booked_day, house.calendar.day_of(now_ms))
        # Keys can be made before the first policy gives the casino its calendar.
        began = connection.scalar(select(func.min(schema.significant_events.c.day))) or today
        first, last = period(today, began)
        books = Books(connection, projector.casino, house, max(first, began), min(last, today))
        books.now_ms = now_ms
        yield books, first, last, position


@contextmanager
def open_report(
    projector: Projector,
    name: str,
    period: Period,
    player: str | None,
    now_ms: int,
    at_least: int,
    wallet: str | None = None,
    configured: Collection[str] = (),
    options: ReportOptions = NO_OPTIONS,
) -> Iterator[Report]:
    """Opens a report, whose rows can be read only inside the block. It blocks, so use a thread.

    `wallet` narrows it to a wallet that has accounts, or that is among those `configured`.
    """
    if name not in REPORTS:
        raise NotFound(f"report as {quoted(name)}: choose from {', '.join(REPORTS)}")
    if use_of_player(name) == "required" and player is None:
        raise BadInput("player", f"is required for a {name}")
    if use_of_player(name) == "never" and player is not None:
        raise BadInput("player", f"does not apply to {name}")
    definition = REPORTS[name]
    check_options(name, definition, options)

    def days_of(today: date, began: date) -> tuple[date, date]:
        first, last = period(today, began)
        if definition.is_of_whole_months:
            return first.replace(day=1), last_of_month(last)
        return first, last

    with (
        open_books(projector, days_of, now_ms, at_least) as (books, first, last, position),
        ExitStack() as cursors,
    ):
        connection, calendar, days = books.connection, books.house.calendar, schema.days.c
        books = books.narrowed_to(wallet, configured)
        books.player = None if player is None else _player_named(books, player)
        books.options = with_known_currency(options, books)
        last_closed = connection.scalar(select(func.max(days.day)).where(days.totals != ""))
        eras = dict.fromkeys((calendar.era_of(first), calendar.era_of(last)))
        content = definition.find(books)
        if isinstance(content.rows, Generator):
            # Rows left unread hold a cursor, which must not outlive the snapshot.
            cursors.callback(content.rows.close)
        shaped = as_asked(content, definition, books.options)
        yield Report(
            name=name,
            title=content.title or definition.title,
            operator=books.house.policy.operator,
            first_day=first,
            last_day=last,
            zone=", then ".join(dict.fromkeys(era.zone for era in eras)),
            made_at=rfc3339(now_ms),
            software_version=SOFTWARE_VERSION,
            log_position=position,
            provisional=last >= books.first and last > (last_closed or date.min),
            columns=shaped.columns,
            rows=shaped.rows,
            sections=shaped.sections,
            exponents=books.exponents(),
            notes=[
                *_wallet_notes(wallet),
                *[f"Only the accounts in {books.options.currency}."] * bool(options.currency),
                *content.notes,
                *_cutoff_notes(calendar.era_of(first), calendar.era_of(last)),
            ],
            failed=content.failed,
            clock_zone=calendar.era_of(calendar.day_of(now_ms)).zone,
        )


def _cutoff_notes(first: Era, last: Era) -> Iterator[str]:
    def begins(era: Era) -> str:
        return f"gaming day begins at {era.cutoff_hour:02}:00 in {era.zone}."

    if first.cutoff_hour:
        yield f"A {begins(first)}"
    if begins(last) != begins(first) and (first.cutoff_hour or last.cutoff_hour):
        yield f"From {last.first_day}, a {begins(last)}"


def _wallet_notes(wallet: str | None) -> Iterator[str]:
    if wallet == OWN_WALLET:
        yield "Only the accounts whose money Pitledger holds."
    elif wallet:
        yield f"Only the accounts of the wallet {wallet}."


def _player_named(books: Books, name: str) -> Row:
    """Finds a player by Pitledger's id, or else by the operator's. Our own accounts come first."""
    c = schema.players.c
    query = select(schema.players).where(books.of_wallet(schema.players)).order_by(c.wallet)
    for column in (c.id, c.external_id) if is_id(name) else (c.external_id,):
        found = books.connection.execute(query.where(column == name).limit(2)).all()
        if len(found) > 1 and found[0].wallet:
            raise BadInput(
                "player", "names accounts in several wallets or currencies: give Pitledger's id"
            )
        if found:
            return found[0]._asdict()
    raise NotFound("player")
