"""The texts beside the log, as a backup holds them. The log's digests vouch for each."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress

import msgspec

from domain.protection.kept_texts import TextKept, TextsErased
from infra.stores.casino import Casino
from infra.stores.text_events import text_events
from infra.stores.texts import KeptText, TextsAt
from infra.system.ids import is_id

_LINE = msgspec.json.Decoder(KeptText)


def lines_at(casino: Casino, position: int, table: TextsAt) -> Iterator[bytes] | None:
    """The texts as they were at an earlier `position`, or None if some were erased since."""
    since = [event for _, _, event in text_events(casino, position, table.position)]
    if any(isinstance(event, TextsErased) for event in since):
        return None
    later = {event.digest for event in since if isinstance(event, TextKept)}
    return (msgspec.json.encode(each) + b"\n" for each in table.texts if each.digest not in later)


def texts_in(lines: Iterable[bytes]) -> Iterator[KeptText]:
    """Skips a spoilt line, which then counts as missing: no text is worth losing the log for."""
    for line in lines:
        with suppress(msgspec.DecodeError, UnicodeError, RecursionError):
            text = _LINE.decode(line)
            if text.is_intact and is_id(text.stream) and "\0" not in text.text:
                yield text


def count_by_stream(casino: Casino) -> Counter[str]:
    """How many texts the log says that each stream has."""
    counts = Counter[str]()
    for stream, _, event in text_events(casino, 0, casino.head()):
        if isinstance(event, TextKept):
            counts[stream] += 1
        else:
            del counts[stream]
    return counts
