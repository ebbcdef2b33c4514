"""Writing a report or a filing to a file, for the route and the command alike. These block."""

import zipfile
from collections.abc import Callable, Collection
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import date
from itertools import islice
from typing import BinaryIO

from api.formats import FOR_PROGRAMS, FORMATS
from api.formats.local_times import with_local_times
from api.periods import read_day, read_period
from domain.refusals import NotFound
from domain.text import quoted
from infra.config.settings import Config
from infra.stores.casino import Casino
from infra.system.errors import SetupError, Unavailable
from projections.filings import FILINGS
from projections.filings.day import filing_day
from projections.models.projector import Projector
from projections.reports.catalogue import open_books, open_report
from projections.reports.report import Report
from projections.storage.database import Database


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
    ) -> ReportFile:
        def days(today: date, began: date) -> tuple[date, date]:
            return read_period(since, until, period, today, began)

        chosen = FORMATS[form]
        with open_report(
            self.projector, name, days, player, self.now_ms, self.head, wallet, configured
        ) as report:
            shown = _beginning(report, most_rows) if most_rows else report
            chosen.write(shown if form in FOR_PROGRAMS else with_local_times(shown), file)
        stem = f"{name}_{wallet}" if wallet else name
        file_name = f"{stem}_{report.first_day}_{report.last_day}.{chosen.extension}"
        return ReportFile(file_name, chosen.media_type, report.failed)

    def write_filing(
        self, file: BinaryIO, country: str, day: str, *, first: bool = False
    ) -> ReportFile:
        """`first` says that the day has not been delivered before, so that nothing is replaced."""
        if country not in FILINGS:
            raise NotFound(f"filing as {quoted(country)}: choose from {', '.join(FILINGS)}")

        def days(today: date, began: date) -> tuple[date, date]:
            return (read_day("day", day, today),) * 2

        with open_books(self.projector, days, self.now_ms, self.head) as (books, filed, _, _):
            records = FILINGS[country](replace(filing_day(books, filed), is_first=first))
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
                for name, content in records:
                    with archive.open(name, "w") as member:
                        member.writelines(content)
        return ReportFile(f"{country}_{filed}.zip", "application/zip")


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


def _beginning(report: Report, most_rows: int) -> Report:
    rows = list(islice(report.rows, most_rows + 1))
    if len(rows) <= most_rows:
        return replace(report, rows=rows)
    note = f"Incomplete: it stops at row {most_rows}, and the full report has more."
    return replace(report, rows=rows[:most_rows], notes=[note, *report.notes])
