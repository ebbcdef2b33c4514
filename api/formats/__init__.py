"""The file formats in which a report can be written."""

from collections.abc import Callable
from importlib import import_module
from typing import BinaryIO, NamedTuple

from projections.reports.report import Report

Writer = Callable[[Report, BinaryIO], None]


class Format(NamedTuple):
    """`write` takes a seekable file, and leaves it open."""

    media_type: str
    extension: str
    write: Writer


def _lazy_writer(module: str) -> Writer:
    """Imported on first use: the PDF and XLSX libraries would slow every command's start."""

    def write(report: Report, file: BinaryIO) -> None:
        import_module(f"{__name__}.{module}").write(report, file)

    return write


_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

FOR_PROGRAMS = ("json", "csv")

FORMATS: dict[str, Format] = {
    "json": Format("application/json", "json", _lazy_writer("json_file")),
    "csv": Format("text/csv; charset=utf-8", "csv", _lazy_writer("csv_file")),
    "xlsx": Format(_XLSX, "xlsx", _lazy_writer("xlsx_file")),
    "pdf": Format("application/pdf", "pdf", _lazy_writer("pdf_file")),
    "table": Format("text/plain; charset=utf-8", "txt", _lazy_writer("table")),
}
