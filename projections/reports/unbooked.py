"""What moved through test accounts, which the books and the other reports leave out."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from sqlalchemy import func, select

from domain.money import Currency
from domain.text import counted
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
from projections.storage.rows import Row
from projections.storage.schema import HELD, is_test_account, player_days, players
from projections.storage.schema import significant_events as events

_FLOWS = money(
    deposits="Deposits",
    withdrawals="Withdrawals",
    staked="Staked",
    paid="Paid",
    voids="Voids",
    adjustments="Adjustments",
    reversals="Reversals",
)
_SUMMED = (*(column.name for column in _FLOWS), "rounds", "ggr", "corrections")


def _accounts(books: Books) -> Iterator[Row]:
    c, p = player_days.c, players.c
    sums = (
        select(c.player, *(func.sum(c[name]).label(name) for name in _SUMMED))
        .where(c.player.in_(select(p.id).where(is_test_account)), books.during(c.day))
        .group_by(c.player)
        .subquery()
    )
    latest, at_the_end = books.last_days_of_players()
    query = (
        select(p.id.label("player"), p.external_id, p.currency, p.wallet, p.opened_at_ms)
        .add_columns(*(sums.c[name] for name in _SUMMED), events.c.who)
        .add_columns(*(latest.c[f"closing_{held}"] for held in HELD))
        .select_from(players)
        .outerjoin(sums, sums.c.player == p.id)
        .outerjoin(latest, at_the_end)
        .outerjoin(events, events.c.position == p.position)
        .where(is_test_account, p.opened_day <= books.last, *books.of_players())
    )
    for row in books.rows(query.order_by(p.position)):
        row |= {name: int(row[name] or 0) for name in _SUMMED}
        yield row | {
            "opened_at": row["opened_at_ms"],
            "opened_by": row["who"],
            "wallet": row["wallet"] or None,
            "ggr": row["ggr"] + row["corrections"],
            "balance": row["closing_balance"] or 0,
            "held": sum(row[f"closing_{held}"] or 0 for held in HELD if held != "debt"),
        }


def notes_on_test_accounts(books: Books, *, held: bool = False) -> list[str]:
    """Says what play was left out or, with `held`, what money. It is empty if none was."""
    told = {"staked": "staked", "ggr": "GGR"}
    if held:
        told = {"deposits": "deposits", "withdrawals": "withdrawals", "held": "held at the end"}
    signs = ("held", *_SUMMED) if held else ("rounds", "corrections")
    sums, count = defaultdict[str, Counter[str]](Counter), 0
    for row in _accounts(books):
        if any(row[name] for name in signs):
            sums[row["currency"]].update({name: row[name] for name in told})
            count += 1
    exponents = books.exponents() if count else {}
    figures = "; ".join(
        f"{words} {Currency(code, exponents[code]).format(sums[code][name])}"
        for code in sorted(sums)
        for name, words in told.items()
    )
    note = f"Left out: {counted(count, 'test account')} ({figures}). See the test-accounts report."
    return [note] if count else []


TEST_ACCOUNTS = ReportDefinition(
    "Test accounts",
    [
        *(PLAYER, EXTERNAL_ID, CURRENCY, WALLET),
        *(Column("opened_at", "Opened", "time"), Column("opened_by", "Opened by")),
        *(Column("rounds", "Rounds", "count"), *_FLOWS),
        *money(ggr="GGR", balance="Balance"),
    ],
    lambda books: ReportContent(
        _accounts(books),
        [
            "Every test account has a row, with what moved through it in the period and its balance"
            " at the end. GGR is net of corrections. None of this money is in the books."
        ],
    ),
    takes=("currency", "totals"),
    summing=Summing(),
)
