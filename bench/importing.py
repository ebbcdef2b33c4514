"""`pitledger import` of a long list into a new casino, and of the same list again."""

import csv
from collections.abc import Iterator
from pathlib import Path

import xlsxwriter

from bench.lines import Figure, Line, Lines
from bench.timing import run
from infra.config.settings import Config

ROWS = 100_000
_HEADER = (
    *("external_id", "currency", "balance", "person", "status", "excluded_until"),
    *("deposit_limit_day", "deposit_used_day", "email"),
)


def customers(count: int) -> Iterator[tuple[object, ...]]:
    """A header and its rows. Each has a balance and a person, and a third have a limit."""
    yield _HEADER
    for n in range(count):
        yield (
            f"{n:08}",
            ("EUR", "DKK", "GBP")[n % 3],
            (n * 7919 % 50_000 - 500) / 100,
            f"person-{n * 9 // 10}",
            {7: "frozen", 8: "closed"}.get(n % 100, "active"),
            {1: "2999-06-30", 2: "indefinite"}.get(n % 50, ""),
            *((200, 25.5) if n % 3 == 0 else ("", "")),
            f"{n}@example.invalid",
        )


def write_list(path: Path, count: int) -> Path:
    if path.suffix == ".csv":
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(customers(count))
        return path
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(customers(count)):
            sheet.write_row(number, 0, row)
    return path


def import_lines(store: str, config: Config, kind: str) -> Lines:
    file = write_list(config.data / f"customers.{kind}", ROWS)
    what = f"`import`, {ROWS:,} rows of {kind.upper()}, {store}"
    first = run(config, "import", file)
    yield Line(what, Figure(first.seconds, "s"), most=60)
    yield Line(f"{what}, memory", Figure(first.megabytes, "MB"), most=300)
    yield Line(f"{what}, run again", Figure(run(config, "import", file).seconds, "s"))
