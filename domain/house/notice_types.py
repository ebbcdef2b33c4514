"""The types of notice. They are named here so that the settings can be checked against them."""

from collections.abc import Iterable

from domain.refusals import BadInput
from domain.text import quoted

NOTICE_TYPES = (
    *("round.settled", "round.voided"),
    *("payment.requested", "payment.confirmed", "payment.cancelled"),
    *("payment.reversed", "payment.reinstated"),
    *("balance.adjusted", "limit.set", "limit.requested", "status.changed"),
    *("exclusion.begun", "exclusion.carried", "exclusion.imported"),
    *("exclusion.ended", "exclusion.withdrawn", "exclusion.return_requested"),
    *("day.closed", "day.totals", "day.corrected"),
    *("alert.raised", "alert.cleared", "log.restored"),
)


def types_matching(field: str, prefixes: Iterable[str]) -> frozenset[str]:
    """With no prefixes, that is every type. A mistyped prefix must not quietly match nothing."""
    types: set[str] = set()
    for prefix in prefixes:
        if not (matching := {name for name in NOTICE_TYPES if prefix and name.startswith(prefix)}):
            raise BadInput(field, f"no type of notice begins with {quoted(prefix)}")
        types |= matching
    return frozenset(types or NOTICE_TYPES)
