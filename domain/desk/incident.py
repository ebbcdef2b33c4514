"""An incident voids every round of a faulty game in a period, under one reference.

Each round is voided by a command of its own, which also adds to the incident's stream. So the work
can stop anywhere, and any server can go on with it.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from domain.events import BrokenStream, Event, Recorded
from domain.text import Grounds

MOST_ROUNDS = 100_000

# Pitledger cannot give winnings again to a player on a wallet. If such a winner is to keep them,
# the round `stands`, or is left `by-hand` if somebody else lost in it.
Treatment = Literal["void", "stands", "by-hand"]


class IncidentTerms(Struct, frozen=True):
    """It covers the game's rounds that opened from `from_ms` to `to_ms`, both included."""

    game: str
    from_ms: int
    to_ms: int
    keep_winnings: bool
    grounds: Grounds

    def until(self, now_ms: int) -> "IncidentTerms":
        """The period ends now at the latest, so that waiting adds no rounds to it."""
        return replace(self, to_ms=min(self.to_ms, now_ms))


class Seat(NamedTuple):
    """One player's part in a round."""

    player: str
    staked: int
    paid: int
    is_on_a_wallet: bool

    @property
    def net(self) -> int:
        return self.paid - self.staked


class IncidentDeclared(Event, frozen=True):
    topic = "incident.declared"
    terms: IncidentTerms


class IncidentRoundVoided(Event, frozen=True):
    """`kept` is what winners were given again. `debts` are the changes to players' debts."""

    topic = "incident.round_voided"
    round: str
    currency: str
    returned: int
    taken_back: int
    kept: int
    debts: dict[str, int]


class IncidentCompleted(Event, frozen=True):
    """`standing` counts the rounds that wallets' winners kept. `by_hand` are left for an admin."""

    topic = "incident.completed"
    standing: int
    by_hand: tuple[str, ...]


class Totals(NamedTuple):
    """What the voids did in one currency."""

    rounds: int = 0
    returned: int = 0
    taken_back: int = 0
    kept: int = 0
    debt: int = 0

    def plus(self, other: "Totals") -> "Totals":
        return Totals(*(own + more for own, more in zip(self, other, strict=True)))


class Incident(Struct, frozen=True):
    id: str
    terms: IncidentTerms
    declared_at_ms: int
    totals: dict[str, Totals] = {}
    # By player, the debt that the incident has made so far.
    debts: dict[str, int] = {}
    completion: IncidentCompleted | None = None
    completed_at_ms: int | None = None

    @property
    def reference(self) -> str:
        return self.terms.grounds.approval_reference or f"incident-{self.id}"

    @property
    def grounds(self) -> Grounds:
        return Grounds(self.terms.grounds.reason, self.reference)


def evolve(incident: Incident | None, recorded: Recorded) -> Incident:
    match incident, recorded.event:
        case None, IncidentDeclared(terms):
            return Incident(recorded.stream, terms, recorded.at_ms)
        case Incident(completion=None) as running, IncidentRoundVoided() as voided:
            return _after_a_void(running, voided)
        case Incident(completion=None) as running, IncidentCompleted() as completion:
            return replace(running, completion=completion, completed_at_ms=recorded.at_ms)
    raise BrokenStream(f"incident {recorded.stream} cannot have this {recorded.event.topic}")


def _after_a_void(incident: Incident, voided: IncidentRoundVoided) -> Incident:
    added = Totals(1, voided.returned, voided.taken_back, voided.kept, sum(voided.debts.values()))
    totals = incident.totals.get(voided.currency, Totals()).plus(added)
    debts = {who: incident.debts.get(who, 0) + change for who, change in voided.debts.items()}
    return replace(
        incident,
        totals=incident.totals | {voided.currency: totals},
        debts=incident.debts | debts if debts else incident.debts,
    )


def treatment_of(seats: Sequence[Seat], *, is_open: bool, keep_winnings: bool) -> Treatment:
    has_wallet_winner = any(seat.net > 0 and seat.is_on_a_wallet for seat in seats)
    if is_open or not (keep_winnings and has_wallet_winner):
        return "void"
    return "stands" if all(seat.net >= 0 for seat in seats) else "by-hand"


def winnings_kept(seat: Seat, keep_winnings: bool) -> int:
    """What a player is given again when their round is voided."""
    return max(0, seat.net) if keep_winnings and not seat.is_on_a_wallet else 0


def refunds_first(rounds: Mapping[str, Sequence[Seat]], still_open: Iterable[str]) -> list[str]:
    """Orders the voids: open rounds, which hold money, then losses, mixed rounds and wins."""
    holding = set(still_open)

    def rank(round_id: str) -> tuple[bool, bool, bool]:
        nets = [seat.net for seat in rounds[round_id]]
        return round_id not in holding, max(nets) > 0, min(nets) >= 0

    return sorted(rounds, key=rank)
