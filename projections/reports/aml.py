"""Payments that an anti-money-laundering officer should look at."""

from collections import deque
from collections.abc import Iterator
from datetime import timedelta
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
    "A day's confirmed payments are flagged if one reaches the threshold, if several in the window"
    " that ends that day reach it together, or if money is withdrawn while less than the set share"
    " of the window's deposits has been staked in it.",
)


def _rows(books: Books) -> Iterator[Row]:
    c = player_days.c
    whose = c.player == books.player["id"] if books.player else c.real
    query = (
        select(player_days, players.c.external_id)
        .join(players, players.c.id == c.player)
        .where(whose, c.day.between(books.first - timedelta(LONGEST_AML_DAYS), books.last))
        .order_by(c.player, c.day)
    )
    for _, days in groupby(books.rows(query), key=lambda row: row["player"]):
        recent: deque[Row] = deque(maxlen=LONGEST_AML_DAYS)
        for today in days:
            recent.append(today)
            if today["day"] >= books.first and (today["deposits"] or today["withdrawals"]):
                limits = books.policy_on(today["day"]).thresholds_in(today["currency"])
                window = [row for row in recent if (today["day"] - row["day"]).days < limits.aml_days]
                yield from _flags(today, window, limits)


def _flags(today: Row, window: list[Row], limits: Thresholds) -> Iterator[Row]:
    def total(name: str) -> int:
        return sum(row[name] for row in window)

    facts = today | {"threshold": limits.aml_amount, "window_days": limits.aml_days}
    facts |= {name: total(name) for name in ("deposits", "withdrawals", "staked")}
    for name in ("deposits", "withdrawals"):
        if today[f"{name}_largest"] >= limits.aml_amount:
            yield facts | {"flag": f"large-{name[:-1]}", "amount": today[f"{name}_largest"]}
        elif today[name] and total(name) >= limits.aml_amount:
            yield facts | {"flag": f"{name}-together", "amount": total(name)}
    played_enough = total("staked") * 100 >= total("deposits") * limits.aml_least_play_percent
    if today["withdrawals"] and not played_enough:
        yield facts | {"flag": "little-play", "amount": today["withdrawals"], "threshold": None}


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
