"""Who holds what at a day's end: a row for each account, which together make the liability."""

from collections.abc import Iterator

from sqlalchemy import func, or_, select

from domain.accounts.standing import status_of
from projections.models.ledger import is_real
from projections.models.standing_words import INDEFINITELY
from projections.reports.books import (
    CURRENCY,
    EXTERNAL_ID,
    PLAYER,
    WALLET,
    Books,
    ReportContent,
    ReportDefinition,
    money,
)
from projections.reports.report import Column
from projections.reports.summing import Summing
from projections.reports.unbooked import notes_on_test_accounts
from projections.storage.rows import Row
from projections.storage.schema import HELD, player_days, players, standings

_NOTES = (
    "Each real-money account is shown as it was at the end of {day}. Liability is the balance with"
    " the money in play, in pending withdrawals and owed to a wallet, as in the liability report.",
    "Last activity is the last gaming day on which the player staked, deposited or asked to"
    " withdraw. Days idle count from then, or else from the day on which the account opened.",
)


def _accounts(books: Books) -> Iterator[Row]:
    c, p, earlier = player_days.c, players.c, standings.alias()
    latest, at_the_end = books.last_days_of_players()
    acted = or_(c.staked > 0, c.deposits_count > 0, c.withdrawals_requested > 0)
    last_activity = select(c.day).where(c.player == p.id, c.day <= books.last, acted)
    last_change = select(func.max(earlier.c.position)).where(
        earlier.c.player == p.id, earlier.c.day <= books.last
    )
    query = (
        select(p.id.label("player"), p.external_id, p.currency, p.wallet, p.opened_day)
        .add_columns(*(func.coalesce(latest.c[f"closing_{each}"], 0).label(each) for each in HELD))
        .add_columns(standings.c.frozen, standings.c.closed, standings.c.excluded_until_ms)
        .add_columns(last_activity.order_by(c.day.desc()).limit(1).label("last_activity"))
        .select_from(players)
        .outerjoin(latest, at_the_end)
        .outerjoin(standings, standings.c.position == last_change.scalar_subquery())
        .where(is_real(p), p.opened_day <= books.last, *books.of_players())
    )
    at_ms = min(books.now_ms, books.house.calendar.ends_at_ms(books.last) - 1)
    for row in books.rows(query.order_by(p.position)):
        until_ms = row["excluded_until_ms"] or 0
        is_excluded, is_indefinite = until_ms > at_ms, until_ms == INDEFINITELY
        yield row | {
            "wallet": row["wallet"] or None,
            "status": status_of(row["frozen"], row["closed"]),
            "exclusion": "indefinite" if is_indefinite else "fixed term" if is_excluded else None,
            "excluded_until": until_ms if is_excluded and not is_indefinite else None,
            "idle_days": (books.last - (row["last_activity"] or row["opened_day"])).days,
            "pending_withdrawals": row["pending"],
            "liability": row["balance"] + row["in_play"] + row["pending"] + row["owed"],
        }


def _balances(books: Books) -> ReportContent:
    status, idle_days = books.options.status, books.options.idle_days or 0

    def is_wanted(row: Row) -> bool:
        marks = {"excluded": row["exclusion"], "closed": row["closed"]}
        has_status = marks.get(status or "", status in (None, row["status"]))
        return bool(has_status) and row["idle_days"] >= idle_days

    notes = [
        *[f"Only the accounts that were {status}."] * bool(status),
        *[f"Only the accounts that were idle for {idle_days:,} days or more."] * bool(idle_days),
        *(note.format(day=books.last) for note in _NOTES),
        *notes_on_test_accounts(books, held=True),
    ]
    return ReportContent((row for row in _accounts(books) if is_wanted(row)), notes)


BALANCES = ReportDefinition(
    "Account balances",
    [
        *(PLAYER, EXTERNAL_ID, CURRENCY, WALLET, Column("status", "Status")),
        *(Column("exclusion", "Exclusion"), Column("excluded_until", "Excluded until", "time")),
        *(
            Column("last_activity", "Last activity", "day"),
            Column("idle_days", "Days idle", "count"),
        ),
        *money(balance="Balance", in_play="In play", pending_withdrawals="Pending withdrawals"),
        *money(owed="Owed to wallet", liability="Liability", debt="Debt"),
    ],
    _balances,
    takes=("currency", "totals", "status", "idle_days"),
    summing=Summing(left_out_of_totals=["idle_days"]),
)
