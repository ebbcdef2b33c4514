"""Significant events, and a player's timeline."""

from typing import Annotated, Any

from pydantic import Field
from typing_extensions import TypedDict

from api.views.common import Money, Time, view_of
from api.views.house import AuditView, audit_view
from api.views.players import PaymentSummary, payment_summary
from api.views.rounds import RoundSummary, round_summary
from domain.times import rfc3339
from projections.reading.moves import MoveKind
from projections.reading.timeline import TimelineEntry


class SignificantView(TypedDict):
    position: Annotated[int, Field(description="The place in the log.")]
    at: Time
    kind: str
    who: str
    player: str | None
    external_id: str | None
    subject: str | None
    currency: str | None
    amount: Money | None
    reason: str | None
    before: str | None
    after: str | None


class MoveView(TypedDict):
    """The house chooses for a player who has `timed-out`, or has left the table and is `absent`."""

    kind: MoveKind
    action: Annotated[str | None, Field(description="What was chosen.")]
    amount: Money | None


class MomentView(AuditView):
    """A command, with the round or payment that it concerned as that stands now."""

    round: RoundSummary | None
    payment: PaymentSummary | None
    significant: SignificantView | None
    game: Annotated[str | None, Field(description="The round's or the table's.")]
    moves: Annotated[list[MoveView], Field(description="This player's own part in the play.")]
    address: Annotated[str | None, Field(description="Where a session was opened from, if kept.")]


def significant_view(row: dict[str, Any]) -> SignificantView:
    return view_of(SignificantView, row, at=rfc3339(row["at_ms"]), external_id=None)


def moment_view(moment: TimelineEntry) -> MomentView:
    return {
        **audit_view(moment.command),
        "round": round_summary(moment.round) if moment.round else None,
        "payment": payment_summary(moment.payment) if moment.payment else None,
        "significant": significant_view(moment.significant) if moment.significant else None,
        "game": moment.game,
        "moves": [view_of(MoveView, move._asdict()) for move in moment.moves],
        "address": moment.address,
    }
