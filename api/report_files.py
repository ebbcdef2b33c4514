"""Writing a report or a filing to a file, for the route and the command alike. These block."""

import zipfile
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from itertools import islice
from typing import BinaryIO

from api.formats import FOR_PROGRAMS, FORMATS
from api.formats.local_times import with_local_times
from api.periods import read_day, read_month, read_period
from domain.refusals import BadInput, NotFound
from domain.text import quoted
from infra.config.settings import Config
from infra.stores.casino import Casino
from infra.system.errors import SetupError, Unavailable
from projections.filings import FILINGS
from projections.filings.day import filing_day
from projections.models.projector import Projector
from projections.reports.catalogue import REPORTS, open_books, open_report
from projections.reports.options import NO_OPTIONS, ReportOptions
from projections.reports.report import Report
from projections.storage.database import Database
from projections.tree.exporting import Exporter
from projections.tree.signer_state import SignedCheckpoint
from projections.tree.tree import Tree

EXPORT_MEDIA_TYPE = "application/jsonl"


@dataclass(frozen=True)
class ReportFile:
    file_name: str
    media_type: str
    failed: bool = False


@dataclass(frozen=True)
class ReportWriter:
    """Reads the projections once they have reached position `head`, taking `now_ms` as now."""

    projector: Projector
    now_ms: int
    head: int

    def open_report(
        self,
        name: str,
        days: tuple[str | None, str | None, str | None],
        player: str | None,
        wallet: str | None,
        configured: Collection[str] = (),
        options: ReportOptions = NO_OPTIONS,
    ) -> AbstractContextManager[Report]:
        """`days` are `from`, `to` and `period`, as they were typed."""
        period = partial(read_period, *days)
        return open_report(
            self.projector,
            name,
            period,
            player,
            self.now_ms,
            self.head,
            wallet,
            configured,
            options,
        )

    def write_report(
        self,
        file: BinaryIO,
        name: str,
        form: str,
        most_rows: int | None = None,
        *,
        since: str | None,
        until: str | None,
        period: str | None,
        player: str | None,
        wallet: str | None = None,
        configured: Collection[str] = (),
        options: ReportOptions = NO_OPTIONS,
    ) -> ReportFile:
        chosen = FORMATS[form]
        if options.totals is None and _has_totals_unasked(name, form, options):
            options = options._replace(totals=True)
        days = (since, until, period)
        with self.open_report(name, days, player, wallet, configured, options) as report:
            shown = _beginning(report, most_rows) if most_rows else report
            chosen.write(shown if form in FOR_PROGRAMS else with_local_times(shown), file)
        stem = f"{name}_{wallet}" if wallet else name
        file_name = f"{stem}_{report.first_day}_{report.last_day}.{chosen.extension}"
        return ReportFile(file_name, chosen.media_type, report.failed)

    def write_filing(
        self,
        file: BinaryIO,
        country: str,
        day: str | None,
        *,
        first: bool = False,
        month: str | None = None,
    ) -> ReportFile:
        """`first` says that the day has not been delivered before, so that nothing is replaced."""
        if country not in FILINGS:
            raise NotFound(f"filing as {quoted(country)}: choose from {', '.join(FILINGS)}")

        if day is not None and month is not None:
            raise BadInput("month", "cannot go with `day`")

        def days(today: date, began: date) -> tuple[date, date]:
            if month is None:
                return (read_day("day", "yesterday" if day is None else day, today),) * 2
            since, until = read_month("month", month, today)
            return min(max(since, began), until), until

        with (
            open_books(self.projector, days, self.now_ms, self.head) as (books, since, until, _),
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive,
        ):
            dates = map(date.fromordinal, range(since.toordinal(), until.toordinal() + 1))
            # Every day is checked before any is written, so that a refusal comes quickly.
            for filed in [filing_day(books, each) for each in dates]:
                for name, content in FILINGS[country](replace(filed, is_first=first)):
                    with archive.open(name, "w") as member:
                        member.writelines(content)
        stem = until if month is None else f"{until:%Y-%m}"
        return ReportFile(f"{country}_{stem}.zip", "application/zip")


def write_export(
    config: Config, signed: SignedCheckpoint, since: int, writer: ReportWriter, file: BinaryIO
) -> ReportFile:
    with closing(Database(config, "tree")) as database:
        file.writelines(Exporter(Tree(writer.projector.casino, database), signed, since).lines())
    return ReportFile(f"log_{since}_{signed.checkpoint.size}.jsonl", EXPORT_MEDIA_TYPE)


def write_from_store(
    config: Config,
    now_ms: int,
    head: int,
    write: Callable[[ReportWriter, BinaryIO], ReportFile],
    file: BinaryIO,
) -> ReportFile:
    """A worker process's job. It holds the store open no longer than it takes."""
    try:
        casino = Casino.open(config, create=False)
    except SetupError as error:
        raise Unavailable("store-unavailable", "the database failed to answer") from error
    with closing(casino), closing(Database(config)) as database:
        return write(ReportWriter(Projector(casino, database), now_ms, head), file)


def _has_totals_unasked(name: str, form: str, options: ReportOptions) -> bool:
    """A request that format 1 allowed gets none. Nor does CSV, whose rows get summed."""
    is_new = bool(options.asked()) or name in ("tax-return", "balances", "test-accounts")
    return is_new and form != "csv" and name in REPORTS and "totals" in REPORTS[name].takes


def _beginning(report: Report, most_rows: int) -> Report:
    rows = list(islice(report.rows, most_rows + 1))
    if len(rows) <= most_rows:
        return replace(report, rows=rows)
    note = f"Incomplete: it stops at row {most_rows}, and the full report has more."
    return replace(report, rows=rows[:most_rows], notes=[note, *report.notes])
