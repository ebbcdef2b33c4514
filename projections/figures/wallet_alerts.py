"""Alerts about operators' wallets."""

from collections.abc import Collection, Iterator

from domain.money import Currency
from projections.figures.alerts import Alert
from projections.reading.transfers import LATE_AFTER_MS, Backlog, backlogs
from projections.reports.books import Books


def wallet_alerts(books: Books, now_ms: int, configured: Collection[str]) -> Iterator[Alert]:
    for name, backlog in sorted(backlogs(books.connection, len(books.house.restores)).items()):
        counts, owed = backlog.counts, _owed_in_words(backlog, books)
        if backlog.lag_ms(now_ms) >= LATE_AFTER_MS:
            fault = "is not taking transfers" if name in configured else "is not in the settings"
            detail = f"The wallet {name} {fault}: {counts['pending']:,} pending{owed}"
            yield Alert(
                "wallet-unavailable", "critical", detail, backlog.pending_since_ms, subject=name
            )
        stuck = {"refused by it": counts["refused"], "held since a restore": counts["held"]}
        if parts := [f"{count:,} {what}" for what, count in stuck.items() if count]:
            detail = f"Transfers to the wallet {name} wait for an admin: {' and '.join(parts)}"
            yield Alert("wallet-transfers-stuck", "critical", detail + owed, subject=name)


def _owed_in_words(backlog: Backlog, books: Books) -> str:
    exponents = books.exponents()
    sums = [Currency(code, exponents[code]).format(n) for code, n in sorted(backlog.owed.items())]
    return f". In all, its players are owed {' and '.join(sums)}" if sums else ""
