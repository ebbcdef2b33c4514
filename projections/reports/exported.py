"""The books of an export: its log is loaded into a store in a temporary folder, and projected."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from domain.events import BrokenStream
from domain.house.house import HOUSE, House
from domain.proof.leaves import open_leaf
from domain.refusals import BadInput
from infra.config.settings import Config, scratch_config
from infra.keys.signed_notes import VerifierKey
from infra.stores.casino import Casino
from infra.stores.later_format import refuse_later_format
from infra.stores.sqlite import fill_scratch_log
from infra.stores.store import StoredRow
from projections.models.from_scratch import project_from_scratch
from projections.models.projector import Projector
from projections.storage.database import Database
from projections.verifier.exports import Export, Header, open_export
from projections.verifier.sections import Progress, Section, with_progress
from projections.verifier.signed_tree import SignedTreeCheck
from projections.verifier.trust import Trust


class NotAsSigned(Exception):
    """The export fails the check of its signature or its tree."""


class ExportedBooks(NamedTuple):
    """A projected export. Reports take `at_ms`, the time of the event at `position`, as now."""

    projector: Projector
    position: int
    at_ms: int
    trust: Trust


class ExportedLog(NamedTuple):
    config: Config
    casino: Casino
    header: Header
    trust: Trust


@contextmanager
def open_exported_log(
    path: Path, trusted: Sequence[VerifierKey], bar: Callable[[str], Progress]
) -> Iterator[ExportedLog]:
    with scratch_config() as config, closing(Casino.open(config, create=True)) as casino:
        with open_export(path) as export:
            check, _ = load_export(export, trusted, config.data, casino, bar("Reading entries"))
        yield ExportedLog(config, casino, export.header, check.trust)


@contextmanager
def open_exported_books(
    path: Path, trusted: Sequence[VerifierKey], at: int | None, bar: Callable[[str], Progress]
) -> Iterator[ExportedBooks]:
    """Loads and projects an export up to the position `at`, or else to its end."""
    with (
        open_exported_log(path, trusted, bar) as (config, casino, _, trust),
        closing(Database(config)) as database,
    ):
        projector, head = Projector(casino, database), casino.head()
        if at is not None and at > head:
            raise BadInput("--at", f"is beyond the export, which ends at position {head}")
        position = project_from_scratch(projector, at or head, bar("Projecting events"))
        if at not in (None, position):
            raise BadInput("--at", f"must be where a command ends, as {position} is")
        (last,) = casino.read_log(position - 1, 1)
        yield ExportedBooks(projector, position, last.recorded.at_ms, trust)


def load_export(
    export: Export, trusted: Sequence[VerifierKey], data: Path, casino: Casino, progress: Progress
) -> tuple[SignedTreeCheck, House]:
    """Loads an export into the empty `casino`, checking the same bytes as it stores them."""
    check = SignedTreeCheck(export.header.checkpoint, export.header.keys, trusted)
    sections = with_progress(check.watch(export.sections()), check.checkpoint.size, progress)
    try:
        fill_scratch_log(data, _rows(sections, check))
    except (sqlite3.IntegrityError, OverflowError):
        raise BrokenStream("a stream's versions do not count up from 1") from None
    if not isinstance(house := casino.load(HOUSE).state, House):
        raise NotAsSigned("the log has no house")
    check.check_against(house)
    require_as_signed(check)
    refuse_later_format(casino, newest=None)
    return check, house


def _rows(sections: Iterable[Section], check: SignedTreeCheck) -> Iterator[StoredRow]:
    for section in sections:
        require_as_signed(check)
        for position, leaf in zip(section.positions, section.leaves, strict=True):
            stream, version, topic, state = open_leaf(leaf)
            yield position, stream, version, topic, bytes(state)
    require_as_signed(check)


def require_as_signed(seal: SignedTreeCheck) -> None:
    if seal.failures:
        first = seal.failures[0]
        place = "" if first.index is None else f"at entry {first.index}, "
        raise NotAsSigned(place + first.reason)
