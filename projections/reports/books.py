"""What every report is drawn from: the projections at one position, for one period."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Connection, FromClause, Select, Table, func, select, true

from domain.accounts.transfers import OWN_WALLET
from domain.events import Recorded
from domain.house.house import House
from domain.house.policy import Policy
from infra.stores.casino import Casino
from projections.reading.wallet_filter import in_wallet, stored_wallet, unknown_wallet
from projections.reports.options import NO_OPTIONS, ReportOptions
from projections.reports.report import Column, ReportRow, Section
from projections.reports.summing import Summing
from projections.storage.rows import Row
from projections.storage.schema import currencies, days, player_days, players, progress

DAY = Column("day", "Day", "day")
CURRENCY = Column("currency", "Currency")
PLAYER = Column("player", "Player")
EXTERNAL_ID = Column("external_id", "Operator's id")
GAME = Column("game", "Game")
WALLET = Column("wallet", "Wallet")
TIME = Column("time", "Time", "time")


def money(**titles: str) -> list[Column]:
    return [Column(name, title, "money") for name, title in titles.items()]


@dataclass
class Books:
    """A report's data source. `first` and `last` are the period, cut to the casino's lifetime."""

    connection: Connection
    casino: Casino
    house: House
    first: date
    last: date
    player: Row | None = None
    _policies: dict[date, Policy] = field(default_factory=dict)
    # The wallet that the books are narrowed to, as the tables name it.
    wallet: str | None = None
    options: ReportOptions = NO_OPTIONS
    now_ms: int = 0

    def during(self, day: ColumnElement[Any]) -> ColumnElement[bool]:
        """Selects the period, and the wallet too if the day's table is kept by wallet."""
        in_period, table = day.between(self.first, self.last), getattr(day, "table", None)
        if self.wallet is None or table is None or "wallet" not in table.c:
            return in_period
        return in_period & self.of_wallet(table)

    def of_wallet(self, table: Table) -> ColumnElement[bool]:
        return in_wallet(table, self.wallet)

    def of_currency(self, table: Table) -> ColumnElement[bool]:
        code = self.options.currency
        return true() if code is None else table.c.currency == code

    def of_players(self) -> list[ColumnElement[bool]]:
        """Selects the rows of `players` that the player, wallet and currency asked for allow."""
        own = [players.c.id == self.player["id"]] if self.player else []
        return [*own, self.of_wallet(players), self.of_currency(players)]

    def last_days_of_players(self) -> tuple[FromClause, ColumnElement[bool]]:
        """A table, and how to join it to `players` for each one's figures at the period's end."""
        c, latest = player_days.c, player_days.alias()
        last_day = select(func.max(c.day)).where(c.player == players.c.id, c.day <= self.last)
        is_last = latest.c.day == last_day.correlate(players).scalar_subquery()
        return latest, (latest.c.player == players.c.id) & is_last

    def events_of(self, stream: str, until_day: date | None = None) -> list[Recorded]:
        """A short stream's events, up to these books' position or to the cut of a day."""
        cut = until_day and self.connection.scalar(
            select(days.c.position).where(days.c.day == until_day)
        )
        position = cut or self.connection.scalar(select(progress.c.position)) or 0
        positions = self.casino.positions(stream, 1, self.casino.load(stream).version)
        count = bisect_right(positions, position)
        return list(self.casino.read_stream(stream, 1, count)) if count else []

    def wallets(self) -> list[str]:
        """The wallets that have accounts. Each step looks up the next name in the index."""
        c, names = players.c, [""]
        while name := self.connection.scalar(
            select(func.min(c.wallet)).where(c.wallet > names[-1])
        ):
            names.append(name)
        return names[1:]

    def narrowed_to(self, wallet: str | None, configured: Collection[str] = ()) -> "Books":
        """Takes a filter's value: a wallet's name, or `own` for the money that Pitledger holds."""
        if wallet not in (None, OWN_WALLET, *configured) and wallet not in self.wallets():
            raise unknown_wallet(wallet or "")
        return replace(self, wallet=stored_wallet(wallet))

    def rows(self, query: Select[*tuple[Any, ...]]) -> Iterator[Row]:
        """Streams a query's rows, fetching a thousand at a time."""
        with self.connection.execute(query.execution_options(yield_per=1000)) as result:
            for row in result:
                yield row._asdict()

    def exponents(self) -> dict[str, int]:
        found = self.connection.execute(select(currencies))
        return {row.id: row.exponent for row in found}

    def title_of(self, game: str) -> str:
        return self.house.rules_version(game, len(self.house.versions[game])).rule_set.title

    def policy_on(self, day: date) -> Policy:
        """Returns the policy in force when the day was cut, or the current one if it is open."""
        if day not in self._policies:
            text = self.connection.scalar(select(days.c.policy).where(days.c.day == day))
            policy = msgspec.json.decode(text, type=Policy) if text else self.house.policy
            self._policies[day] = policy
        return self._policies[day]


@dataclass(frozen=True)
class ReportContent:
    """A report's rows and notes. Extra keys are ignored. A column of kind `day` may hold dates."""

    rows: Iterable[Row | ReportRow]
    notes: Sequence[str] = ()
    failed: bool = False
    sections: Sequence[Section] = ()
    # In place of the definition's.
    columns: Sequence[Column] | None = None
    title: str | None = None


@dataclass(frozen=True)
class ReportDefinition:
    """`takes` names its `ReportOptions`. `summing` serves `by` and `totals`."""

    title: str
    columns: Sequence[Column]
    find: Callable[[Books], ReportContent]
    takes: Collection[str] = ()
    summing: Summing | None = None
    is_of_whole_months: bool = False
