"""`pitledger import`. It works with or without a running server."""

import asyncio
import io
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

import typer

from api.cli.common import DEFAULT_DATA, AsJson, Data, clean_up_on_signal, config_for
from api.cli.import_output import print_mistakes, print_summary
from api.cli.output import printable
from api.cli.progress import Report, progress_when_needed
from domain.accounts.importing import Customer
from domain.house.policy import Policy
from domain.refusals import BadInput
from infra.commands.house import publish_policy
from infra.commands.importing.checking import check_list
from infra.commands.importing.summary import Summary
from infra.commands.importing.writing import Result, write_customers
from infra.commands.names import index_earlier_names
from infra.commands.opening import USED_MARK, open_pit
from infra.commands.settings_check import settings_to_publish
from infra.config.settings import Config
from infra.customer_lists.listing import CustomerList, Spelling, read_list
from infra.customer_lists.spool import BATCH_ROWS, Spool, open_spool
from infra.runner.pit import Pit
from infra.runner.work import Work
from infra.spreadsheets.amounts import DECIMAL_MARKS
from infra.spreadsheets.cells import Limits, SheetError
from infra.spreadsheets.dates import DateOrder
from infra.stores.filling import require_no_log
from infra.system.errors import SetupError
from infra.system.pipes import open_file_or_pipe

Bars = Callable[[str], Report]


def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The customers, as CSV or XLSX.")],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Check the file and give its totals. Write nothing.")
    ] = False,
    decimal_mark: Annotated[
        Literal["point", "comma"] | None, typer.Option(help="If the amounts leave it in doubt.")
    ] = None,
    date_order: Annotated[
        DateOrder | None, typer.Option(help="If the dates leave it in doubt.")
    ] = None,
    ignore: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="A column that only looks like one to import."),
    ] = None,
    as_json: AsJson = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Take in an earlier system's customers, with their balances, limits and exclusions.

    Nothing is written unless the whole file passes. It is safe to interrupt and run again.
    """
    config, name = config_for(data), printable(str(file))
    spelling = Spelling(DECIMAL_MARKS.get(decimal_mark), date_order, ignore or ())
    with (
        clean_up_on_signal(),
        progress_when_needed() as bars,
        _read(file, spelling, bars("Reading")) as listing,
        open_spool() as to_write,
    ):
        is_new = not _has_casino(config)
        summary = asyncio.run(_check(config, listing, to_write, bars, is_new, dry_run))
        if not (dry_run or listing.mistakes.count):
            results = asyncio.run(_write(config, to_write, bars("Importing")))
            summary.opened, summary.updated = results["opened"], results["updated"]
    if listing.mistakes.count:
        print_mistakes(name, listing, as_json=as_json)
        raise typer.Exit(2)
    print_summary(listing, summary, dry_run=dry_run, is_new=is_new, as_json=as_json)


@contextmanager
def _read(path: Path, spelling: Spelling, report: Report) -> Iterator[CustomerList]:
    def on_row(count: int) -> None:
        # The total is not known yet, and a bar that is full would stop its clock.
        if count % BATCH_ROWS == 0:
            report(count, count + 1)

    with ExitStack() as stack:
        try:
            with open_file_or_pipe(path) as opened:
                most = Limits().file_bytes + 1
                file = opened if opened.seekable() else io.BytesIO(opened.read(most))
                listing = stack.enter_context(read_list(file, spelling, on_row))
        except (SheetError, OSError) as error:
            cause = getattr(error, "strerror", None) or str(error)
            raise BadInput(printable(str(path)), printable(cause)) from None
        report(listing.rows.count, listing.rows.count)
        yield listing


def _has_casino(config: Config) -> bool:
    try:
        require_no_log(config)
    except SetupError:
        return True
    return (config.data / USED_MARK).exists()


async def _check(
    config: Config,
    listing: CustomerList,
    to_write: Spool[Customer],
    bars: Bars,
    is_new: bool,
    dry_run: bool,
) -> Summary:
    async with _throwaway_casino(config) if is_new else open_pit(config) as pit:
        if not dry_run:
            await index_earlier_names(pit)
        house = await pit.read_unconfirmed(Work.house)
        policy = house.policy if house.policy_version else _policy_in_settings(pit, config)
        return await check_list(pit, policy, listing, to_write, bars("Checking"))


@asynccontextmanager
async def _throwaway_casino(config: Config) -> AsyncIterator[Pit]:
    """Stands in for a casino that does not exist yet, so that checking a file creates none."""
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        yield await stack.enter_async_context(open_pit(Config(folder, config.settings, None)))


def _policy_in_settings(pit: Pit, config: Config) -> Policy:
    return settings_to_publish(pit.settings, pit.casino, config.data).policy


async def _write(config: Config, to_write: Spool[Customer], report: Report) -> Counter[Result]:
    from api.cli.import_pace import Pacer
    from projections.models.projector import Projector
    from projections.storage.database import Database

    results: Counter[Result] = Counter()
    async with open_pit(config) as pit:
        # No server has run yet, and the opening balances must fall on the right gaming day.
        if not (await pit.read_unconfirmed(Work.house)).policy_version:
            await publish_policy(pit, _policy_in_settings(pit, config))
        with closing(Database(config)) as database:
            pacer = Pacer(Projector(pit.casino, database))
            for customers in to_write.batches():
                await asyncio.to_thread(pacer.wait)
                results += await write_customers(pit, customers)
                report(results.total(), to_write.count)
    return results
