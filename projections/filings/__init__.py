"""A closed day in a regulator's own format. A new country is registered here."""

from collections.abc import Callable, Iterator

from projections.filings import denmark
from projections.filings.records import File, FilingDay

FILINGS: dict[str, Callable[[FilingDay], Iterator[File]]] = {"dk": denmark.files_for}
