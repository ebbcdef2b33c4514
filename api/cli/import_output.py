"""What `pitledger import` prints."""

import sys
from collections.abc import Iterator
from dataclasses import asdict

from rich import box
from rich.table import Column, Table

from api.cli.common import console, print_json
from api.cli.output import printable
from api.cli.wallet_text import print_lines
from domain.text import quoted
from infra.commands.importing.summary import Summary
from infra.customer_lists.listing import CustomerList
from infra.customer_lists.remarks import Remarks


def print_mistakes(file: str, listing: CustomerList, *, as_json: bool) -> None:
    mistakes = listing.mistakes
    verdict = f"{file} has {_counted(mistakes.count, 'mistake')}, so nothing was imported"
    if as_json:
        listed = {"mistake_count": mistakes.count, "mistakes": _as_json(mistakes)}
        print_json({"error": verdict, "code": "invalid-input"} | listed)
    for line in (*_as_lines(mistakes), f"pitledger: {verdict}"):
        print(printable(line), file=sys.stderr)


def print_summary(
    listing: CustomerList, summary: Summary, *, dry_run: bool, is_new: bool, as_json: bool
) -> None:
    if as_json:
        print_json({"dry_run": dry_run, "new_casino": is_new} | _view(listing, summary))
        return
    console().print(_table(summary))
    print_lines(_as_lines(listing.notes))
    if ignored := listing.ignored_columns:
        print_lines([f"Ignored and not stored: {', '.join(map(quoted, ignored))}."])
    if past := summary.past_exclusions:
        print(f"Skipped {_counted(past, 'exclusion')} whose end has passed.")
    if is_new:
        print(f"There was no casino here, so the import {'would make' if dry_run else 'made'} one.")
    opened, updated = ("to open", "to update") if dry_run else ("opened", "updated")
    print(
        f"{_counted(summary.rows, 'row')}: {_counted(summary.opened, 'account')} {opened},"
        f" {summary.updated:,} {updated}, {summary.unchanged:,} unchanged."
        + " This was a dry run, and nothing was written."
        * dry_run
    )


def _view(listing: CustomerList, summary: Summary) -> dict[str, object]:
    counts = ("rows", "opened", "updated", "unchanged", "past_exclusions")
    return {name: getattr(summary, name) for name in counts} | {
        "totals": [
            {"currency": currency.code, "exponent": currency.exponent, "test": test} | asdict(sums)
            for (currency, test), sums in sorted(summary.totals.items())
        ],
        "ignored_columns": listing.ignored_columns,
        "note_count": listing.notes.count,
        "notes": _as_json(listing.notes),
    }


def _table(summary: Summary) -> Table:
    titles = ("Accounts", "Balances", "Debts", "Exclusions", "Frozen", "Closed")
    figures = (Column(title, justify="right", overflow="fold") for title in titles)
    table = Table("Currency", *figures, box=box.SIMPLE_HEAD, collapse_padding=True)
    for (currency, test), sums in sorted(summary.totals.items()):
        money = (currency.format(amount).split()[0] for amount in (sums.balances, sums.debts))
        counts = (f"{count:,}" for count in (sums.exclusions, sums.frozen, sums.closed))
        table.add_row(currency.code + " (test)" * test, f"{sums.accounts:,}", *money, *counts)
    return table


def _as_json(remarks: Remarks) -> list[dict[str, object]]:
    return [each._asdict() | {"column": each.column or None} for each in remarks.first]


def _as_lines(remarks: Remarks) -> Iterator[str]:
    for row, column, cause in remarks.first:
        yield f"row {row}, column {quoted(column)}: {cause}" if column else f"row {row}: {cause}"
    if more := remarks.count - len(remarks.first):
        yield f"and {more:,} more"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
