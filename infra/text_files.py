"""Reading text files as editors save them."""

import codecs
from typing import BinaryIO

_MARKS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_text(file: BinaryIO, largest_bytes: int) -> str:
    """UTF-8, or UTF-16 with its mark; any line ending. Raises ValueError, with the cause."""
    data = file.read(largest_bytes + 1)
    if len(data) > largest_bytes:
        raise ValueError(f"is larger than {largest_bytes:,} bytes")
    return decode_text(data)


def decode_text(data: bytes) -> str:
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), "utf-8")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ValueError(f"is not UTF-8 text at line {line}: save it as UTF-8") from None
    if "\0" in text:
        raise ValueError("is not UTF-8 text: it holds a NUL byte")
    return text.replace("\r\n", "\n").replace("\r", "\n")
