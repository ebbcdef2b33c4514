"""Where a report's figures come from: the casino's store, or an export and nothing else."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from api.cli.common import config_for
from api.cli.later_format import later_only_if_intact
from api.cli.output import print_error, printable
from api.cli.progress import progress_when_needed
from domain.refusals import BadInput
from infra.runner.steady_clock import SteadyClock
from infra.stores.casino import Casino

if TYPE_CHECKING:
    from api.report_files import ReportWriter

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
        from projections.reports.exported import NotAsSigned, open_exported_books
        from projections.verifier.files import read_verifier_key

        trusted = [read_verifier_key(key) for key in self.keys]
        with ExitStack() as kept:
            try:
                with progress_when_needed() as bar:
                    books = kept.enter_context(open_exported_books(path, trusted, self.at, bar))
            except NotAsSigned as error:
                message = f"the export does not verify, so there is no report: {error}"
                print_error("not-as-signed", printable(message), as_json=self.as_json)
                raise typer.Exit(1) from None
            yield ReportWriter(books.projector, books.at_ms, books.position)
        if not books.trust.confirmed:
            warning = "anyone can make a key. Give the operator's with --key"
            print(f"pitledger: the signer is unconfirmed: {warning}", file=sys.stderr)
