"""Payments that an anti-money-laundering officer should look at."""

from collections import deque
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import groupby

from sqlalchemy import select

from domain.house.policy import LONGEST_AML_DAYS, Thresholds
from projections.reports.books import (
    CURRENCY,
    DAY,
    EXTERNAL_ID,
    PLAYER,
    Books,
    ReportContent,
    ReportDefinition,
    money,
)
from projections.reports.report import Column
from projections.reports.unplayed import requests_after_little_play
from projections.storage.rows import Row
from projections.storage.schema import player_days, players

_NOTES = (
    "A day's confirmed payments are flagged if one reaches the threshold, or if several in the"
    " window that ends that day reach it together.",
    "A withdrawal is flagged when it is requested if, however long ago, money was deposited of"
    " which less than the set share has been staked since. Voided stakes do not count.",
    "A little-play row has the figures at the day's last such request: those deposits, what was"
    " staked after the first of them, and the stakes called for, which earlier withdrawals lessen."
    " Other rows have the window's deposits and stakes.",
)


def _rows(books: Books) -> Iterator[Row]:
    c = player_days.c
    whose = c.player == books.player["id"] if books.player else c.real
    paying = c.deposits + c.withdrawals + c.withdrawals_requested > 0
    concerned = select(c.player).where(whose, books.during(c.day), paying).correlate(None)
    query = (
        select(player_days, players.c.external_id)
        .join(players, players.c.id == c.player)
        .where(c.player.in_(concerned), c.day <= books.last)
        .order_by(c.player, c.day)
    )
    for _, days in groupby(books.rows(query), key=lambda row: row["player"]):
        yield from _flags_of_one_player(books, list(days))


def _flags_of_one_player(books: Books, days: Sequence[Row]) -> Iterator[Row]:
    recent: deque[Row] = deque(maxlen=LONGEST_AML_DAYS)
    little_play = _little_play(books, days)
    for today in days:
        recent.append(today)
        if today["day"] >= books.first:
            limits = books.policy_on(today["day"]).thresholds_in(today["currency"])
            window = [row for row in recent if (today["day"] - row["day"]).days < limits.aml_days]
            yield from _flags(today, window, limits, little_play.get(today["day"]))


def _little_play(books: Books, days: Sequence[Row]) -> dict[date, Row]:
    found: dict[date, Row] = {}
    if any(row["withdrawals_requested"] for row in days if row["day"] >= books.first):
        for day, amount, unplayed in requests_after_little_play(books, days):
            found[day] = {
                "amount": amount + found.get(day, {}).get("amount", 0),
                "deposits": unplayed.deposits,
                "staked": unplayed.staked,
                "stakes_required": -(-unplayed.required // 100),
                "deposited_at": unplayed.since_ms,
            }
    return found


def _flags(
    today: Row, window: list[Row], limits: Thresholds, little_play: Row | None
) -> Iterator[Row]:
    facts = today | {"threshold": limits.aml_amount, "window_days": limits.aml_days}
    for name in ("deposits", "withdrawals", "staked"):
        facts[name] = sum(row[name] for row in window)
    for name in ("deposits", "withdrawals"):
        if today[f"{name}_largest"] >= limits.aml_amount:
            yield facts | {"flag": f"large-{name[:-1]}", "amount": today[f"{name}_largest"]}
        elif today[name] and facts[name] >= limits.aml_amount:
            yield facts | {"flag": f"{name}-together", "amount": facts[name]}
    if little_play:
        yield facts | little_play | {"flag": "little-play", "threshold": None}


AML = ReportDefinition(
    "Payments to review",
    [
        *(DAY, PLAYER, EXTERNAL_ID, CURRENCY, Column("flag", "Flag")),
        *money(amount="Amount", threshold="Threshold"),
        Column("window_days", "Window, days", "count"),
        *money(deposits="Deposits counted", withdrawals="Withdrawals in window"),
        *money(staked="Stakes counted", stakes_required="Stakes called for"),
        Column("deposited_at", "First deposit counted", "time"),
    ],
    lambda books: ReportContent(_rows(books), _NOTES),
    takes=("currency",),
)
