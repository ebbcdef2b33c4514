"""Reads back a report that Pitledger wrote as JSON, CSV or XLSX."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from itertools import islice, takewhile
from typing import Any, BinaryIO, NamedTuple
from zoneinfo import ZoneInfo

import msgspec

from infra.spreadsheets.cells import Cell, Limits, Line, SheetError
from infra.spreadsheets.dates import DateColumn
from infra.spreadsheets.table import Column, open_table, plain
from infra.spreadsheets.xlsx_rows import open_sheets
from infra.system.text_files import read_text

LIMITS = Limits(file_bytes=64 * 2**20, rows=250_000, cell_characters=100_000)

_FACTS = ("name", "from", "to", "made_at", "log_position", "provisional")
_HEADING = re.compile(
    r"Period: (?P<from>\S+) to (?P<to>\S+), gaming days in (?:.*, then )?(?P<zone>\S+)\n"
    r"Made at (?P<made_at>\S+ \S+) .* at log position (?P<log_position>\d+)"
)

# A row's cells, by the plain form of each column's name or, in a workbook, of its title.
FiledRow = Mapping[str, Any]


class Filed(NamedTuple):
    """`tables` are by section, and the report's own rows are under the empty name."""

    name: str
    first_day: str
    last_day: str
    made_at_ms: int
    log_position: int
    provisional: bool
    notes: str
    tables: Mapping[str, Sequence[FiledRow]]
    is_a_workbook: bool = False


class _Section(msgspec.Struct):
    name: str
    rows: list[dict[str, Any]]


class _Json(_Section):
    notes: list[str] = []
    sections: list[_Section] = []
    totals: list[dict[str, Any]] | None = None


def read_filed(file: BinaryIO) -> Filed:
    """Raises ValueError with the cause."""
    beginning = file.read(64)
    file.seek(0)
    if beginning.startswith(b"%PDF"):
        raise ValueError("is a PDF, which cannot be read back: ask for the report as XLSX or CSV")
    if beginning.startswith(b"PK"):
        return _from_workbook(file)
    if beginning.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"{"):
        return _from_json(read_text(file, LIMITS.file_bytes))
    return _from_csv(file)


def _from_json(text: str) -> Filed:
    try:
        facts = msgspec.json.decode(text)
        report = msgspec.convert(facts, _Json)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(f"is not a report: {error}") from None
    tables = {"": report.rows} | {each.name: each.rows for each in report.sections}
    if report.totals not in (None, tables.setdefault("totals", report.totals or [])):
        # The file states its totals twice. The copy that disagrees shows as rows too many.
        tables["totals"] += report.totals or []
    if not tables["totals"]:
        del tables["totals"]
    by_plain_names = {
        name: [{plain(key): cell for key, cell in row.items()} for row in rows]
        for name, rows in tables.items()
    }
    return _filed(facts, " ".join(report.notes), by_plain_names)


def _from_csv(file: BinaryIO) -> Filed:
    columns = {name: Column([f"report_{name}"], required=True) for name in _FACTS}
    facts: dict[str, Any] = {}
    tables: dict[str, list[FiledRow]] = {}
    notes = ""
    with open_table(file, columns, LIMITS) as table:
        for row in table.rows:
            facts = facts or {name: row.text(name) for name in _FACTS}
            cells = _named(row.header.titles, row.cells)
            notes += f" {cells.get('reportnotes', '')}"
            rows = tables.setdefault(str(cells.get("reportsection", "")), [])
            rows += [] if cells.get("reportmessage") else [cells]
    return _filed(facts, notes, tables)


def _from_workbook(file: BinaryIO) -> Filed:
    with open_sheets(file, LIMITS) as sheets:
        notes = " ".join(str(cell) for _, cells in sheets.get("Notes", ()) for cell in cells)
        read = {name: _sheet(lines) for name, lines in sheets.items() if name != "Notes"}
    name, (heading, _) = next(iter(read.items()), ("", ("", [])))
    if not (found := _HEADING.search(heading)):
        raise SheetError("lacks the heading that Pitledger gives a report, with its log position")
    facts: dict[str, Any] = found.groupdict() | {"name": name, "provisional": "PROVIS" in heading}
    try:
        local = datetime.fromisoformat(found["made_at"]).replace(tzinfo=ZoneInfo(found["zone"]))
    except (KeyError, OSError):
        raise SheetError("names a time zone that this machine does not know") from None
    tables = {
        "" if each == name else _section_name(each, above): rows
        for each, (above, rows) in read.items()
    }
    return _filed(facts | {"made_at": local.isoformat()}, notes, tables)._replace(
        is_a_workbook=True
    )


def _section_name(sheet: str, heading: str) -> str:
    """A sheet's name is too short for a round's id, so that is taken from its heading."""
    found = re.search(r", round ([0-9a-f]{32})", heading)
    return f"round-{found[1]}" if found else sheet


def _sheet(lines: Iterator[Line]) -> tuple[str, list[FiledRow]]:
    """The heading's lines have one cell each, and the first line with more has the titles."""
    filled = [cells for _, cells in lines if cells]
    heading = list(takewhile(lambda cells: len(cells) == 1, filled))
    [titles] = filled[len(heading) :][:1] or [[]]
    below = (cells for cells in islice(filled, len(heading) + 1, None) if cells != ["No Activity"])
    names = [re.sub(r" \(.*\)$", "", str(title)) for title in titles]
    return "\n".join(str(cells[0]) for cells in heading), [_named(names, cells) for cells in below]


def _named(titles: Sequence[str], cells: Sequence[Cell]) -> dict[str, Cell]:
    return dict.fromkeys(map(plain, titles), "") | dict(
        zip(map(plain, titles), cells, strict=False)
    )


def _filed(facts: Mapping[str, Any], notes: str, tables: Mapping[str, Sequence[FiledRow]]) -> Filed:
    if lacking := [name for name in _FACTS if facts.get(name) in (None, "")]:
        raise ValueError(f"is not a report that Pitledger wrote: it does not state `{lacking[0]}`")
    name, first, last, made_at, position, provisional = (str(facts[each]) for each in _FACTS)
    if not (position.isascii() and position.isdigit() and 0 < len(position) < 19):
        raise ValueError("states a log position that is not a whole number")
    dates, made = DateColumn(), datetime.fromisoformat(made_at)
    typed = [dates.read(first), dates.read(last)]
    first, last = (f"{dates.value(each):%Y-%m-%d}" for each in typed)
    made_at_ms = int(made.replace(tzinfo=made.tzinfo or UTC).timestamp() * 1000)
    is_provisional = provisional.lower() == "true"
    return Filed(
        name.lower(), first, last, made_at_ms, int(position), is_provisional, notes, tables
    )
