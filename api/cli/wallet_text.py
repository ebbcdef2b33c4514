"""Printing lines that hold a wallet's or a list's own text."""

import sys
from collections.abc import Iterable

from api.cli.output import printable


def print_lines(lines: Iterable[str]) -> None:
    """What a terminal would obey is blanked, and what it cannot show is escaped."""
    encoding = sys.stdout.encoding
    for line in lines:
        print(printable(line).encode(encoding, "backslashreplace").decode(encoding))
