import asyncio
from collections.abc import Sequence
from functools import partial
from typing import Annotated, Literal

from fastapi import Query, Response
from pydantic import Field
from sqlalchemy import select, union

from api.http.ask import Ask, answer
from api.http.inputs import Body, Id, Label, Paging, Reason
from api.http.routes.accounts import ErasureBody
from api.http.routing import ADMIN, MANAGERS, STAFF, Routes
from api.views.cases import CaseView, case_view
from api.views.common import Listing
from domain.accounts.account import Account
from domain.command import Role
from domain.desk.case import CASE_KINDS, Case, CaseOutcome, CaseStatus, OwnKind
from domain.house.desk_rules import RuleKind
from domain.refusals import BadInput
from domain.text import quoted
from infra.commands import cases, erasure
from infra.runner.work import Outcome, Work
from projections.reading.queries import equal
from projections.storage.schema import case_accounts, desk_items

route = Routes("Cases")

WORKERS: tuple[Role, ...] = (*ADMIN, "compliance")
WRITERS: tuple[Role, ...] = (*MANAGERS, "compliance", "support")
MOST_EVIDENCE_NAMED = 50

case_command = partial(route, "POST", returns=CaseView, idempotency_key="optional")
_Text = Annotated[Reason, Field(description="It lies beside the log, and can be erased.")]


class NewCaseBody(Body):
    player: Id
    kind: Literal[OwnKind, RuleKind]
    text: _Text | None = None
    evidence: list[Id] = Field(
        [], max_length=MOST_EVIDENCE_NAMED, description="The player's rounds and payments."
    )


class NoteBody(Body):
    text: _Text


class AssignmentBody(Body):
    assignee: Id | None = Field(description="A compliance or admin key's id. Null frees the case.")


class ClosingBody(Body):
    outcome: CaseOutcome
    text: _Text | None = None


class CaseSearch(Paging):
    player: Id | None = Field(None, description="Its own player, or an account in its evidence.")
    kind: Label | None = Field(None, description="A kind, or how it begins: `aml.`, `harm.`.")
    status: CaseStatus | None = None
    assignee: Id | None = None
    order: Literal["newest", "oldest"] = "newest"


@route("GET", "/v1/cases", who=STAFF, returns=Listing[CaseView])
async def search_cases(ask: Ask, query: Annotated[CaseSearch, Query()]) -> Response:
    """The queue is `status=open&order=oldest`. Support is never shown an `aml.` case."""
    caller, prefix = ask.call.caller, (query.kind or "").lower()
    if not (kinds := [kind for kind in CASE_KINDS if kind.startswith(prefix)]):
        raise BadInput(
            "kind", f"no kind begins with {quoted(prefix)}: choose from {', '.join(CASE_KINDS)}"
        )
    wanted = equal(desk_items, sort="case", status=query.status, assignee=query.assignee)
    if query.player:
        own = select(desk_items.c.id).where(desk_items.c.player == query.player).correlate(None)
        named = select(case_accounts.c.case_id).where(case_accounts.c.player == query.player)
        wanted.append(desk_items.c.id.in_(union(own, named)))
    wanted.append(
        desk_items.c.kind.in_([each for each in kinds if cases.may_know_of(caller, each)])
    )
    page = await query.search(
        ask, desk_items, wanted, lambda row: row["id"], oldest_first=query.order == "oldest"
    )

    async def look(work: Work) -> list[Case]:
        return [await cases.visible_case(work, caller, each) for each in page["items"]]

    return answer(
        {"items": await _views(ask, await ask.pit.read(ask.call, look)), "next": page["next"]}
    )


@route("GET", "/v1/cases/{case_id}", who=STAFF, returns=CaseView)
async def get_case(ask: Ask, case_id: str) -> Response:
    """Why it was opened, its evidence and notes, who has it, and how it ended."""
    case = await ask.pit.read(
        ask.call, lambda work: cases.visible_case(work, ask.call.caller, case_id)
    )
    return answer((await _views(ask, [case]))[0])


@case_command("/v1/cases", who=WRITERS, status=201, refusals=["too-many-cases"])
async def open_case(ask: Ask, body: NewCaseBody) -> Response:
    """Opens a case by hand. Support may not open an `aml.` case."""
    terms = (body.player, body.kind, body.text, body.evidence)
    return await _answer(ask, await cases.open_case(ask.pit, ask.call, *terms), 201)


@case_command("/v1/cases/{case_id}/notes", who=WRITERS, status=201, refusals=["too-many-notes"])
async def add_case_note(ask: Ask, case_id: str, body: NoteBody) -> Response:
    """Adds a note, to a closed case too."""
    return await _answer(ask, await cases.add_note(ask.pit, ask.call, case_id, body.text), 201)


@case_command("/v1/cases/{case_id}/assign", who=WORKERS, refusals=["case-closed"])
async def assign_case(ask: Ask, case_id: str, body: AssignmentBody) -> Response:
    """Says who has the case."""
    return await _answer(ask, await cases.assign_case(ask.pit, ask.call, case_id, body.assignee))


@case_command("/v1/cases/{case_id}/close", who=WORKERS, refusals=["case-closed"])
async def close_case(ask: Ask, case_id: str, body: ClosingBody) -> Response:
    """Closes the case for good. If its pattern comes again, the rule opens a new one."""
    outcome = await cases.close_case(ask.pit, ask.call, case_id, body.outcome, body.text)
    return await _answer(ask, outcome)


@case_command("/v1/cases/{case_id}/erase", who=WORKERS, refusals=["case-open"])
async def erase_case(ask: Ask, case_id: str, body: ErasureBody) -> Response:
    """Erases what people wrote in a closed case, for good. A rule's findings stay."""
    return await _answer(ask, await erasure.erase_case(ask.pit, ask.call, case_id, body.reason))


async def _answer(ask: Ask, outcome: Outcome, status: int = 200) -> Response:
    return answer((await _views(ask, [outcome.state_of(Case)]))[0], status, outcome)


async def _views(ask: Ask, found: Sequence[Case]) -> list[CaseView]:
    digests = [note.kept.digest for case in found for note in case.notes]
    texts = await asyncio.to_thread(ask.pit.casino.read_texts, digests)
    house, now_ms = await ask.pit.read_unconfirmed(Work.house), ask.pit.clock()

    async def look(work: Work) -> list[CaseView]:
        return [
            case_view(case, await work.get(Account, case.opening.player), house, texts, now_ms)
            for case in found
        ]

    return await ask.pit.read_unconfirmed(look)
