"""Parsing TOML within limits, since `tomllib` has none of its own."""

import re
import tomllib
from typing import Any

# The parser's memory grows with the square of a key's parts, and by a kilobyte for each table.
MOST_PARTS_IN_A_KEY = 16
MOST_TABLES = 50_000

# The closing quote is optional, so that an unclosed string is not scanned again and again.
_STRING_OR_COMMENT = re.compile(
    r'''"""(?:[^"\\]+|\\[\s\S]|"(?!""))*+"{0,5}'''
    r"""|'''[\s\S]*?(?:'{3,5}|\Z)"""
    r"""|"(?:[^"\\\n]+|\\.)*+"?"""
    r"""|'[^'\n]*'?"""
    r"|#.*"
)
_KEY_OR_VALUE = re.compile(r"[^=,\n]+")


def parse_toml(text: str) -> dict[str, Any]:
    """Parses TOML. Raises ValueError if it is invalid or exceeds a limit."""
    bare = _STRING_OR_COMMENT.sub(lambda found: "\n" * found[0].count("\n"), text)
    for found in _KEY_OR_VALUE.finditer(bare):
        if found[0].count(".") >= MOST_PARTS_IN_A_KEY:
            line = bare.count("\n", 0, found.start()) + 1
            raise ValueError(f"the key at line {line} has more than {MOST_PARTS_IN_A_KEY} parts")
    if sum(map(bare.count, ".[{")) > MOST_TABLES:
        raise ValueError(f"has more than {MOST_TABLES:,} tables, lists and dotted keys")
    return tomllib.loads(text)
