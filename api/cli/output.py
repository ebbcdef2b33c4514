"""Writing a long stream of bytes to a file or to standard output."""

import sys
from collections.abc import Iterable
from pathlib import Path

from domain.refusals import BadInput


def write_stream(chunks: Iterable[bytes], out: Path | None, *, is_text: bool) -> None:
    """A reader that has had enough and closes the pipe is no error."""
    target = sys.stdout.fileno() if out is None else out
    try:
        # Not through `sys.stdout`, which would meet a closed pipe again as Python exits.
        with open(target, "wb", closefd=out is not None) as file:
            if file.isatty() and not is_text:
                raise BadInput("--out", "raw bytes would garble a terminal: name a file, or pipe")
            file.writelines(chunks)
    except BrokenPipeError:
        pass
    except OSError as error:
        where = "standard output" if out is None else str(out)
        raise BadInput(where, error.strerror or "cannot be written") from None
