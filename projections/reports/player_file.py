"""One player's file, for a regulator or a dispute body: statement, protection and chosen rounds.

It leaves out staff's names and reasons, other accounts and all cases, any of which could tell the
player of an inquiry or name somebody else.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

from sqlalchemy import select

from domain.games.events import CardDiscarded, CardDrawn, CardTurned, HandSplit
from domain.money import Currency
from domain.refusals import BadInput
from domain.rounds.layout import Layout
from domain.rounds.narration import narrate
from domain.rounds.outcome import ORDINARY, Circumstances, absence_causes, outcome_of
from domain.rounds.replay import replay
from domain.rounds.round import Round, evolve
from domain.tables.absence import circumstances_at
from domain.tables.table import Table
from domain.text import counted, quoted
from domain.times import rfc3339
from infra.system.ids import is_id
from projections.reading.round_money import debts_left_by
from projections.reports.books import TIME, Books, ReportContent, ReportDefinition
from projections.reports.options import MOST_CHOSEN_ROUNDS, ReportOptions
from projections.reports.players import RESTRAINTS, STATEMENT, without_other_accounts
from projections.reports.report import Column, Section
from projections.storage.rows import Row
from projections.storage.schema import rounds, significant_events

_ROUNDS_BY_DEFAULT = 10
_CARDS = (
    "A card is its rank (T is ten) and its suit (c, d, h or s), so Kd is the king of diamonds. A"
    " round's commitment is the SHA-256 of its server seed, and was fixed before the bet."
)
_PROTECTION_COLUMNS = (
    *(TIME, Column("by", "By"), Column("subject", "What")),
    *(Column("before", "Before"), Column("after", "After")),
)
_STEP_COLUMNS = (Column("step", "Step", "count"), TIME, Column("event", "What happened"))


def _file(books: Books) -> ReportContent:
    player = books.player or {}
    statement = STATEMENT.find(replace(books, options=ReportOptions(totals=True)))
    chosen = _chosen(books, player["id"]) if books.options.rounds else _latest(books, player["id"])
    which = "as chosen" if books.options.rounds else "the period's latest, since none was chosen"
    contents = (
        "This file has the statement, totals by game, the history of limits and exclusions, and"
        f" {counted(len(chosen), 'round')} card by card ({which})."
    )
    sections = [*statement.sections, _protection(books, player["id"])]
    sections += [_round(books, player, row) for row in chosen]
    notes = [contents, *statement.notes, *[_CARDS] * bool(chosen)]
    title = f"{PLAYER_FILE.title}: {player['external_id'] or player['id']}"
    return ReportContent(statement.rows, notes, sections=sections, title=title)


def _protection(books: Books, player: str) -> Section:
    c = significant_events.c
    history = select(significant_events).where(
        c.player == player, c.day <= books.last, c.kind.in_(RESTRAINTS)
    )
    rows = [
        {"time": row["at_ms"], "by": row["who"].partition(":")[0], "subject": row["subject"]}
        | {end: without_other_accounts(row[end] or "") for end in ("before", "after")}
        for row in books.rows(history.order_by(c.position))
    ]
    note = "From the opening of the account to the end of the period."
    return Section("protection", "Limits and exclusions", _PROTECTION_COLUMNS, rows, [note])


def _latest(books: Books, player: str) -> list[Row]:
    c = rounds.c
    own = select(rounds).where(c.player == player, books.during(c.ended_day))
    return list(books.rows(own.order_by(c.position.desc()).limit(_ROUNDS_BY_DEFAULT)))[::-1]


def _chosen(books: Books, player: str) -> list[Row]:
    ids = list(dict.fromkeys(each.lower().replace("-", "") for each in books.options.rounds))
    if len(ids) > MOST_CHOSEN_ROUNDS:
        raise BadInput("rounds", f"may name at most {MOST_CHOSEN_ROUNDS} rounds")
    c = rounds.c
    own = select(rounds).where(c.player == player, c.id.in_(list(filter(is_id, ids))))
    found = {row["id"]: row for row in books.rows(own.order_by(c.position))}
    for each in ids:
        if each not in found:
            raise BadInput("rounds", f"{quoted(each)} is not one of this player's rounds")
        if found[each]["status"] == "open":
            raise BadInput("rounds", f"{each} is still open, so it cannot be checked yet")
    return list(found.values())


def _round(books: Books, player: Row, row: Row) -> Section:
    first, *rest = books.events_of(row["id"])
    round_ = reduce(evolve, rest, evolve(None, first))
    opening, currency = round_.opening, Currency(player["currency"], player["exponent"])
    published = books.house.rules_version(opening.game, row["rules_version"])
    circumstances = _circumstances(books, round_, row)
    dealt_again = replay(round_, published.text)
    notes = [
        f"Opened {rfc3339(row['opened_at_ms'])}, under version {published.version} of its rules."
    ]
    if dealt_again.verified:
        layout = Layout(round_.events())
        if outcome := outcome_of(round_, layout, row["seat"], currency, circumstances):
            notes += [f"{'. '.join([outcome.headline, *outcome.lines])}."]
        notes += [
            "Verdict: VERIFIED. The seed fits the commitment, and dealing the round again from it"
            " gives every recorded card and payout."
        ]
    else:
        notes += ["Verdict: NOT VERIFIED. Dealing the round again does not give what was recorded."]
    notes += [f"Commitment {opening.seed.commitment}"]
    notes += [f"Server seed {round_.ending.server_seed}"] if round_.ending else []
    # A table's client seed is made of every seat's.
    notes += [] if opening.table else [f"Client seed {opening.client_seed}"]
    notes += ["Other seats at this table are left out."] * (len(round_.seats()) > 1)
    steps = list(_steps(round_, row["seat"], currency, circumstances))
    title = f"{published.rule_set.title}, round {round_.id}"
    return Section(f"round-{round_.id}", title, _STEP_COLUMNS, steps, notes)


def _circumstances(books: Books, round_: Round, row: Row) -> Circumstances:
    table = books.casino.load(round_.opening.table).state if round_.opening.table else None
    found = circumstances_at(table, round_) if isinstance(table, Table) else ORDINARY
    debts = debts_left_by(books.casino, round_) if round_.void else {}
    return found._replace(debts=debts, on_wallets=[row["seat"]] if row["wallet"] else [])


def _steps(
    round_: Round, seat: int, currency: Currency, circumstances: Circumstances
) -> Iterator[Row]:
    layout, causes = Layout(), absence_causes(round_, circumstances)
    for recorded in round_.history:
        layout.apply(event := recorded.event)
        whose = getattr(event, "seat", seat)
        if isinstance(event, CardTurned):
            hand = next(name for name, places in layout.places.items() if event.place in places)
            whose = _seat_with(hand, layout, seat)
        elif isinstance(event, CardDrawn | CardDiscarded | HandSplit):
            whose = _seat_with(event.hand, layout, seat)
        if whose == seat:
            text = narrate(event, layout, currency, causes.get(recorded.version))
            yield {"step": recorded.version, "time": recorded.at_ms, "event": text}


def _seat_with(hand: str, layout: Layout, default: int) -> int:
    """A box's hand has the name of its wager, with more after it once it is split."""
    box = re.match(r"\d+", hand)
    return layout.wagers[box[0]].seat if box and box[0] in layout.wagers else default


PLAYER_FILE = ReportDefinition(
    "Player file",
    [each for each in STATEMENT.columns if each.name != "version"],
    _file,
    takes=("rounds",),
)
