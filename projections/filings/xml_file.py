"""Writes an XML file from dicts, a line at a time. Text is always escaped."""

import re
from collections.abc import Iterable, Iterator
from types import SimpleNamespace
from typing import Any

from lxml.etree import xmlfile

# Elements by name, in order. A value is text, a number, more elements, or None to leave the
# element out. A list or iterator of elements is written with a line for each.
Elements = dict[str, Any]


def xml_file(root: str, namespace: str, lines: Iterable[Elements]) -> Iterator[bytes]:
    pieces = [b'<?xml version="1.0" encoding="UTF-8"?>\n']
    output = SimpleNamespace(write=pieces.append)
    with xmlfile(output, encoding="UTF-8") as xml, xml.element(root, xmlns=namespace):
        for _ in _write(xml, lines):
            yield from pieces
            pieces.clear()
    yield from (*pieces, b"\n")


def legal_text(value: str | int) -> str:
    """Replaces what XML 1.0 cannot hold, even as a character reference."""
    return re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]", "\ufffd", str(value))


def _write(xml: Any, content: Any) -> Iterator[None]:
    """Pauses after each line, so that the caller can pass on what has been written."""
    if isinstance(content, str | int):
        xml.write(legal_text(content))
    elif isinstance(content, dict):
        for name, inner in content.items():
            if inner is not None:
                with xml.element(name):
                    yield from _write(xml, inner)
    else:
        for line in content:
            xml.write("\n")
            yield from _write(xml, line)
            yield
        xml.write("\n")
