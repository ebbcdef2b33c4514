"""Currencies and zones that the standard lists may have dropped, but that a log still has."""

import re
from typing import NamedTuple

from domain.refusals import BadInput


class Unlisted(BadInput):
    """The name is not in this machine's list. It is valid all the same if the log has it."""


class KnownToLog(NamedTuple):
    """`unread` stands for a log that has not been read, and so may have any well-formed name."""

    currencies: frozenset[str] = frozenset()
    zones: frozenset[str] = frozenset()
    unread: bool = False

    def has_currency(self, code: str) -> bool:
        return code in self.currencies or (self.unread and bool(re.fullmatch("[A-Z]{3}", code)))

    def has_zone(self, zone: str) -> bool:
        return zone in self.zones or (self.unread and bool(re.fullmatch(r"[A-Z][\w/+-]+", zone)))


NO_PRECEDENTS = KnownToLog()
UNREAD_LOG = KnownToLog(unread=True)
