"""Each version of each game: what it should return, and what it did."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from sqlalchemy import func, select

from domain.house import house as houses
from domain.house.house import HOUSE, House, RulesPublished
from domain.odds.monitoring import Turnover, assess
from infra.odds.house_edges import house_edges_for
from projections.reports.books import CURRENCY, GAME, Books, ReportContent, ReportDefinition, money
from projections.reports.report import Column, ReportRow
from projections.storage.rows import Row
from projections.storage.schema import game_days

# A band that reaches past this would pass a game that pays double.
_HIGHEST_USEFUL_PERCENT = 200

_NOTES = (
    "Rounds, staked, paid and GGR are net of corrections, as in the revenue report.",
    "Opening bets and returns count rounds as they ended, even if they were voided later."
    " Returns are in percent of the opening bets."
    " The band allows for chance, unequal stakes and poor play.",
)


@dataclass
class Played:
    sums: Counter[str] = field(default_factory=Counter)
    turnover: dict[str, Turnover] = field(default_factory=dict)
    largest_bet: int = 0

    def add(self, day: Row) -> None:
        self.sums.update({name: day.get(name, 0) for name in _SUMS})
        if not day["corrects_day"]:
            self.sums.update(dealt=day["rounds"], players_net=day["paid"] - day["staked"])
        self.largest_bet = max(self.largest_bet, day["largest_bet"])
        for spot, (amount, weight) in json.loads(day["turnover"]).items():
            so_far = self.turnover.get(spot, Turnover(0, 0))
            self.turnover[spot] = Turnover(so_far.amount + amount, so_far.weight + weight)


def played_in(books: Books) -> dict[tuple[str, int, str], Played]:
    """Sums the period's play by game, rules version and currency."""
    c = game_days.c
    keys = (c.game, c.rules_version, c.currency)
    played: defaultdict[tuple[str, int, str], Played] = defaultdict(Played)
    for day in books.rows(select(game_days).where(books.during(c.day))):
        played[day["game"], day["rules_version"], day["currency"]].add(day)
    in_play = select(*keys, func.sum(c.in_play_change)).group_by(*keys)
    in_play = in_play.where(c.day <= books.last, books.of_wallet(game_days))
    for game, version, currency, amount in books.connection.execute(in_play):
        if amount and books.first <= books.last:
            played[game, version, currency].sums["in_open_rounds"] = int(amount)
    return played


def _performance(books: Books) -> ReportContent:
    played = played_in(books)
    rows = [performance_row(books, *key, played[key]) for key in sorted(played)]
    described = _versions(books)
    rows = [
        row | described.get((row["game"], row["version"]), {})
        for row in rows
        if books.options.currency in (None, row["currency"])
    ]
    alarms = [
        f"ALARM: {row['game']} version {row['version']} is {row['verdict']} in {row['currency']}."
        for row in rows
        if row.get("verdict") in ("overpaying", "underpaying")
    ]
    return ReportContent(rows, [*alarms, *_NOTES])


def _versions(books: Books) -> dict[tuple[str, int], Row]:
    """Each version of each game, with its status at the period's end."""
    house, published = None, []
    for recorded in books.events_of(HOUSE, books.last):
        house = houses.evolve(house, recorded)
        if isinstance(recorded.event, RulesPublished):
            published.append((recorded.event, recorded.at_ms))
    return {
        (rules.game, rules.version): {
            "title": rules.rule_set.title,
            "type": rules.rule_set.rules.family,
            "live_since": at_ms,
            "status": _status(house, rules),
        }
        for rules, at_ms in published
        if house
    }


def _status(house: House, rules: RulesPublished) -> str:
    if rules.version < len(house.versions[rules.game]):
        return "superseded"
    if rules.game not in house.games:
        return "withdrawn"
    return "stopped" if house.stops.keys() & {"all", f"game {rules.game}"} else "active"


def performance_row(books: Books, game: str, version: int, currency: str, played: Played) -> Row:
    sums, published = played.sums, books.house.rules_version(game, version)
    row: Row = {"game": game, "version": version, "currency": currency}
    row |= {name: sums[name] for name in _SUMS} | {"ggr": sums["staked"] - sums["paid"]}
    row["opening_bets"] = sum(turnover.amount for turnover in played.turnover.values())
    if sums["dealt"]:
        rule_set = published.rule_set
        found = assess(
            rule_set.rules,
            house_edges_for(rule_set),
            played.turnover,
            sums["dealt"],
            played.largest_bet,
            sums["players_net"],
        )
        row["verdict"] = found.verdict
        row["theoretical_percent"] = round(found.theoretical_percent, 4)
        for name in ("actual_percent", "low_percent", "high_percent"):
            row[name] = round(getattr(found, name), 2)
    return row


def is_band_of_few_rounds(row: ReportRow, column: Column) -> bool:
    """Such a band is too wide to tell a reader anything, unless the return has left it."""
    if column.name not in ("low_percent", "high_percent"):
        return False
    if row["verdict"] == "ok":
        return float(row["high_percent"] or 0) > _HIGHEST_USEFUL_PERCENT
    return row["verdict"] == "too-few-rounds"


_SUMS = ("rounds", "staked", "paid", "voided_rounds", "voided_stakes", "in_open_rounds")

GAME_PERFORMANCE = ReportDefinition(
    "Game performance",
    [
        *(GAME, Column("version", "Rules version", "count"), CURRENCY),
        Column("rounds", "Rounds", "count"),
        *money(opening_bets="Opening bets", staked="Staked", paid="Paid", ggr="GGR"),
        Column("theoretical_percent", "Theoretical return", "percent"),
        Column("actual_percent", "Actual return", "percent"),
        Column("low_percent", "Band from", "percent"),
        Column("high_percent", "Band to", "percent"),
        Column("verdict", "Verdict"),
        Column("voided_rounds", "Voided rounds", "count"),
        *money(voided_stakes="Voided stakes", in_open_rounds="In open rounds"),
        *(Column("title", "Title"), Column("type", "Type")),
        *(Column("live_since", "Live since", "time"), Column("status", "Status")),
    ],
    _performance,
    takes=("currency",),
)
