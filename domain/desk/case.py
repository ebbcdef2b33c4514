"""A case is one suspicion, complaint, interaction or note about a player, and what staff did.

No event of a case is in its player's own stream, which the player and support can read. What
people write lies beside the log, so that it can be erased.
"""

from typing import Literal, NamedTuple, get_args

from msgspec import Struct
from msgspec.structs import replace

from domain.events import BrokenStream, Event, Recorded
from domain.house.desk_rules import RULE_KINDS
from domain.protection.kept_texts import TextKept, TextsErased
from domain.refusals import NotNow

OwnKind = Literal["interaction", "complaint", "note", "aml.suspicion", "harm.concern"]
CASE_KINDS: tuple[str, ...] = (*RULE_KINDS, *get_args(OwnKind))
CaseStatus = Literal["open", "closed"]
EvidenceKind = Literal["round", "payment"]
CaseOutcome = Literal[
    "no-action", "contacted", "restricted", "reported", "upheld", "not-upheld", "resolved"
]

MOST_NOTES = 500
MOST_CASES_OPENED_BY_PEOPLE = 1000
MOST_FINDINGS_KEPT = 30


def is_confidential(kind: str) -> bool:
    """Telling a customer of a laundering inquiry is an offence, so support never sees one."""
    return kind.startswith("aml.")


class Evidence(Struct, frozen=True, array_like=True):
    kind: EvidenceKind
    id: str
    player: str


class CaseOpened(Event, frozen=True):
    """`by` is a staff key's id, or None if a rule opened the case."""

    topic = "case.opened"
    player: str
    kind: str
    by: str | None
    evidence: tuple[Evidence, ...]


class FindingAdded(Event, frozen=True):
    """A rule's reason, in words and figures. `finding` is its id, and `found_at_ms` its time."""

    topic = "case.finding_added"
    finding: str
    found_at_ms: int
    summary: str
    evidence: tuple[Evidence, ...]


class CaseTextKept(TextKept, frozen=True):
    """`purpose` is `opening`, `note` or `closing`."""

    topic = "case.text_kept"
    by: str | None


class CaseTextsErased(TextsErased, frozen=True):
    topic = "case.texts_erased"


class CaseAssigned(Event, frozen=True):
    topic = "case.assigned"
    assignee: str | None


class CaseClosed(Event, frozen=True):
    """It names the player and the kind again, so that the rule may then open a new case."""

    topic = "case.closed"
    player: str
    kind: str
    outcome: CaseOutcome
    by: str | None


class CaseListed(Event, frozen=True):
    """Enters a new case in its player's docket."""

    topic = "docket.case_listed"
    case: str
    kind: str


class Note(NamedTuple):
    at_ms: int
    kept: CaseTextKept


class Case(Struct, frozen=True):
    id: str
    opening: CaseOpened
    opened_at_ms: int
    # The first, and the latest of the rest.
    findings: tuple[FindingAdded, ...] = ()
    finding_count: int = 0
    notes: tuple[Note, ...] = ()
    # How many of the oldest notes have lost their text, in all and in the last erasure.
    erased: int = 0
    last_erased: int = 0
    assignee: str | None = None
    closing: CaseClosed | None = None
    closed_at_ms: int | None = None

    @property
    def status(self) -> CaseStatus:
        return "closed" if self.closing else "open"

    @property
    def evidence(self) -> list[Evidence]:
        found = (each for finding in self.findings for each in finding.evidence)
        return list(dict.fromkeys([*self.opening.evidence, *found]))

    @property
    def texts_kept(self) -> int:
        return len(self.notes) - self.erased

    def check_open(self) -> None:
        if self.closing:
            raise NotNow("case-closed", "the case is closed")

    def check_room_for_a_note(self) -> None:
        if len(self.notes) >= MOST_NOTES:
            raise NotNow("too-many-notes", f"a case can have at most {MOST_NOTES} notes")


class Docket(Struct, frozen=True):
    """One player's cases. Rules and erasure find them here, and never in a projection."""

    cases: tuple[str, ...] = ()
    latest_by_kind: dict[str, str] = {}

    def check_room(self) -> None:
        if len(self.cases) >= MOST_CASES_OPENED_BY_PEOPLE:
            most = MOST_CASES_OPENED_BY_PEOPLE
            raise NotNow("too-many-cases", f"this player has {most} cases: add a note to one")


def evolve(case: Case | None, recorded: Recorded) -> Case:
    match case, recorded.event:
        case None, CaseOpened() as opening:
            return Case(recorded.stream, opening, recorded.at_ms)
        case Case(closing=None) as known, FindingAdded() as added:
            first, *rest = (*known.findings, added)
            findings = (first, *rest[1 - MOST_FINDINGS_KEPT :])
            return replace(known, findings=findings, finding_count=known.finding_count + 1)
        case Case() as known, CaseTextKept() as kept:
            return replace(known, notes=(*known.notes, Note(recorded.at_ms, kept)))
        case Case() as known, CaseTextsErased(count):
            return replace(known, erased=len(known.notes), last_erased=count)
        case Case(closing=None) as known, CaseAssigned(assignee):
            return replace(known, assignee=assignee)
        case Case(closing=None) as known, CaseClosed() as closing:
            return replace(known, closing=closing, closed_at_ms=recorded.at_ms)
    raise BrokenStream(f"case {recorded.stream} cannot have this {recorded.event.topic}")


def evolve_docket(docket: Docket | None, recorded: Recorded) -> Docket:
    docket, event = docket or Docket(), recorded.event
    if not isinstance(event, CaseListed):
        raise BrokenStream(f"docket {recorded.stream} cannot have {event.topic}")
    return Docket((*docket.cases, event.case), docket.latest_by_kind | {event.kind: event.case})


def erase(case: Case, reason: str) -> list[Event]:
    if not case.closing:
        raise NotNow("case-open", "an open case's text is not erased: close the case first")
    return [CaseTextsErased(case.texts_kept, reason)] if case.texts_kept else []
