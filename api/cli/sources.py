"""Where a command reads the log: the casino's store, or an export and nothing else."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from api.cli.common import config_for
from api.cli.later_format import later_only_if_intact
from api.cli.output import print_error, printable
from api.cli.progress import progress_when_needed
from domain.refusals import BadInput, NotFound
from domain.rounds.round import Round
from infra.keys.signed_notes import VerifierKey
from infra.runner.steady_clock import SteadyClock
from infra.stores.casino import Casino
from infra.system.ids import is_id

if TYPE_CHECKING:
    from api.report_files import ReportWriter
    from projections.reports.exported import ExportedBooks, ExportedLog

_Opened = TypeVar("_Opened", "ExportedBooks", "ExportedLog")
_Bar = Callable[[str], Callable[[int, int], None]]

ExportFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Use this exported log, and no store.")
]
At = Annotated[
    int | None,
    typer.Option(min=1, metavar="LOG_POSITION", help="Use the export only up to here."),
]


@dataclass(frozen=True)
class Source:
    data: Path
    export: Path | None
    keys: Sequence[str]
    at: int | None
    as_json: bool = False

    def open_report_writer(self) -> AbstractContextManager["ReportWriter"]:
        if self.export:
            return self._of_export(self.export)
        if self.keys or self.at:
            raise BadInput("--key" if self.keys else "--at", "goes only with --export")
        return self._of_store()

    @contextmanager
    def open_log(self) -> Iterator[Casino]:
        if self.export:
            with exported_log(self.export, self.keys, self.as_json) as log:
                yield log.casino
            return
        if self.keys:
            raise BadInput("--key", "goes only with --export")
        config = config_for(self.data)
        with later_only_if_intact(config), closing(Casino.open(config, create=False)) as casino:
            yield casino

    @contextmanager
    def _of_store(self) -> Iterator["ReportWriter"]:
        from api.report_files import ReportWriter
        from projections.models.projector import Projector
        from projections.storage.database import Database

        config = config_for(self.data)
        with (
            later_only_if_intact(config),
            closing(Casino.open(config, create=False)) as casino,
            closing(Database(config)) as database,
        ):
            projector, head = Projector(casino, database), casino.head()
            projector.prepare()
            projector.catch_up()
            yield ReportWriter(projector, SteadyClock.open(config.data, casino)(), head)

    @contextmanager
    def _of_export(self, path: Path) -> Iterator["ReportWriter"]:
        from api.report_files import ReportWriter
        from projections.reports.exported import open_exported_books

        def open_books(
            trusted: Sequence[VerifierKey], bar: _Bar
        ) -> AbstractContextManager["ExportedBooks"]:
            return open_exported_books(path, trusted, self.at, bar)

        with _as_signed(open_books, self.keys, "report", self.as_json) as books:
            yield ReportWriter(books.projector, books.at_ms, books.position)


def exported_log(
    path: Path, keys: Sequence[str], as_json: bool = False
) -> AbstractContextManager["ExportedLog"]:
    from projections.reports.exported import open_exported_log

    return _as_signed(partial(open_exported_log, path), keys, "round to show", as_json)


def round_named(casino: Casino, typed: str) -> Round:
    round_id = typed.strip().lower().replace("-", "")
    if not (is_id(round_id) and isinstance(round_ := casino.load(round_id).state, Round)):
        raise NotFound("round")
    return round_


@contextmanager
def _as_signed(
    open_export: Callable[[Sequence[VerifierKey], _Bar], AbstractContextManager[_Opened]],
    keys: Sequence[str],
    product: str,
    as_json: bool,
) -> Iterator[_Opened]:
    from projections.reports.exported import NotAsSigned
    from projections.verifier.files import read_verifier_key

    trusted = [read_verifier_key(key) for key in keys]
    with ExitStack() as kept:
        try:
            with progress_when_needed() as bar:
                opened = kept.enter_context(open_export(trusted, bar))
        except NotAsSigned as error:
            message = f"the export does not verify, so there is no {product}: {error}"
            print_error("not-as-signed", printable(message), as_json=as_json)
            raise typer.Exit(1) from None
        yield opened
    if not opened.trust.confirmed:
        warning = "anyone can make a key. Give the operator's with --key"
        print(f"pitledger: the signer is unconfirmed: {warning}", file=sys.stderr)
