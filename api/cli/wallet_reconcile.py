"""`pitledger wallet reconcile`. It needs no running server, and never calls the wallet."""

import asyncio
import hashlib
import io
from contextlib import closing
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from msgspec.structs import replace

from api.cli.common import DEFAULT_DATA, AsJson, Data, config_for, print_json
from api.cli.output import printable
from api.cli.wallet_name import WalletName, wallet_named
from api.cli.wallet_text import print_lines
from domain.refusals import BadInput
from infra.config.settings import Config
from infra.spreadsheets.amounts import DECIMAL_MARKS, DecimalMark
from infra.spreadsheets.cells import Limits, SheetError
from infra.system.pipes import open_file_or_pipe

if TYPE_CHECKING:
    from projections.wallet_lists.listing import Listing
    from projections.wallet_lists.reconciling import Comparison, Days


def reconcile(
    name: WalletName,
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="The wallet's transactions, as CSV or XLSX.")
    ],
    since: Annotated[
        str | None,
        typer.Option("--from", metavar="DAY", help="The first day that the list covers."),
    ] = None,
    until: Annotated[
        str | None, typer.Option("--to", metavar="DAY", help="The last day that the list covers.")
    ] = None,
    decimal_mark: Annotated[
        Literal["point", "comma"] | None, typer.Option(help="If the amounts leave it in doubt.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Release no held transfer.")] = False,
    as_json: AsJson = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Compare the operator's list of transactions with ours. A difference exits 1.

    After a restore, it releases the held transfers that the list shows to be safe.
    """
    from api.cli.wallet_reconcile_output import as_lines, as_view
    from api.periods import read_period

    def days(today: date) -> tuple[date, date]:
        return read_period(since, until, None, today, today)

    wallet_named(name, data)
    config, has_days = config_for(data), (since, until) != (None, None)
    try:
        listing, list_hash = _read(file, DECIMAL_MARKS.get(decimal_mark))
        if not (listing.entries or has_days):
            raise SheetError("lists no transaction: give --from and --to for the days it covers")
        comparison = _compare(config, name, listing, days if has_days else None)
    except SheetError as error:
        raise BadInput(printable(str(file)), printable(str(error))) from None
    if not dry_run and any(each.is_safe for each in comparison.held):
        comparison = asyncio.run(_release(config, comparison, list_hash))
    if as_json:
        print_json({"wallet": name, "dry_run": dry_run} | as_view(listing, comparison))
    else:
        print_lines(as_lines(listing, comparison))
    if comparison.differences:
        raise typer.Exit(1)


def _read(path: Path, mark: DecimalMark | None) -> tuple["Listing", str]:
    from projections.wallet_lists.listing import read_listing

    try:
        with open_file_or_pipe(path) as opened:
            file = opened if opened.seekable() else io.BytesIO(opened.read(Limits().file_bytes + 1))
            listing = read_listing(file, mark)
            file.seek(0)
            return listing, hashlib.sha256(file.read(Limits().file_bytes)).hexdigest()
    except OSError as error:
        raise SheetError(error.strerror or "cannot be read") from None


def _compare(config: Config, name: str, listing: "Listing", days: "Days | None") -> "Comparison":
    from api.cli.later_format import later_only_if_intact
    from infra.runner.steady_clock import SteadyClock
    from infra.stores.casino import Casino
    from projections.models.projector import Projector
    from projections.storage.database import Database
    from projections.wallet_lists.reconciling import compare

    with (
        later_only_if_intact(config),
        closing(Casino.open(config, create=False)) as casino,
        closing(Database(config)) as database,
    ):
        now_ms = SteadyClock.open(config.data, casino)()
        return compare(Projector(casino, database), name, listing, days, now_ms)


async def _release(config: Config, comparison: "Comparison", list_hash: str) -> "Comparison":
    from infra.commands.opening import open_pit
    from projections.wallet_lists.reconciling import release_if_safe

    async with open_pit(config, create=False) as pit:
        held = [await release_if_safe(pit, each, list_hash) for each in comparison.held]
    return replace(comparison, held=held)
