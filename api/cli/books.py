"""`pitledger report` and `filing`. They need a log, but no master key and no running server."""

import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO, Literal

import typer

from api.cli.common import DEFAULT_DATA, Data
from api.cli.output import check_output, open_output, refuse_overwriting
from api.cli.sources import At, ExportFile, Source
from api.cli.verify import Keys
from domain.refusals import BadInput
from domain.text import LONGEST_REFERENCE, check_text
from infra.config.settings import read_settings
from projections.reports.options import (
    LARGEST_SAMPLE,
    MOST_IDLE_DAYS,
    By,
    ReportOptions,
    Standing,
    listed_ids,
)

if TYPE_CHECKING:
    from api.report_files import ReportFile, ReportWriter

Form = Literal["table", "json", "csv", "xlsx", "pdf"]
Out = Annotated[Path | None, typer.Option(metavar="FILE", help="Else standard output.")]

_BY_SUFFIX: dict[str, Form] = {".json": "json", ".csv": "csv", ".xlsx": "xlsx", ".pdf": "pdf"}


def report(
    name: Annotated[
        str,
        typer.Argument(
            metavar="NAME",
            help="revenue, game-performance, liability, player-summary, statement,"
            " significant-events, interrupted-rounds, trial-balance, journal, aml,"
            " reconciliation, wallet-transfers, tax-return, balances, test-accounts, player-file,"
            " rounds",
        ),
    ],
    since: Annotated[
        str | None, typer.Option("--from", metavar="DAY", help="The first day.")
    ] = None,
    until: Annotated[str | None, typer.Option("--to", metavar="DAY", help="The last day.")] = None,
    period: Annotated[
        str | None, typer.Option(help="mtd, ytd, ltd, last-month or a month such as 2026-12.")
    ] = None,
    player: Annotated[str | None, typer.Option(help="Pitledger's id, or the external id.")] = None,
    form: Annotated[
        Form | None, typer.Option("--format", help="Else by the suffix of --out, or a table.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="The same as --format json.")] = False,
    out: Out = None,
    export: ExportFile = None,
    keys: Keys = None,
    at: At = None,
    data: Data = DEFAULT_DATA,
    wallet: Annotated[
        str | None,
        typer.Option(help="Only this wallet's accounts; `own` is those that Pitledger holds."),
    ] = None,
    by: Annotated[
        By | None, typer.Option(case_sensitive=False, help="month adds the days up.")
    ] = None,
    currency: Annotated[str | None, typer.Option(metavar="CODE", help="Only its rows.")] = None,
    convert: Annotated[
        bool | None, typer.Option("--convert", help="Amounts in the reporting currency.")
    ] = None,
    totals: Annotated[bool | None, typer.Option(help="Add a section of totals.")] = None,
    status: Annotated[Standing | None, typer.Option(help="Only such accounts' balances.")] = None,
    idle_days: Annotated[
        int | None, typer.Option(min=0, max=MOST_IDLE_DAYS, help="Only balances idle so long.")
    ] = None,
    rounds: Annotated[
        list[str] | None,
        typer.Option("--rounds", "--round", metavar="IDS", help="A player-file's rounds."),
    ] = None,
    sample: Annotated[
        int | None, typer.Option(min=1, max=LARGEST_SAMPLE, help="Draw so many of the rounds.")
    ] = None,
    seed: Annotated[str | None, typer.Option(help="Any text. It decides the sample.")] = None,
) -> None:
    """Make a report for some gaming days: by default, yesterday. A variance exits 1."""
    if as_json and form not in (None, "json"):
        raise BadInput("--json", f"cannot go with --format {form}")
    chosen = (
        "json" if as_json else form or _BY_SUFFIX.get(out.suffix.lower() if out else "", "table")
    )
    if player is not None:
        check_text("--player", player, LONGEST_REFERENCE)
    if wallet is not None:
        check_text("--wallet", wallet, LONGEST_REFERENCE)
    configured = tuple(read_settings(data).wallets) if wallet and not export else ()
    options = ReportOptions(
        by, currency, convert, totals, status, idle_days, listed_ids(rounds or []), sample, seed
    )
    _deliver(
        Source(data, export, keys or [], at, as_json=chosen == "json"),
        out,
        lambda writer, file: writer.write_report(
            file,
            name,
            chosen,
            since=since,
            until=until,
            period=period,
            player=player,
            wallet=wallet,
            configured=configured,
            options=options,
        ),
        binary=chosen in ("xlsx", "pdf"),
    )


def filing(
    country: Annotated[str, typer.Argument(metavar="COUNTRY", help="dk")],
    day: Annotated[
        str | None, typer.Option(metavar="DAY", help="A closed day; else yesterday.")
    ] = None,
    out: Out = None,
    export: ExportFile = None,
    keys: Keys = None,
    at: At = None,
    data: Data = DEFAULT_DATA,
    first: Annotated[
        bool, typer.Option("--first", help="No earlier filing of the day was delivered.")
    ] = False,
    month: Annotated[
        str | None, typer.Option(help="Every day of a month such as 2026-12, or of last-month.")
    ] = None,
) -> None:
    """Write a closed day or month in a regulator's own format, as a zip."""
    source = Source(data, export, keys or [], at)
    _deliver(
        source,
        out,
        lambda writer, file: writer.write_filing(file, country, day, first=first, month=month),
        binary=True,
    )


def _deliver(
    source: Source,
    out: Path | None,
    write: Callable[["ReportWriter", BinaryIO], "ReportFile"],
    *,
    binary: bool,
) -> None:
    if binary and out is None and sys.stdout.isatty():
        raise BadInput("--out", "is required, since this format is not text")
    if out:
        check_output(out, source.data)
    refuse_overwriting(source.export, out)
    with (
        source.open_report_writer() as writer,
        # A refusal halfway must not leave half a report under the name that was asked for.
        tempfile.TemporaryFile() as draft,
    ):
        report_file = write(writer, draft)
        draft.seek(0)
        if out:
            with open_output(out, source.data) as file:
                shutil.copyfileobj(draft, file)
        else:
            shutil.copyfileobj(draft, sys.stdout.buffer)
    if report_file.failed:
        print(
            "pitledger: the books do not reconcile; the report names each variance", file=sys.stderr
        )
        raise typer.Exit(1)
