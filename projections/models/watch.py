"""Runs the case rules over a batch, and keeps what they find until a case has it.

A player's habits lie in their own row, which the batch loads and saves anyway.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import msgspec
from sqlalchemy import Connection

from domain.accounts.account import AccountOpened, Paid, RoundUndone, Staked
from domain.accounts.standing import PersonNamed
from domain.accounts.transfers import WalletLinked
from domain.desk import offsetting
from domain.desk.case import CaseClosed, FindingAdded
from domain.desk.habits import Finding, Habits, Moment
from domain.desk.offsetting import OPPOSITE_SPOTS
from domain.desk.person_habits import PersonHabits
from domain.desk.watching import WATCHED, observe, observe_wallet, worth_telling
from domain.events import Recorded
from domain.games.events import BetPlaced
from domain.house.desk_rules import RULE_KINDS, CaseRules
from domain.money import Currency
from domain.rounds.round import RoundOpened, SeatTaken
from infra.stores.casino import Entry
from infra.system.ids import derived_id
from projections.models.ledger import is_real
from projections.storage import schema
from projections.storage.rows import Row, Rows, insert
from projections.storage.transactions import Transaction, entries_of

_HABITS = msgspec.json.Decoder(Habits)
_PERSON_HABITS = msgspec.json.Decoder(PersonHabits)
_PLAY = frozenset({Staked, Paid, RoundUndone})
_STARTING_RULES = CaseRules()


def players_with_closed_cases(transactions: Sequence[Transaction]) -> list[str]:
    """Their rows are needed too, though a case's command names no player."""
    events = (recorded.event for _, recorded in entries_of(transactions, "case"))
    return [event.player for event in events if isinstance(event, CaseClosed)]


class Watch:
    def __init__(
        self, connection: Connection, transactions: Sequence[Transaction], players: Rows
    ) -> None:
        self._connection = connection
        self._players = players
        self._habits: dict[str, Habits] = {}
        self._found: list[Row] = []
        self._filed: list[str] = []
        people = filter(None, _people_in(transactions, players))
        self._people = Rows(connection, schema.person_habits, people)
        self._person_habits: dict[str, PersonHabits] = {}

    def follow(self, transaction: Transaction) -> None:
        """Call it once the players' rows include the transaction."""
        published = transaction.house.desk_rules
        rules = published.cases if published else _STARTING_RULES
        for _, recorded in transaction.by_kind.get("case", ()):
            if isinstance(recorded.event, FindingAdded):
                self._filed.append(recorded.event.finding)
        if len(set(rules.off)) == len(RULE_KINDS):
            return
        moments: dict[str, Moment | None] = {}
        for entry in transaction.entries:
            if type(event := entry.recorded.event) in WATCHED:
                player = getattr(event, "player", entry.recorded.stream)
                if player not in moments:
                    moments[player] = _moment(transaction, self._players[player], rules)
                if now := moments[player]:
                    self._observe(transaction, now, entry.recorded)
        for player, seated, sides in _sides_in(transaction.by_kind.get("round", ())):
            if now := moments.get(player):
                self._note_sides(transaction, now, seated, sides)

    def save(self) -> None:
        """Call it before the players' rows are saved."""
        for player, habits in self._habits.items():
            self._players[player]["habits"] = _text(habits)
        for key, person in self._person_habits.items():
            self._people.tally(key)["habits"] = _text(person)
        self._people.save("habits")
        insert(self._connection, schema.findings, self._found)
        if self._filed:
            filed = schema.findings.c.id.in_(self._filed)
            self._connection.execute(schema.findings.delete().where(filed))

    def _habits_of(self, player: str) -> Habits:
        if player not in self._habits:
            self._habits[player] = _HABITS.decode(self._players[player]["habits"] or "{}")
        return self._habits[player]

    def _person_habits_of(self, key: str) -> PersonHabits:
        if key not in self._person_habits:
            text = self._people[key]["habits"] if key in self._people else "{}"
            self._person_habits[key] = _PERSON_HABITS.decode(text)
        return self._person_habits[key]

    def _observe(self, transaction: Transaction, now: Moment, recorded: Recorded) -> None:
        row, habits, kind = (
            self._players[now.player],
            self._habits_of(now.player),
            type(recorded.event),
        )
        if kind not in _PLAY:
            key = _person_of(row)
        else:
            # Play adds only to a wallet account's sums, and a customer has one in each currency.
            key = _person(row["person"]) if row["wallet"] else None
        if kind is PersonNamed:
            self._leave(habits.person, key, now.player)
            habits.person = key
        person = self._person_habits_of(key) if key else None
        found = list(observe(habits, now, recorded, person))
        if row["wallet"]:
            found += observe_wallet(habits, now, recorded, person)
        if found:
            self._tell(transaction, now, recorded, found, person)

    def _leave(self, former: str | None, key: str | None, player: str) -> None:
        if former and former != key and (former in self._people or former in self._person_habits):
            self._person_habits_of(former).forget(player)

    def _note_sides(
        self, transaction: Transaction, now: Moment, seated: Recorded, sides: dict[str, int]
    ) -> None:
        key = _person_of(self._players[now.player])
        if key is None and len(sides) < 2:
            return
        habits, person = self._habits_of(now.player), self._person_habits_of(key) if key else None
        found = list(offsetting.note_sides(habits, now, seated.stream, sides, person))
        self._tell(transaction, now, seated, found, person)

    def _tell(
        self,
        transaction: Transaction,
        now: Moment,
        cause: Recorded,
        found: list[Finding],
        person: PersonHabits | None,
    ) -> None:
        """Before the log has desk rules, habits are learnt but nothing is told."""
        if transaction.house.desk_rules is None:
            return
        self._found += [
            {
                "id": derived_id(finding.kind, cause.stream, str(cause.version)),
                "player": player,
                "kind": finding.kind,
                "at_ms": now.at_ms,
                "last_position": transaction.entries[-1].position,
                "finding": _text(finding),
            }
            for player, finding in worth_telling(self._habits_of(now.player), now, found, person)
        ]


def _moment(transaction: Transaction, player: Row, rules: CaseRules) -> Moment | None:
    if not is_real(player):
        return None
    policy, day, code = transaction.house.policy, transaction.day.toordinal(), player["currency"]
    hour = day * 24 + policy.cutoff_hour + transaction.hour
    currency, thresholds = Currency(code, player["exponent"]), policy.thresholds_in(code)
    return Moment(transaction.at_ms, day, hour, player["id"], currency, rules, thresholds)


def _sides_in(entries: Sequence[Entry]) -> Iterable[tuple[str, Recorded, dict[str, int]]]:
    """For a round that opens here: each player, their seat's event, and their one-sided stakes."""
    if not (entries and type(entries[0].recorded.event) is RoundOpened):
        return ()
    seated, sides = {}, defaultdict[int, dict[str, int]](dict)
    for _, recorded in entries:
        if type(event := recorded.event) is SeatTaken:
            seated[event.seat] = (event.player, recorded)
        elif type(event) is BetPlaced and event.wager in OPPOSITE_SPOTS:
            sides[event.seat][event.wager] = event.amount
    return [(*seated[seat], stakes) for seat, stakes in sides.items()]


def _people_in(transactions: Sequence[Transaction], players: Rows) -> Iterator[str | None]:
    """Every key that `_person_of` can give during the batch."""
    for row in players:
        yield from (_person(row["person"]), _customer(row["wallet"], row["external_id"]))
    external_id = None
    for _, recorded in entries_of(transactions, "account"):
        if type(event := recorded.event) is AccountOpened:
            external_id = event.external_id
        elif type(event) is WalletLinked:
            yield _customer(event.wallet, external_id)
        elif type(event) is PersonNamed:
            yield _person(event.person)


def _person_of(player: Row) -> str | None:
    """A wallet's customer is one person in every currency, even if no `person` is named."""
    return _person(player["person"]) or _customer(player["wallet"], player["external_id"])


def _person(person: str | None) -> str | None:
    return person and f"person {person}"


def _customer(wallet: str, external_id: str | None) -> str | None:
    return f"wallet {wallet} {external_id}" if wallet else None


def _text(value: object) -> str:
    return msgspec.json.encode(value).decode()
