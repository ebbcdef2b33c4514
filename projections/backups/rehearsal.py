"""Tests a backup without restoring it. It reads no data folder or key, so it reveals no seed."""

import time
from collections.abc import Callable
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import func, select

from domain.proof.leaves import leaf_of
from projections.backups.staging import Staged, stage
from projections.crosscheck import MOST_FAILURES
from projections.crosscheck.texts import wrong_texts
from projections.models.from_scratch import project_from_scratch
from projections.models.open_tables import table_in
from projections.models.projector import Projector
from projections.reports.catalogue import open_report
from projections.storage.database import Database
from projections.storage.schema import players, shared_tables
from projections.verifier.examination import examine
from projections.verifier.findings import Failure
from projections.verifier.sections import Progress
from projections.verifier.verdict import Verdict, VerifyOptions


class Rehearsal(NamedTuple):
    """A rehearsal's result. `pending_commitments` is None if the log failed verification."""

    verdict: Verdict
    last_event_at_ms: int
    pending_commitments: int | None
    seconds: float


def rehearse(path: Path, terms: VerifyOptions, bar: Callable[[str], Progress]) -> Rehearsal:
    began = time.monotonic()
    with stage(path, terms.trusted, bar("Reading entries")) as staged:
        staged.check_settings()
        leaves = ([leaf_of(*row[1:]) for row in page] for page in staged.pages())
        found, check, head = examine(leaves, terms.jobs), staged.seal, staged.casino.head()
        at_ms = staged.casino.read_log(head - 1, 1)[0].recorded.at_ms
        unbalanced, pending = (
            ([], None)
            if found.failure_count
            else _reconcile_and_count(staged, at_ms, bar("Projecting events"))
        )
        more = [
            *unbalanced,
            *islice(wrong_texts(staged.casino) if staged.has_texts else (), MOST_FAILURES),
        ]
    failures, count = found.failures + more, found.failure_count + len(more)
    verdict = Verdict("export", check.checkpoint, check.trust, failures, count, found)
    return Rehearsal(verdict, at_ms, pending, time.monotonic() - began)


def _reconcile_and_count(
    staged: Staged, at_ms: int, progress: Progress
) -> tuple[list[Failure], int]:
    with closing(Database(staged.config)) as database:
        projector = Projector(staged.casino, database)
        head = project_from_scratch(projector, staged.casino.head(), progress)
        with open_report(
            projector, "reconciliation", lambda today, began: (began, today), None, at_ms, head
        ) as report:
            unbalanced = [Failure("the books do not reconcile")] if report.failed else []
        with database.reading() as connection:
            accounts = connection.scalar(select(func.count()).select_from(players)) or 0
            tables = (table_in(row._asdict()) for row in connection.execute(select(shared_tables)))
            return unbalanced, accounts + sum(table.status == "betting" for table in tables)
