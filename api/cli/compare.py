"""`pitledger compare`: a filed report against the log."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from api.cli.common import AsJson, print_json
from api.cli.output import printable
from api.cli.sources import Source
from api.cli.verify import Keys
from domain.text import counted

if TYPE_CHECKING:
    from api.comparing.differences import Difference

_GIVE_A_REPORT = "give a report as Pitledger wrote it, in JSON, CSV or XLSX"


def compare(
    file: Annotated[Path, typer.Argument(metavar="REPORT", help="As JSON, CSV or XLSX.")],
    export: Annotated[Path, typer.Option(metavar="FILE", help="The exported log.")],
    keys: Keys = None,
    player: Annotated[str | None, typer.Option(help="If the report is one player's.")] = None,
    as_json: AsJson = False,
) -> None:
    """Make a filed report again from an export, and name each difference. Any exits 1."""
    from api.comparing.differences import compare_with, scope_of
    from api.comparing.filed import read_filed
    from projections.verifier.files import opened, refusal

    try:
        with opened(file, _GIVE_A_REPORT) as source:
            filed = read_filed(source)
    except ValueError as error:
        raise refusal(file, str(error), _GIVE_A_REPORT) from None
    scope = scope_of(filed)
    log = Source(Path(), export, keys or [], filed.log_position, as_json)
    with (
        log.open_report_writer() as writer,
        replace(writer, now_ms=filed.made_at_ms).open_report(
            filed.name,
            (filed.first_day, filed.last_day, None),
            player or scope.player,
            scope.wallet,
            options=scope.options,
        ) as report,
    ):
        try:
            found, not_compared = compare_with(filed, report)
        except ValueError as error:
            raise refusal(file, str(error), _GIVE_A_REPORT) from None
        scope_notes = [note for note in report.notes if note.startswith("Only ")]
    about = {"report": filed.name, "from": filed.first_day, "to": filed.last_day}
    if as_json:
        facts = {"log_position": filed.log_position, "provisional": report.provisional}
        listed = [each._asdict() for each in found]
        verdict = {"same": not found, "differences": listed, "not_compared": not_compared}
        print_json(about | facts | {"scope": scope_notes} | verdict)
    else:
        lines = [
            f"{filed.name}, {filed.first_day} to {filed.last_day},"
            f" at log position {filed.log_position:,}",
            *scope_notes,
            *["The period was not closed then, so later play may belong to it."]
            * report.provisional,
            *(f"Not compared: {each}." for each in not_compared),
            *map(_in_words, found),
            f"DIFFERS: {counted(len(found), 'difference')}."
            if found
            else f"The {'rest of the ' * bool(not_compared)}report agrees with the log.",
        ]
        print("\n".join(map(printable, lines)))
    if found:
        raise typer.Exit(1)


def _in_words(found: "Difference") -> str:
    if found.filed is None and found.log is None:
        return f"{found.row}: the file lacks {found.column}, or has it under another name"
    if found.column:
        return (
            f"{found.row}: {found.column} is filed as {found.filed}, but the log gives {found.log}"
        )
    if found.filed is None:
        return f"{found.row}: the file lacks this row of the log's ({found.log})"
    return f"{found.row}: the log does not give this filed row ({found.filed})"
