"""The table beside the log, which holds the text that can be erased."""

import secrets
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple, Self

from domain.protection.kept_texts import digest_of

TEXTS_TABLE = "kept_texts"
SALT_BYTES = 16


class KeptText(NamedTuple):
    """`stream` is the one whose event has the digest."""

    digest: str
    stream: str
    salt: bytes
    text: str

    @classmethod
    def salted(cls, stream: str, text: str) -> Self:
        salt = secrets.token_bytes(SALT_BYTES)
        return cls(digest_of(salt, text), stream, salt, text)

    @property
    def is_intact(self) -> bool:
        return digest_of(self.salt, self.text) == self.digest

    def __repr__(self) -> str:
        """Leaves the text out, so that no traceback can bring it into the operational log."""
        return f"KeptText({self.digest!r})"


class TextChanges(NamedTuple):
    """What an append does to the table. The `erased` streams lose their texts first."""

    erased: Sequence[str] = ()
    kept: Sequence[KeptText] = ()

    @classmethod
    def together(cls, changes: Sequence["TextChanges"]) -> "TextChanges | None":
        """For a batch, in which no two commands write to one stream."""
        if not changes:
            return None
        erased = [stream for each in changes for stream in each.erased]
        return cls(erased, [text for each in changes for text in each.kept])


class TextsAt(NamedTuple):
    """Every text, as the table stood when the log ended at `position`."""

    position: int
    texts: Iterator[KeptText]


class TextTable(ABC):
    """Reads the table. It is written only by an append, in that append's transaction."""

    # The database role may not read the table, as an auditor's may not.
    is_withheld = False
    # Why commands could not keep or erase text, with the remedy.
    fault: str | None = None

    @abstractmethod
    def find(self, digests: Sequence[str]) -> list[KeptText]: ...

    @abstractmethod
    def snapshot(self, after: str = "") -> AbstractContextManager[TextsAt]:
        """Gives the texts in the order of their digests, from the first beyond `after`.

        It holds a transaction open, so do nothing slow in the block.
        """

    def overwrite_erased(self) -> bool:
        """Removes what is left of erased text from the database's files, and says if it could."""
        return False
