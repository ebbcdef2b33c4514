"""Checks a live store's projected rows and snapshots by deriving them from the log again."""

from collections.abc import Callable, Iterator
from itertools import islice

from domain.events import BrokenStream, LaterFormat
from infra.stores.casino import Casino
from projections.crosscheck.snapshots import wrong_snapshots
from projections.crosscheck.tables import wrong_rows
from projections.storage.database import Database
from projections.verifier.findings import Failure

MOST_FAILURES = 50


def check_derived(
    casino: Casino,
    database: Database,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[Failure]:
    """Returns the wrong rows and snapshots. It only reads, so play may go on meanwhile."""
    try:
        rows = _first(wrong_rows(casino, database, on_progress))
        return rows + _first(failure for _, failure in wrong_snapshots(casino))
    except LaterFormat:
        raise
    except BrokenStream as error:
        return [Failure(f"the log is damaged, so nothing can be derived from it: {error}")]


def _first(failures: Iterator[Failure]) -> list[Failure]:
    return list(islice(failures, MOST_FAILURES))
