"""The checks that find alerts, grouped by what they read: one group may fail and another work."""

from infra.runner.pit import Pit
from projections.figures.alerts import Alert, rebuild_blocked
from projections.figures.book_alerts import MOST_OF_A_KIND, alerts_of_rows
from projections.figures.clock_alerts import log_ahead_of_clock
from projections.figures.wallet_alerts import wallet_alerts
from projections.reports.books import Books
from projections.storage.database import Database
from projections.storage.swapping import blocking_views


def quick_alerts(books: Books, pit: Pit, most: int = MOST_OF_A_KIND) -> list[Alert]:
    """Those of the projections that an index finds."""
    now_ms, timeout_ms = pit.clock(), pit.settings.round_timeout_seconds * 1000
    return [
        *log_ahead_of_clock(books, now_ms),
        *alerts_of_rows(books, now_ms, timeout_ms, most),
        *wallet_alerts(books, now_ms, pit.wallets.settings),
    ]


def alerts_of_the_tables(database: Database) -> list[Alert]:
    with database.reading() as connection:
        cause = blocking_views(connection)
    return [rebuild_blocked(cause)] if cause else []
