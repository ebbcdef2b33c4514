"""Incidents, and their previews."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypedDict

from api.views.common import Money, Time, rfc3339_or_none, view_of
from domain.desk.incident import Incident, IncidentTerms, Totals
from domain.times import rfc3339
from projections.reading.incident_rounds import Covered, effects_of

MOST_LISTED = 1000

TermsView = TypedDict("TermsView", {"game": str, "from": Time, "to": Time, "keep_winnings": bool})


class IncidentMoney(TypedDict):
    currency: str
    rounds: int
    returned: Annotated[Money, Field(description="The stakes that go back to players.")]
    taken_back: Annotated[Money, Field(description="What those rounds had paid.")]
    kept: Annotated[Money, Field(description="Winnings given again, as adjustments.")]
    debt: Annotated[Money, Field(description="What balances that we hold cannot cover.")]


class IncidentPlayer(IncidentMoney):
    player: str
    external_id: str | None


class IncidentRound(TypedDict):
    id: str
    player: str
    treatment: Literal["void", "stands", "by-hand"]
    currency: str
    staked: Money
    paid: Money


class IncidentView(TermsView):
    """A preview has no id, and lists the first 1,000 rounds and players."""

    id: str | None
    status: Literal["preview", "running", "completed"]
    reason: Annotated[str | None, Field(description="A preview needs none.")]
    reference: Annotated[str | None, Field(description="Each void's `approval_reference`.")]
    rounds: Annotated[int, Field(description="How many are voided so far, or would be.")]
    standing: Annotated[
        int | None, Field(description="Won rounds that stay, because the winner is on a wallet.")
    ]
    by_hand: Annotated[list[str], Field(description="Rounds that an admin must put right.")]
    totals: list[IncidentMoney]
    players: Annotated[list[IncidentPlayer], Field(description="The largest debts first.")]
    covered: Annotated[list[IncidentRound], Field(description="In the order of the voids.")]
    declared_at: Time | None
    completed_at: Time | None


def terms_view(terms: IncidentTerms) -> TermsView:
    return {
        "game": terms.game,
        "from": rfc3339(terms.from_ms),
        "to": rfc3339(terms.to_ms),
        "keep_winnings": terms.keep_winnings,
    }


def incident_view(incident: Incident) -> IncidentView:
    completion = incident.completion
    return {
        **terms_view(incident.terms),
        "id": incident.id,
        "status": "completed" if completion else "running",
        "reason": incident.terms.grounds.reason,
        "reference": incident.reference,
        "rounds": sum(each.rounds for each in incident.totals.values()),
        "standing": completion.standing if completion else None,
        "by_hand": list(completion.by_hand) if completion else [],
        "totals": _totals_view(incident.totals),
        "players": [],
        "covered": [],
        "declared_at": rfc3339(incident.declared_at_ms),
        "completed_at": rfc3339_or_none(incident.completed_at_ms),
    }


def incident_preview(terms: IncidentTerms, covered: list[Covered]) -> IncidentView:
    effects, totals = effects_of(covered, terms.keep_winnings), defaultdict[str, Totals](Totals)
    for effect in effects:
        totals[effect.currency] = totals[effect.currency].plus(effect.totals)
    # A shared round counts once, however many players sat at it.
    voided = Counter(each.rows[0]["currency"] for each in covered if each.treatment == "void")
    return {
        **terms_view(terms),
        "id": None,
        "status": "preview",
        "reason": terms.grounds.reason or None,
        "reference": terms.grounds.approval_reference,
        "rounds": voided.total(),
        "standing": sum(each.treatment == "stands" for each in covered),
        "by_hand": [each.id for each in covered if each.treatment == "by-hand"],
        "totals": _totals_view(
            {code: own._replace(rounds=voided[code]) for code, own in totals.items()}
        ),
        "players": [
            view_of(IncidentPlayer, each._asdict() | each.totals._asdict())
            for each in effects[:MOST_LISTED]
        ],
        "covered": [_round_view(each) for each in covered[:MOST_LISTED]],
        "declared_at": None,
        "completed_at": None,
    }


def _totals_view(totals: Mapping[str, Totals]) -> list[IncidentMoney]:
    return [
        view_of(IncidentMoney, totals[code]._asdict(), currency=code) for code in sorted(totals)
    ]


def _round_view(covered: Covered) -> IncidentRound:
    staked, paid = (sum(row[name] for row in covered.rows) for name in ("staked", "paid"))
    return view_of(
        IncidentRound, covered.rows[0], treatment=covered.treatment, staked=staked, paid=paid
    )
