"""How format 1 found other servers' stopped signers. Today the logbook lists them."""

from projections.figures.alerts import Alert, signer_stopped
from projections.figures.book_alerts import _recent
from projections.reports.books import Books

SIGNER_ALARM_MS = 3 * 60_000


def other_signers(books: Books, now_ms: int) -> list[Alert]:
    alarms = _recent(books, now_ms - SIGNER_ALARM_MS, "signer-stopped")
    return [signer_stopped(row["reason"], row["at_ms"]) for row in alarms[:1]]
