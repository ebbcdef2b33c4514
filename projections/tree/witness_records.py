"""What the witnesses have cosigned, and how each last answered. Every server shares it.

The log cannot give these rows again, so `rebuild` leaves them and backups hold the checkpoints.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from typing import NamedTuple

from sqlalchemy import (
    BigInteger,
    Column,
    ColumnElement,
    Connection,
    LargeBinary,
    MetaData,
    Table,
    Text,
    and_,
    select,
)

from infra.keys.checkpoints import Checkpoint
from infra.keys.cosignatures import Cosignature
from infra.keys.signed_notes import MOST_SIGNATURES, Note
from infra.system.errors import Unavailable
from infra.witnessing.client import NotCosigned, Trouble
from infra.witnessing.roster import ListedWitness
from projections.storage.database import Database
from projections.tree.signer_state import SignedCheckpoint

# The newest are all kept. Of the older ones, one a minute is.
NEWEST_KEPT = 64

_PAGE = 1000
_metadata = MetaData()

_cosigned = Table(
    "cosigned_checkpoints",
    _metadata,
    Column("origin", Text, primary_key=True),
    Column("size", BigInteger, primary_key=True, autoincrement=False),
    Column("root", LargeBinary, primary_key=True),
    Column("minute", BigInteger, nullable=False),
    Column("note", Text, nullable=False),
)

_standings = Table(
    "witness_standings",
    _metadata,
    Column("key", Text, primary_key=True),
    Column("origin", Text, primary_key=True),
    Column("first_asked_ms", BigInteger, nullable=False),
    Column("note", Text),
    Column("position", BigInteger, nullable=False),
    Column("seen_at_ms", BigInteger),
    Column("trouble", Text),
    Column("cause", Text),
    Column("failing_since_ms", BigInteger),
)


class Standing(NamedTuple):
    """One witness, under one origin. `note` is the newest checkpoint that it cosigned."""

    first_asked_ms: int | None = None
    note: str | None = None
    position: int = 0
    seen_at_ms: int | None = None
    trouble: Trouble | None = None
    cause: str | None = None
    failing_since_ms: int | None = None

    @property
    def size(self) -> int:
        return Checkpoint.read(self.note).size if self.note else 0


class KeptCheckpoint(NamedTuple):
    minute: int
    note: str


class WitnessRecords:
    """Its methods block, and may be called from any thread."""

    def __init__(self, database: Database, witnesses: Sequence[ListedWitness]) -> None:
        self.witnesses = witnesses
        self._database = database
        self._is_prepared = False
        self._objections: dict[str, str | None] = {}

    def standings(self, origin: str) -> dict[str, Standing]:
        """By name, for each witness in the settings."""
        with self._connection() as connection:
            return {each.name: _standing(connection, each, origin) for each in self.witnesses}

    def objection(self, origin: str) -> str | None:
        """Why a witness rules out signing this log. If that cannot be read, what was last read."""
        if self.witnesses:
            with suppress(Unavailable):
                conflicts = (
                    f"the witness {name} has seen another log: {standing.cause}"
                    for name, standing in self.standings(origin).items()
                    if standing.trouble == "conflict"
                )
                self._objections[origin] = next(conflicts, None)
        return self._objections.get(origin)

    def note_cosigned(
        self, witness: ListedWitness, signed: SignedCheckpoint, found: Cosignature, now_ms: int
    ) -> None:
        origin, size, _ = signed.checkpoint
        note = signed.note + found.signature.line
        with self._connection(writing=True) as connection:
            if _keep(connection, KeptCheckpoint(found.at_ms // 60_000, note)):
                _thin_out(connection, origin)
            standing = _standing(connection, witness, origin)
            # Another process may have recorded a newer one, or a conflict with it, meanwhile.
            if size >= standing.size:
                asked = standing.first_asked_ms or now_ms
                _put(
                    connection, witness, origin, Standing(asked, note, signed.position, found.at_ms)
                )

    def note_failure(
        self, witness: ListedWitness, origin: str, failure: NotCosigned, now_ms: int
    ) -> bool:
        """Returns whether that is news. Only a cosignature ends a conflict."""
        with self._connection(writing=True) as connection:
            standing = _standing(connection, witness, origin)
            if standing.trouble == "conflict" or standing.cause == failure.cause:
                return False
            failing = standing._replace(
                first_asked_ms=standing.first_asked_ms or now_ms,
                trouble=failure.trouble,
                cause=failure.cause,
                failing_since_ms=standing.failing_since_ms or now_ms,
            )
            _put(connection, witness, origin, failing)
            return True

    def notes(
        self, origin: str, least: int, most: int, limit: int, *, newest_first: bool
    ) -> list[str]:
        """Cosigned checkpoints with sizes from `least` to `most`. Check one before using it."""
        size = _cosigned.c.size
        query = select(_cosigned.c.note).where(_cosigned.c.origin == origin)
        query = query.where(size.between(least, most)).limit(limit)
        with self._connection() as connection:
            return list(connection.scalars(query.order_by(size.desc() if newest_first else size)))

    def everything(self) -> Iterator[KeptCheckpoint]:
        """For a backup. It creates nothing where there has never been a witness."""
        if not self._database.has_table(_cosigned.name):
            return
        with self._connection() as connection:
            origins = list(connection.scalars(select(_cosigned.c.origin).distinct()))
        for origin in origins:
            after = 0
            while page := self._page(origin, after):
                yield from (kept for _, kept in page)
                after = page[-1][0]

    def put_back(self, checkpoints: Iterable[KeptCheckpoint]) -> None:
        """Adds a backup's to whatever has survived."""
        remaining = iter(checkpoints)
        while page := list(islice(remaining, _PAGE)):
            with self._connection(writing=True) as connection:
                for each in page:
                    _keep(connection, each)

    def _page(self, origin: str, after: int) -> list[tuple[int, KeptCheckpoint]]:
        size = _cosigned.c.size
        query = select(_cosigned).where(_cosigned.c.origin == origin)
        with self._connection() as connection:
            rows = connection.execute(query.where(size > after).order_by(size).limit(_PAGE))
            return [(row.size, KeptCheckpoint(row.minute, row.note)) for row in rows]

    @contextmanager
    def _connection(self, *, writing: bool = False) -> Iterator[Connection]:
        try:
            if not self._is_prepared:
                self._database.discard_if_damaged()
                with self._database.writing() as connection:
                    _metadata.create_all(connection)
                self._is_prepared = True
            with self._database.writing() if writing else self._database.reading() as connection:
                yield connection
        except Unavailable:
            # The tables may be gone.
            self._is_prepared = False
            raise


def _standing(connection: Connection, witness: ListedWitness, origin: str) -> Standing:
    columns = (_standings.c[name] for name in Standing._fields)
    row = connection.execute(select(*columns).where(_is_of(witness, origin))).first()
    return Standing(*row) if row else Standing()


def _put(connection: Connection, witness: ListedWitness, origin: str, standing: Standing) -> None:
    connection.execute(_standings.delete().where(_is_of(witness, origin)))
    row = {"key": str(witness.key), "origin": origin, **standing._asdict()}
    connection.execute(_standings.insert(), row)


def _is_of(witness: ListedWitness, origin: str) -> ColumnElement[bool]:
    return and_(_standings.c.key == str(witness.key), _standings.c.origin == origin)


def _is_for(checkpoint: Checkpoint) -> ColumnElement[bool]:
    return and_(*(_cosigned.c[name] == value for name, value in checkpoint._asdict().items()))


def _keep(connection: Connection, new: KeptCheckpoint) -> bool:
    """Returns whether the checkpoint is new. A witness's first line stays, as it proves more."""
    checkpoint = Checkpoint.read(new.note)
    earlier = connection.scalar(select(_cosigned.c.note).where(_is_for(checkpoint)))
    if earlier is None:
        connection.execute(_cosigned.insert(), checkpoint._asdict() | new._asdict())
        return True
    text, lines = Note.read(earlier)
    signers = {each[:2] for each in lines}
    lines += tuple(each for each in Note.read(new.note).signatures if each[:2] not in signers)
    note = str(Note(text, lines[:MOST_SIGNATURES]))
    connection.execute(_cosigned.update().where(_is_for(checkpoint)).values(note=note))
    return False


def _thin_out(connection: Connection, origin: str) -> None:
    """Of two old checkpoints of one minute, keeps the one with more lines, or else the newer."""
    query = select(_cosigned).where(_cosigned.c.origin == origin).order_by(_cosigned.c.size.desc())
    pair = connection.execute(query.offset(NEWEST_KEPT).limit(2)).all()
    if len(pair) == 2 and pair[0].minute == pair[1].minute:
        worse = min(pair, key=lambda row: (row.note.count("\n"), row.size))
        connection.execute(_cosigned.delete().where(_is_for(Checkpoint(*worse[:3]))))
