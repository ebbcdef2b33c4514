"""Checks the texts beside the log against the digests and the erasures in it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing

from domain.protection.kept_texts import TextKept
from infra.stores.casino import Casino
from infra.stores.text_events import text_events
from infra.stores.texts import TEXTS_TABLE
from infra.system.ids import is_id
from projections.crosscheck.differences import shown
from projections.verifier.findings import Failure

# `held` is what the table has, less the words; `due` is what the log says that it should have.
_SCRATCH = """
    CREATE TABLE held (digest, stream, is_intact, PRIMARY KEY (digest, stream)) WITHOUT ROWID;
    CREATE TABLE due (stream, digest, version, PRIMARY KEY (stream, digest)) WITHOUT ROWID"""
_WRONG = """
    SELECT stream, version, is_intact IS NULL FROM due LEFT JOIN held USING (digest, stream)
    WHERE is_intact IS NOT 1"""
_STRAY = """
    SELECT digest, stream FROM held LEFT JOIN due USING (digest, stream) WHERE version IS NULL"""


def wrong_texts(casino: Casino) -> Iterator[Failure]:
    """Finds nothing if the database role may not read the texts."""
    if casino.store.texts.is_withheld:
        return
    # A database with no name is a temporary file, so memory does not grow with the log.
    with closing(sqlite3.connect("")) as scratch:
        scratch.executescript(_SCRATCH)
        with casino.texts_snapshot() as (position, texts):
            held = ((each.digest, each.stream, each.is_intact) for each in texts)
            scratch.executemany("INSERT OR IGNORE INTO held VALUES (?,?,?)", held)
        for stream, version, event in text_events(casino, 0, position):
            if isinstance(event, TextKept):
                due = (stream, event.digest, version)
                scratch.execute("INSERT OR IGNORE INTO due VALUES (?,?,?)", due)
            else:
                scratch.execute("DELETE FROM due WHERE stream = ?", [stream])
        for stream, version, is_missing in scratch.execute(_WRONG):
            fault = "is missing, and was not erased" if is_missing else "does not match its digest"
            yield Failure(f"{TEXTS_TABLE}: the text {fault}", stream=stream, version=version)
        for digest, stream in scratch.execute(_STRAY):
            reason = f"{TEXTS_TABLE}: the text {shown(digest)} was erased, or is not in the log"
            yield Failure(reason, stream=stream if is_id(stream) else None)
