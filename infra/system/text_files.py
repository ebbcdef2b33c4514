"""Reading text files as editors save them."""

import io
import json
from collections.abc import Iterator
from typing import BinaryIO

_PIECE_CHARACTERS = 2**18


def read_text(file: BinaryIO, largest_bytes: int) -> str:
    """Reads UTF-8, UTF-16 or UTF-32 with any line ending. A ValueError says what is wrong."""
    return decode_text(_read_bytes(file, largest_bytes))


def read_lines(file: BinaryIO, largest_bytes: int, longest_line: int) -> Iterator[str | None]:
    """As `read_text`, but decoded a line at a time. A line that is too long is given as None."""
    return _lines(_open_text(_read_bytes(file, largest_bytes)), longest_line)


def decode_text(data: bytes) -> str:
    return _open_text(data).read()


def _read_bytes(file: BinaryIO, largest_bytes: int) -> bytes:
    data = file.read(largest_bytes + 1)
    if len(data) > largest_bytes:
        raise ValueError(f"is larger than {largest_bytes:,} bytes")
    return data


def _open_text(data: bytes) -> io.TextIOWrapper:
    """Checks all of it first, in pieces, as text can take four times the memory of its bytes."""
    text = io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data))
    try:
        while piece := text.read(_PIECE_CHARACTERS):
            if "\0" in piece:
                raise ValueError("is not UTF-8 text: it holds a NUL byte")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, text.buffer.tell() - len(error.object) + error.start) + 1
        raise ValueError(f"is not UTF-8 text at line {line}: save it as UTF-8") from None
    text.seek(0)
    return text


def _lines(text: io.TextIOWrapper, longest: int) -> Iterator[str | None]:
    while line := text.readline(longest + 1):
        is_too_long = len(line.removesuffix("\n")) > longest
        yield None if is_too_long else line
        while line and not line.endswith("\n"):
            line = text.readline(longest)
