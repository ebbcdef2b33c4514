"""The rounds that an incident covers, and what voiding them would do."""

from collections import Counter, defaultdict
from typing import NamedTuple

from sqlalchemy import func, select

from domain.desk.incident import (
    MOST_ROUNDS,
    IncidentTerms,
    Seat,
    Totals,
    Treatment,
    refunds_first,
    treatment_of,
    winnings_kept,
)
from domain.refusals import NotNow
from projections.reading.narrowing import near_times
from projections.reading.queries import Condition, Queries, within
from projections.storage.rows import Row
from projections.storage.schema import players, rounds


class Covered(NamedTuple):
    """A round that is not voided yet. `rows` has one for each seat, with its player's balance."""

    id: str
    treatment: Treatment
    seats: list[Seat]
    rows: list[Row]


class Effect(NamedTuple):
    """What the incident would do to one player, as their balance stands."""

    player: str
    external_id: str | None
    currency: str
    totals: Totals


async def check_size(queries: Queries, terms: IncidentTerms) -> None:
    some = (
        select(rounds.c.id)
        .where(*await _conditions(queries, terms))
        .distinct()
        .limit(MOST_ROUNDS + 1)
    )
    [found] = await queries.fetch(select(func.count().label("n")).select_from(some.subquery()))
    if found["n"] > MOST_ROUNDS:
        raise NotNow(
            "too-many-rounds",
            f"an incident covers at most {MOST_ROUNDS:,} rounds: split the period",
        )


async def covered_rounds(
    queries: Queries, terms: IncidentTerms, before: int | None = None
) -> list[Covered]:
    """In the order in which to void them. `before` is the incident's position in the log."""
    c, whose = rounds.c, players.c
    query = select(
        *(c.id, c.player, c.status, c.staked, c.paid, c.wallet, c.currency),
        *(whose.external_id, whose.balance, whose.reserved),
    ).join(players, whose.id == c.player)
    query = query.where(*await _conditions(queries, terms), *within(c.position, None, before))
    by_round = defaultdict(list)
    for row in await queries.fetch(query.order_by(c.position)):
        by_round[row["id"]].append(row)
    seats = {
        round_id: [
            Seat(row["player"], row["staked"], row["paid"], row["wallet"] != "") for row in rows
        ]
        for round_id, rows in by_round.items()
    }
    still_open = {round_id for round_id, rows in by_round.items() if rows[0]["status"] == "open"}
    return [
        Covered(
            each,
            treatment_of(
                seats[each], is_open=each in still_open, keep_winnings=terms.keep_winnings
            ),
            seats[each],
            by_round[each],
        )
        for each in refunds_first(seats, still_open)
    ]


def effects_of(covered: list[Covered], keep_winnings: bool) -> list[Effect]:
    """The largest debts come first. A wallet is asked to pay, so its player is shown none."""
    totals, last, freed = defaultdict[str, Totals](Totals), {}, Counter[str]()
    for round_ in (each for each in covered if each.treatment == "void"):
        for seat, row in zip(round_.seats, round_.rows, strict=True):
            added = Totals(1, seat.staked, seat.paid, winnings_kept(seat, keep_winnings))
            totals[seat.player], last[seat.player] = totals[seat.player].plus(added), row
            freed[seat.player] += row["reserved"] if row["status"] == "open" else 0
    effects = []
    for player, own in totals.items():
        row = last[player]
        spare = row["balance"] - row["reserved"] + freed[player]
        debt = 0 if row["wallet"] else max(0, own.taken_back - own.returned - own.kept - spare)
        effects.append(Effect(player, row["external_id"], row["currency"], own._replace(debt=debt)))
    return sorted(effects, key=lambda each: (-each.totals.debt, -each.totals.returned))


async def _conditions(queries: Queries, terms: IncidentTerms) -> list[Condition]:
    c = rounds.c
    period = within(c.opened_at_ms, terms.from_ms, terms.to_ms)
    period += await near_times(queries, rounds, terms.from_ms, terms.to_ms)
    return [c.game == terms.game, c.status != "voided", *period]
