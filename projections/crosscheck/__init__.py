"""Checks a live store's projected rows, snapshots and kept texts against the log."""

from collections.abc import Callable, Iterator
from itertools import islice

from domain.events import BrokenStream, LaterFormat
from infra.stores.casino import Casino
from projections.crosscheck.bookmarks import Memory, given_or_temporary
from projections.crosscheck.snapshots import wrong_snapshots
from projections.crosscheck.tables import wrong_rows
from projections.crosscheck.texts import wrong_texts
from projections.storage.database import Database
from projections.verifier.findings import Failure

MOST_FAILURES = 50


def check_derived(
    casino: Casino,
    database: Database,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
    memory: Memory | None = None,
) -> list[Failure]:
    """Returns the wrong rows, snapshots and texts. It only reads, so play may go on.

    With the `memory` of an earlier check, it reads the new rows and a slice of all the rest.
    """
    try:
        with given_or_temporary(memory) as kept:
            rows = _first(wrong_rows(casino, database, on_progress, kept))
            snapshots = _first(failure for _, failure in wrong_snapshots(casino, kept.marks))
            return rows + snapshots + _first(wrong_texts(casino, kept))
    except LaterFormat:
        raise
    except BrokenStream as error:
        return [Failure(f"the log is damaged, so nothing can be derived from it: {error}")]


def _first(failures: Iterator[Failure]) -> list[Failure]:
    return list(islice(failures, MOST_FAILURES))
