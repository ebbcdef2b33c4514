"""What a round did to one player's balance, read from the log itself."""

from collections.abc import Iterator
from typing import NamedTuple

from domain.accounts.account import Paid, RoundUndone, Staked
from domain.accounts.ledger import postings
from domain.command import CommandRecorded
from domain.rounds.round import Round
from infra.stores.casino import Casino

# How far to read past a round's events: more than a full table's account events for one move.
_FOLLOWING = 48


class Movement(NamedTuple):
    step: int
    at_ms: int
    topic: str
    amount: int
    balance: int


def movements_of(casino: Casino, round_: Round, player: str) -> Iterator[Movement]:
    """Yields the player's movements, from the account events that follow each of the round's."""
    positions = casino.positions(round_.id, 1, round_.step)
    for step, position in enumerate(positions, start=1):
        if step < len(positions) and positions[step] == position + 1:
            continue
        for _, recorded in casino.read_log(position, _FOLLOWING):
            event = recorded.event
            if isinstance(event, CommandRecorded) or recorded.stream == round_.id:
                break
            is_theirs = recorded.stream == player
            if (
                is_theirs
                and isinstance(event, Staked | Paid | RoundUndone)
                and event.round == round_.id
            ):
                amount = sum(posting.credited_to("balances") for posting in postings(event))
                yield Movement(step, recorded.at_ms, event.topic, amount, event.balance)


def debts_left_by(casino: Casino, voided: Round) -> dict[int, int]:
    """By seat. The accounts' events follow the round's last, in the same transaction."""
    [position] = casino.positions(voided.id, voided.step, voided.step)
    return {
        seat: event.debt
        for _, recorded in casino.read_log(position, _FOLLOWING)
        if isinstance(event := recorded.event, RoundUndone)
        and event.round == voided.id
        and (seat := voided.seat_of(recorded.stream))
    }
