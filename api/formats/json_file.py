"""A report as one JSON object, written a row at a time."""

from typing import BinaryIO

from msgspec.json import encode

from api.formats.heading import heading_facts
from projections.reports.report import NO_ACTIVITY, Report


def write(report: Report, file: BinaryIO) -> None:
    heading = heading_facts(report) | _about(report)
    file.write(encode(heading).removesuffix(b"}") + b',"rows":[')
    is_empty, names = True, [column.name for column in report.columns]
    for row in report.rows:
        file.write(b"\n" if is_empty else b",\n")
        file.write(encode({name: row.get(name) for name in names}))
        is_empty = False
    file.write(b'],"message":%b' % encode(NO_ACTIVITY) if is_empty else b"\n]")
    _, *parts = report.parts()
    sections = [
        {"name": part.name, "title": part.title, **_about(part), "rows": list(part.rows)}
        for part in parts
    ]
    for section in sections:
        if section["name"] == "totals":
            file.write(b',"totals":%b' % encode(section["rows"]))
    file.write(b',"sections":%b}\n' % encode(sections) if sections else b"}\n")


def _about(report: Report) -> dict[str, object]:
    return {"notes": list(report.notes), "columns": [each._asdict() for each in report.columns]}
