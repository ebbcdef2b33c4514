"""The released `projections.filings.markup`. Filings now use `projections.filings.xml_file`."""

from collections.abc import Iterable, Iterator
from xml.sax.saxutils import escape

from projections.filings.xml_file import legal_text

# A parser would read a bare carriage return as a line feed.
_REFERENCES = {"\r": "&#13;"}


def field(name: str, value: str | int) -> str:
    return f"<{name}>{escape(legal_text(value), _REFERENCES)}</{name}>"


def group(name: str, *elements: str) -> str:
    return f"<{name}>{''.join(elements)}</{name}>"


def long_group(name: str, *parts: Iterable[str]) -> Iterator[str]:
    """A group too long to hold, with a line for each element."""
    yield f"<{name}>"
    for elements in parts:
        yield from elements
    yield f"</{name}>"


def document(root: str, namespace: str, lines: Iterable[str]) -> Iterator[bytes]:
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n<{root} xmlns="{namespace}">\n'.encode()
    for line in lines:
        yield f"{line}\n".encode()
    yield f"</{root}>\n".encode()


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"
