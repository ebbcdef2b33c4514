"""Withdrawals of money that was deposited and hardly staked, found from the order of events."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from sqlalchemy import select

from domain.accounts.account import PaymentBegun, PaymentCompleted, RoundUndone, Staked
from domain.events import Recorded
from projections.reports.books import Books
from projections.storage.rows import Row
from projections.storage.schema import rounds


@dataclass(frozen=True)
class Unplayed:
    """Deposits that have not had their share of play, and what was staked since the first."""

    since_ms: int | None = None
    deposits: int = 0
    staked: int = 0
    # The stakes that they call for, times a hundred.
    required: int = 0

    @property
    def is_played(self) -> bool:
        return self.staked * 100 >= self.required


@dataclass
class _Step:
    """A confirmed payment (negative for a withdrawal), and the stakes until the next one."""

    at_ms: int = 0
    amount: int = 0
    share: int = 0
    staked: int = 0


def _after(unplayed: Unplayed, step: _Step) -> Unplayed:
    after = replace(
        unplayed,
        since_ms=step.at_ms if unplayed.since_ms is None else unplayed.since_ms,
        deposits=unplayed.deposits + max(0, step.amount),
        staked=unplayed.staked + step.staked,
        required=unplayed.required + step.amount * step.share,
    )
    # Stakes beyond the required share do not count towards a later deposit.
    return Unplayed() if after.is_played else after


class _History:
    def __init__(self, voided: set[str]) -> None:
        self._voided = voided
        self._steps = [_Step()]
        self._stakes: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
        # A cache of the state before each step. A void discards the entries that it affects.
        self._before = [Unplayed()]

    def stake(self, amount: int) -> None:
        self._steps[-1].staked += amount

    def follow(self, recorded: Recorded, share: int) -> None:
        match recorded.event:
            case Staked(round=round_id, amount=amount):
                self.stake(amount)
                if round_id in self._voided:
                    self._stakes[round_id].append((len(self._steps) - 1, amount))
            case RoundUndone(round=round_id):
                for index, amount in self._stakes.pop(round_id, ()):
                    self._steps[index].staked -= amount
                    del self._before[index + 1 :]
            case PaymentCompleted(direction=direction, amount=amount):
                signed = amount if direction == "deposit" else -amount
                self._steps.append(_Step(recorded.at_ms, signed, share))

    def unplayed(self) -> Unplayed:
        for step in self._steps[len(self._before) - 1 : -1]:
            self._before.append(_after(self._before[-1], step))
        return _after(self._before[-1], self._steps[-1])


def requests_after_little_play(
    books: Books, days: Sequence[Row]
) -> Iterator[tuple[date, int, Unplayed]]:
    """Yields withdrawals requested after little play. `days` are one player's, oldest first."""
    player, c = days[0]["player"], rounds.c
    query = select(c.id, c.opened_day, c.ended_day, c.voided_day)
    voided = list(books.rows(query.where(c.player == player, c.voided_day <= books.last)))
    history = _History({row["id"] for row in voided})
    for today in days:
        day = today["day"]
        has_payments = today["deposits"] or today["withdrawals"] or today["withdrawals_requested"]
        if not has_payments and not any(
            row["opened_day"] <= day <= row["ended_day"] or row["voided_day"] == day
            for row in voided
        ):
            # Order does not matter on such a day, so its events need not be read.
            history.stake(today["staked"])
            continue
        share = books.policy_on(day).thresholds_in(today["currency"]).aml_least_play_percent
        events = books.casino.read_stream(player, today["first_version"], today["last_version"])
        for recorded in events:
            history.follow(recorded, share)
            event = recorded.event
            if isinstance(event, PaymentBegun) and event.direction == "withdrawal":
                unplayed = history.unplayed()
                if not unplayed.is_played:
                    yield day, event.amount, unplayed
