"""Cases, with their evidence and notes."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import Field
from typing_extensions import TypedDict

from api.views.common import Time, rfc3339_or_none
from api.views.house import KeyName, key_name
from domain.accounts.account import Account
from domain.desk.case import Case, CaseOutcome, CaseStatus, Evidence, EvidenceKind
from domain.house.house import House
from domain.times import rfc3339


class EvidenceView(TypedDict):
    kind: EvidenceKind
    id: str
    player: Annotated[str, Field(description="It may be another of the person's accounts.")]


class FindingView(TypedDict):
    at: Time
    summary: str
    evidence: list[EvidenceView]


class NoteView(TypedDict):
    at: Time
    purpose: Annotated[str, Field(description="`opening`, `note` or `closing`.")]
    by: KeyName | None
    text: Annotated[str | None, Field(description="Null once it is erased.")]


class CaseView(TypedDict):
    id: str
    player: str
    external_id: str | None
    kind: str
    status: CaseStatus
    summary: Annotated[str | None, Field(description="Why it was opened, unless that is erased.")]
    evidence: list[EvidenceView]
    opened_at: Time
    opened_by: Annotated[KeyName | None, Field(description="Null if a rule opened it.")]
    waited_seconds: Annotated[int, Field(description="Until now, or until it was closed.")]
    assignee: KeyName | None
    findings: Annotated[list[FindingView], Field(description="A rule's first, and its latest.")]
    finding_count: int
    notes: list[NoteView]
    outcome: CaseOutcome | None
    closed_at: Time | None
    closed_by: KeyName | None


def case_view(
    case: Case, account: Account, house: House, texts: Mapping[str, str], now_ms: int
) -> CaseView:
    notes: list[NoteView] = [
        {
            "at": rfc3339(at_ms),
            "purpose": kept.purpose,
            "by": key_name(house, kept.by),
            "text": texts.get(kept.digest),
        }
        for at_ms, kept in case.notes
    ]
    findings: list[FindingView] = [
        {
            "at": rfc3339(each.found_at_ms),
            "summary": each.summary,
            "evidence": [_evidence_view(one) for one in each.evidence],
        }
        for each in case.findings
    ]
    typed = next((note["text"] for note in notes if note["purpose"] == "opening"), None)
    return {
        "id": case.id,
        "player": case.opening.player,
        "external_id": account.external_id,
        "kind": case.opening.kind,
        "status": case.status,
        "summary": typed or (findings[0]["summary"] if findings else None),
        "evidence": [_evidence_view(each) for each in case.evidence],
        "opened_at": rfc3339(case.opened_at_ms),
        "opened_by": key_name(house, case.opening.by),
        "waited_seconds": max(0, (case.closed_at_ms or now_ms) - case.opened_at_ms) // 1000,
        "assignee": key_name(house, case.assignee),
        "findings": findings,
        "finding_count": case.finding_count,
        "notes": notes,
        "outcome": case.closing.outcome if case.closing else None,
        "closed_at": rfc3339_or_none(case.closed_at_ms),
        "closed_by": key_name(house, case.closing.by if case.closing else None),
    }


def _evidence_view(evidence: Evidence) -> EvidenceView:
    return {"kind": evidence.kind, "id": evidence.id, "player": evidence.player}
