"""Reading text files as editors save them."""

import codecs
import io
from collections.abc import Iterator
from typing import BinaryIO

_PIECE_BYTES = 2**20
_MARKS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_text(file: BinaryIO, largest_bytes: int) -> str:
    """UTF-8, or UTF-16 with its mark; any line ending. Raises ValueError, with the cause."""
    return decode_text(_read_bytes(file, largest_bytes))


def read_lines(file: BinaryIO, largest_bytes: int, longest_line: int) -> Iterator[str | None]:
    """As `read_text`, but decoded a line at a time. A line that is too long is given as None."""
    data = _read_bytes(file, largest_bytes)
    _check_encoding(data)
    return _lines(_as_text(data), longest_line)


def decode_text(data: bytes) -> str:
    _check_encoding(data)
    return _as_text(data).read()


def _read_bytes(file: BinaryIO, largest_bytes: int) -> bytes:
    data = file.read(largest_bytes + 1)
    if len(data) > largest_bytes:
        raise ValueError(f"is larger than {largest_bytes:,} bytes")
    return data


def _encoding_of(data: bytes) -> str:
    return next((name for mark, name in _MARKS if data.startswith(mark)), "utf-8")


def _as_text(data: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data), _encoding_of(data))


def _check_encoding(data: bytes) -> None:
    """In pieces, since the text can take four times the memory of its bytes."""
    decoder, has_nul = codecs.getincrementaldecoder(_encoding_of(data))(), False
    for start in range(0, len(data), _PIECE_BYTES):
        end = min(start + _PIECE_BYTES, len(data))
        try:
            has_nul |= "\0" in decoder.decode(data[start:end], final=end == len(data))
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, end - len(error.object) + error.start) + 1
            raise ValueError(f"is not UTF-8 text at line {line}: save it as UTF-8") from None
    if has_nul:
        raise ValueError("is not UTF-8 text: it holds a NUL byte")


def _lines(text: io.TextIOWrapper, longest: int) -> Iterator[str | None]:
    while line := text.readline(longest + 1):
        is_too_long = len(line.removesuffix("\n")) > longest
        yield None if is_too_long else line
        while line and not line.endswith("\n"):
            line = text.readline(longest)
