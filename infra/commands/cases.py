"""Opening and working cases, and recording the refusals that rules watch.

No command here names its player, or the player's timeline would show support that a case exists.
"""

from collections.abc import Sequence
from functools import partial

from domain.accounts.account import Account
from domain.accounts.payment import Payment
from domain.desk import case as cases
from domain.desk.case import (
    Case,
    CaseAssigned,
    CaseClosed,
    CaseListed,
    CaseOpened,
    CaseOutcome,
    CaseTextKept,
    Docket,
    Evidence,
    FindingAdded,
    is_confidential,
)
from domain.desk.refusal import RefusalsCounted
from domain.events import Change
from domain.refusals import BadInput, Forbidden, NotFound
from domain.rounds.round import Round
from domain.text import check_reason
from infra.runner.callers import THE_HOUSE, Call, Caller
from infra.runner.pit import Command, Pit
from infra.runner.work import Outcome, Work
from infra.system.ids import derived_id, new_id

CASE_WORKERS = ("admin", "compliance")


def may_know_of(caller: Caller, kind: str) -> bool:
    return not (is_confidential(kind) and caller.role in ("support", "player", "visitor"))


async def visible_case(work: Work, caller: Caller, case_id: str) -> Case:
    case = await work.get(Case, case_id)
    if not may_know_of(caller, case.opening.kind):
        raise NotFound("case")
    return case


async def docket_of(work: Work, player: str) -> Docket:
    return await work.find(Docket, _docket_stream(player)) or Docket()


async def open_case(
    pit: Pit, call: Call, player: str, kind: str, text: str | None, evidence: Sequence[str] = ()
) -> Outcome:
    """`evidence` are ids of the player's rounds and payments."""
    if not may_know_of(call.caller, kind):
        raise Forbidden(f"this kind of case is not open to the role {call.caller.role}")

    async def decide(work: Work) -> None:
        await work.get(Account, player)
        (await docket_of(work, player)).check_room()
        found = tuple([await _evidence(work, player, each) for each in dict.fromkeys(evidence)])
        _open(work, case_id := new_id(work.now_ms), CaseOpened(player, kind, call.caller.id, found))
        _keep(work, call, case_id, "opening", text)

    command = Command("case.open", _docket_stream(player), (player, kind, evidence))
    return await pit.execute(call, command, decide)


async def file_finding(pit: Pit, player: str, kind: str, found: FindingAdded) -> None:
    """Adds to the player's open case of that kind, or opens one. A repeat records nothing."""

    async def decide(work: Work) -> None:
        latest = (await docket_of(work, player)).latest_by_kind.get(kind, "")
        if (case := await work.find(Case, latest)) is None or case.closing:
            _open(work, latest := new_id(work.now_ms), CaseOpened(player, kind, None, ()))
        work.record(Change(latest, [found]))

    call = Call(THE_HOUSE, idempotency_key=f"finding {found.finding}")
    await pit.execute(call, Command("case.add_finding", _docket_stream(player)), decide)


async def add_note(pit: Pit, call: Call, case_id: str, text: str) -> Outcome:
    async def decide(work: Work) -> None:
        (await visible_case(work, call.caller, case_id)).check_room_for_a_note()
        _keep(work, call, case_id, "note", text)

    return await pit.execute(call, Command("case.note", case_id, case_id), decide)


async def assign_case(pit: Pit, call: Call, case_id: str, assignee: str | None) -> Outcome:
    async def decide(work: Work) -> None:
        (case := await work.get(Case, case_id)).check_open()
        key = (await work.house()).keys.get(assignee or "")
        if assignee and not (key and key.role in CASE_WORKERS and key.revoked_at_ms is None):
            raise BadInput("assignee", "must be the id of a compliance or admin key in force")
        work.record(Change(case_id, [] if assignee == case.assignee else [CaseAssigned(assignee)]))

    return await pit.execute(call, Command("case.assign", case_id, (case_id, assignee)), decide)


async def close_case(
    pit: Pit, call: Call, case_id: str, outcome: CaseOutcome, text: str | None
) -> Outcome:
    async def decide(work: Work) -> None:
        (case := await work.get(Case, case_id)).check_open()
        player, kind = case.opening.player, case.opening.kind
        if outcome == "reported" and not is_confidential(kind):
            raise BadInput("outcome", "only an `aml.` case is reported, since support sees others")
        work.record(Change(case_id, [CaseClosed(player, kind, outcome, call.caller.id)]))
        _keep(work, call, case_id, "closing", text)

    return await pit.execute(call, Command("case.close", case_id, (case_id, outcome)), decide)


def erase_texts_of(work: Work, case: Case, reason: str) -> None:
    if erased := cases.erase(case, reason):
        work.erase_texts(case.id, erased)


async def record_refusals(pit: Pit, stream_id: str, counted: RefusalsCounted) -> None:
    """Records them once, so it is safe to repeat after an unknown outcome."""

    async def decide(work: Work) -> None:
        if await work.find(RefusalsCounted, stream_id) is None:
            work.record(Change(stream_id, [counted]))

    command = Command("refusal.count", stream_id, player=counted.player)
    await pit.execute(Call(THE_HOUSE), command, decide)


def _docket_stream(player: str) -> str:
    return derived_id("docket", player)


def _open(work: Work, case_id: str, opening: CaseOpened) -> None:
    listed = Change(_docket_stream(opening.player), [CaseListed(case_id, opening.kind)])
    work.record(Change(case_id, [opening]), listed)


def _keep(work: Work, call: Call, case_id: str, purpose: str, text: str | None) -> None:
    if text is not None:
        kept = partial(CaseTextKept, by=call.caller.id)
        work.keep_text(kept, case_id, purpose, check_reason(text, "text"))


async def _evidence(work: Work, player: str, stream_id: str) -> Evidence:
    if (round_ := await work.find(Round, stream_id)) and round_.seat_of(player) is not None:
        return Evidence("round", stream_id, player)
    if (payment := await work.find(Payment, stream_id)) and payment.terms.player == player:
        return Evidence("payment", stream_id, player)
    raise BadInput("evidence", f"{stream_id} is not one of this player's rounds or payments")
