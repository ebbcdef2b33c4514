"""Payments that an anti-money-laundering officer should look at."""

from collections import deque
from collections.abc import Iterator
from itertools import groupby

from sqlalchemy import select

from domain.policy import LONGEST_AML_DAYS, Thresholds
from projections.reports.books import (
    CURRENCY,
    DAY,
    EXTERNAL_ID,
    PLAYER,
    Books,
    Definition,
    Findings,
    money,
)
from projections.reports.report import Column
from projections.rows import Row
from projections.tables import player_days, players

_NOTES = (
    "A day's confirmed payments are flagged if one reaches the threshold, or if several in the"
    " window that ends that day reach it together.",
    "A withdrawal is flagged when it is requested if, however long ago, money was deposited of"
    " which less than the set share has been staked since. Voided stakes do not count.",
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
        yield from _flags_of_one_player(books, days)


def _flags_of_one_player(books: Books, days: Iterator[Row]) -> Iterator[Row]:
    recent: deque[Row] = deque(maxlen=LONGEST_AML_DAYS)
    # The stakes that the player's deposits still call for, times a hundred.
    still_to_play = 0
    for today in days:
        recent.append(today)
        limits = books.policy_on(today["day"]).thresholds_in(today["currency"])
        share, played = limits.aml_least_play_percent, today["staked"] - today["voided_stakes"]
        still_to_play = max(0, still_to_play + today["deposits"] * share - played * 100)
        if today["day"] >= books.first:
            window = [row for row in recent if (today["day"] - row["day"]).days < limits.aml_days]
            yield from _flags(today, window, limits, played_too_little=still_to_play > 0)
        still_to_play = max(0, still_to_play - today["withdrawals"] * share)


def _flags(
    today: Row, window: list[Row], limits: Thresholds, *, played_too_little: bool
) -> Iterator[Row]:
    facts = today | {"threshold": limits.aml_amount, "window_days": limits.aml_days}
    for name in ("deposits", "withdrawals", "staked"):
        facts[name] = sum(row[name] for row in window)
    for name in ("deposits", "withdrawals"):
        if today[f"{name}_largest"] >= limits.aml_amount:
            yield facts | {"flag": f"large-{name[:-1]}", "amount": today[f"{name}_largest"]}
        elif today[name] and facts[name] >= limits.aml_amount:
            yield facts | {"flag": f"{name}-together", "amount": facts[name]}
    if (requested := today["withdrawals_requested"]) and played_too_little:
        yield facts | {"flag": "little-play", "amount": requested, "threshold": None}


AML = Definition(
    "Payments to review",
    [
        *(DAY, PLAYER, EXTERNAL_ID, CURRENCY, Column("flag", "Flag")),
        *money(amount="Amount", threshold="Threshold"),
        Column("window_days", "Window, days", "count"),
        *money(deposits="Deposits in window", withdrawals="Withdrawals in window"),
        *money(staked="Staked in window"),
    ],
    lambda books: Findings(_rows(books), _NOTES),
)
