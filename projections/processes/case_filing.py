"""Turns what the rules have found into cases, with the rounds and payments that show it."""

from itertools import product

import msgspec
from sqlalchemy import select

from domain.desk.case import Evidence, FindingAdded
from domain.desk.habits import MOST_EVIDENCE, Finding
from infra.commands.cases import file_finding
from infra.runner.pit import Pit
from projections.reading.queries import Queries
from projections.storage.rows import Row
from projections.storage.schema import findings, payments, rounds

FILING_SECONDS = 1.0
MOST_AT_ONCE = 200


async def file_findings(pit: Pit, queries: Queries) -> bool:
    """Returns whether more may be waiting. A finding stays listed until its case is projected."""
    oldest = select(findings).order_by(findings.c.last_position, findings.c.kind)
    if not await queries.fetch(oldest.limit(1)):
        return False
    await queries.wait_for_head()
    due = await queries.fetch(oldest.limit(MOST_AT_ONCE))
    for row in due:
        finding = msgspec.json.decode(row["finding"], type=Finding)
        evidence = finding.named or await _latest_shown(queries, row, finding)
        added = FindingAdded(row["id"], row["at_ms"], finding.summary, evidence)
        await file_finding(pit, row["player"], row["kind"], added)
    return len(due) == MOST_AT_ONCE


async def _latest_shown(queries: Queries, row: Row, finding: Finding) -> tuple[Evidence, ...]:
    evidence = []
    for player, kind in product(finding.accounts or [row["player"]], finding.shown):
        c = (rounds if kind == "round" else payments).c
        # A payment may have been asked for long before it was confirmed.
        at_ms = c.opened_at_ms if kind == "round" else c.ended_at_ms
        is_recent = at_ms.is_(None) | (at_ms >= finding.since_ms)
        own = select(c.id).where(c.player == player, c.position <= row["last_position"], is_recent)
        found = await queries.fetch(own.order_by(c.position.desc()).limit(MOST_EVIDENCE))
        evidence += [Evidence(kind, each["id"], player) for each in reversed(found)]
    return tuple(evidence)
