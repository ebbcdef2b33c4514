"""The alerts that are drawn from the projections."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, Select, literal_column, select

from domain.odds.monitoring import FEWEST_ROUNDS
from domain.times import rfc3339
from infra.odds.house_edges import HouseEdgesUnknown
from projections.figures.alerts import Alert
from projections.figures.quick_reconciliation import reconcile_quickly
from projections.models.booking import HOUR_MS
from projections.models.ledger import is_real
from projections.reports.books import Books
from projections.reports.games import performance_row, played_in
from projections.storage.rows import Row
from projections.storage.schema import payments, players, rounds, significant_events

MOST_OF_A_KIND = 20
BAND_PERIODS_DAYS = (30, 1)
LONG_OPEN_MS = HOUR_MS
# The timer's own delay in finishing an abandoned round is no cause for alarm.
OVERDUE_AFTER_MS = 5 * 60_000
STALE_PAYMENT_MS = RECENT_MS = 24 * HOUR_MS
RESTORE_MS = 7 * 24 * HOUR_MS


def alerts_of_the_books(books: Books, now_ms: int, round_timeout_ms: int) -> list[Alert]:
    """Returns up to `MOST_OF_A_KIND` + 1 of each kind. The extra one shows that more exist."""
    return [
        *alerts_of_sums(books),
        *alerts_of_rows(books, now_ms, round_timeout_ms, MOST_OF_A_KIND),
    ]


def alerts_of_sums(books: Books) -> list[Alert]:
    return [*_variances(books), *_returns(books)]


def alerts_of_rows(books: Books, now_ms: int, round_timeout_ms: int, most: int) -> list[Alert]:
    return [
        *_incidents(books, now_ms, most),
        *_open_rounds(books, now_ms, round_timeout_ms, most),
        *_debts(books, most),
        *_stale_payments(books, now_ms, most),
    ]


def _variances(books: Books) -> Iterator[Alert]:
    for each in reconcile_quickly(books).variances:
        when = f" on {each.day}" if each.day else ""
        detail = f"The books do not reconcile: {each.subject}{when}"
        amount = None if "rounds" in each.subject else each.found - each.expected
        yield Alert("books-differ", "critical", detail, currency=each.currency, amount=amount)


def _returns(books: Books) -> Iterator[Alert]:
    """Checks returns over two periods: the long one finds small faults, the short one new ones."""
    alerted, pending = set(), set()
    for days in BAND_PERIODS_DAYS:
        period = replace(books, first=books.last - timedelta(days - 1))
        for (game, version, code), played in sorted(played_in(period).items()):
            if played.sums["dealt"] < FEWEST_ROUNDS:
                continue
            try:
                row = performance_row(period, game, version, code, played)
            except HouseEdgesUnknown:
                pending.add(game)
                continue
            if row.get("verdict") in ("overpaying", "underpaying") and (game, code) not in alerted:
                alerted.add((game, code))
                detail = (
                    f"{game} is {row['verdict']} in {code}: it returned {row['actual_percent']}%"
                    f" {f'in {days} days' if days > 1 else 'today'}, and its band is"
                    f" {row['low_percent']}% to {row['high_percent']}%"
                )
                yield Alert("return-out-of-band", "critical", detail, game=game, currency=code)
    for game in sorted(pending):
        detail = f"The return of {game} is not checked until its odds have been worked out"
        yield Alert("odds-pending", "notice", detail, game=game)


def _incidents(books: Books, now_ms: int, most: int) -> Iterator[Alert]:
    for row in _recent(books, now_ms - RESTORE_MS, "restore", most=most):
        detail = f"The log was restored, with {row['subject']}: {row['reason']}"
        yield Alert("log-restored", "warning", detail, row["at_ms"], subject=rfc3339(row["at_ms"]))
    for row in _recent(books, now_ms - RECENT_MS, "void", "void-settled", most=most):
        detail = f"A round was voided: {row['reason']}"
        yield Alert("void", "notice", detail, row["at_ms"], round=row["subject"], **_whose(row))
    for row in _recent(books, now_ms - RECENT_MS, "large-win", most=most):
        detail, round_ = "A large win", row["subject"]
        yield Alert("large-win", "notice", detail, row["at_ms"], round=round_, **_whose(row))


def _open_rounds(books: Books, now_ms: int, timeout_ms: int, most: int) -> Iterator[Alert]:
    c, overdue_ms = rounds.c, now_ms - timeout_ms - OVERDUE_AFTER_MS
    waiting = select(c.id, c.game, c.player, c.currency, c.staked.label("amount"), c.played_at_ms)
    waiting = waiting.where(_is(c.status, "open"), c.real).order_by(c.played_at_ms)

    def about(row: Row) -> Row:
        return _whose(row) | {
            "since_ms": row["played_at_ms"],
            "game": row["game"],
            "round": row["id"],
        }

    for row in _capped(books, most, waiting.where(c.played_at_ms <= overdue_ms)):
        detail = "A round is past its time-out, and the house has not finished it"
        yield Alert("round-overdue", "warning", detail, **about(row))
    left = c.played_at_ms.between(overdue_ms + 1, now_ms - LONG_OPEN_MS)
    for row in _capped(books, most, waiting.where(left)):
        yield Alert("round-long-open", "notice", "A round is waiting for its player", **about(row))


def _debts(books: Books, most: int) -> Iterator[Alert]:
    c = players.c
    owing = select(c.id.label("player"), c.currency, c.debt.label("amount"))
    owing = owing.where(c.debt > literal_column("0"), is_real(c))
    for row in _capped(books, most, owing.order_by(c.position.desc())):
        yield Alert("debt", "warning", "A player owes the house", **_whose(row))


def _stale_payments(books: Books, now_ms: int, most: int) -> Iterator[Alert]:
    c = payments.c
    stale = select(payments).where(
        _is(c.status, "pending"), c.requested_at_ms <= now_ms - STALE_PAYMENT_MS
    )
    stale = stale.join(players, players.c.id == c.player).where(is_real(players.c))
    for row in _capped(books, most, stale.order_by(c.requested_at_ms)):
        detail, since_ms = f"A {row['direction']} is still pending", row["requested_at_ms"]
        yield Alert("payment-stale", "warning", detail, since_ms, payment=row["id"], **_whose(row))


def _recent(books: Books, since_ms: int, *kinds: str, most: int = MOST_OF_A_KIND) -> list[Row]:
    c = significant_events.c
    recent = select(significant_events).where(c.kind.in_(kinds), c.at_ms > since_ms)
    return _capped(books, most, recent.order_by(c.at_ms.desc()))


def _capped(books: Books, most: int, query: Select[*tuple[Any, ...]]) -> list[Row]:
    return [row._asdict() for row in books.connection.execute(query.limit(most + 1))]


def _is(column: ColumnElement[str], word: str) -> ColumnElement[bool]:
    """Compares with a literal, not a parameter, so that the planner can use a partial index."""
    return column == literal_column(f"'{word}'")


def _whose(row: Row) -> Row:
    return {name: row[name] for name in ("player", "currency", "amount")}
