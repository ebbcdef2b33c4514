"""The currencies and time zones that a log has used, which stay valid if a standard drops them."""

import re
from typing import NamedTuple

from domain.refusals import BadInput


class Unlisted(BadInput):
    """A currency or zone that this machine's lists lack. It is still valid if the log has it."""


class KnownToLog(NamedTuple):
    """The names in a log. With `unread`, the log is unknown, so any well-formed name passes."""

    currencies: frozenset[str] = frozenset()
    zones: frozenset[str] = frozenset()
    unread: bool = False

    def has_currency(self, code: str) -> bool:
        return code in self.currencies or (self.unread and bool(re.fullmatch("[A-Z]{3}", code)))

    def has_zone(self, zone: str) -> bool:
        return zone in self.zones or (self.unread and bool(re.fullmatch(r"[A-Z][\w/+-]+", zone)))


EMPTY_LOG = KnownToLog()
UNREAD_LOG = KnownToLog(unread=True)
