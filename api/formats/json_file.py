"""A report as one JSON object, written a row at a time."""

from typing import BinaryIO

from msgspec.json import encode

from api.formats.heading import heading_facts
from projections.reports.report import NO_ACTIVITY, Report


def write(report: Report, file: BinaryIO) -> None:
    columns = [column._asdict() for column in report.columns]
    heading = heading_facts(report) | {"notes": list(report.notes), "columns": columns}
    file.write(encode(heading).removesuffix(b"}") + b',"rows":[')
    is_empty = True
    for row in report.rows:
        file.write(b"\n" if is_empty else b",\n")
        file.write(encode({column.name: row.get(column.name) for column in report.columns}))
        is_empty = False
    file.write(b'],"message":%b}\n' % encode(NO_ACTIVITY) if is_empty else b"\n]}\n")
