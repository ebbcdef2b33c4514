"""Checks the texts beside the log against the digests and the erasures in it."""

from collections.abc import Iterator
from itertools import islice

from domain.protection.kept_texts import TextKept
from infra.stores.casino import Casino
from infra.stores.text_events import text_events
from infra.stores.texts import TEXTS_TABLE
from infra.system.ids import is_id
from projections.crosscheck.bookmarks import Memory, given_or_temporary
from projections.crosscheck.differences import shown
from projections.verifier.findings import Failure

TEXTS_IN_A_SLICE = 20_000

# `held` is what the table has, less the words; `due` is what the log says that it should have.
_TABLES = (
    """CREATE TEMP TABLE held (digest, stream, is_intact, PRIMARY KEY (digest, stream))
    WITHOUT ROWID""",
    """CREATE TABLE IF NOT EXISTS due (digest, stream, version, PRIMARY KEY (digest, stream))
    WITHOUT ROWID""",
    "CREATE INDEX IF NOT EXISTS due_by_stream ON due (stream)",
)
_WRONG = """
    SELECT stream, version, is_intact IS NULL FROM due LEFT JOIN held USING (digest, stream)
    WHERE digest > ? AND digest <= ? AND is_intact IS NOT 1"""
_BEYOND_ALL_DIGESTS = "~"
_STRAY = """
    SELECT digest, stream FROM held LEFT JOIN due USING (digest, stream) WHERE version IS NULL"""


def wrong_texts(casino: Casino, memory: Memory | None = None) -> Iterator[Failure]:
    """With resumed bookmarks it checks the next slice. It finds nothing if it may not read."""
    if not casino.store.texts.is_withheld:
        with given_or_temporary(memory) as kept:
            yield from _wrong_texts(casino, kept)


def _wrong_texts(casino: Casino, memory: Memory) -> Iterator[Failure]:
    scratch, marks = memory.file, memory.marks
    for statement in _TABLES:
        scratch.execute(statement)
    if not marks.texts_position:
        scratch.execute("DELETE FROM due")
    after, most = marks.text_digest, TEXTS_IN_A_SLICE if marks.is_resumed else None
    with casino.texts_snapshot(after) as (position, texts):
        held = ((each.digest, each.stream, each.is_intact) for each in islice(texts, most))
        scratch.executemany("INSERT OR IGNORE INTO held VALUES (?,?,?)", held)
    count, last = scratch.execute("SELECT count(*), max(digest) FROM held").fetchone()
    for stream, version, event in text_events(casino, marks.texts_position, position):
        if isinstance(event, TextKept):
            due = (event.digest, stream, version)
            scratch.execute("INSERT OR IGNORE INTO due VALUES (?,?,?)", due)
        else:
            scratch.execute("DELETE FROM due WHERE stream = ?", [stream])
    marks.text_digest, marks.texts_position = last if count == most else "", position
    bounds = (after, marks.text_digest or _BEYOND_ALL_DIGESTS)
    for stream, version, is_missing in scratch.execute(_WRONG, bounds):
        fault = "is missing, and was not erased" if is_missing else "does not match its digest"
        yield Failure(f"{TEXTS_TABLE}: the text {fault}", stream=stream, version=version)
    for digest, stream in scratch.execute(_STRAY):
        reason = f"{TEXTS_TABLE}: the text {shown(digest)} was erased, or is not in the log"
        yield Failure(reason, stream=stream if is_id(stream) else None)
