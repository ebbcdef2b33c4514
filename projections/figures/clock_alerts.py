"""Alerts about the servers' clocks."""

from domain.house.clock import TOLERANCE_MS, ServerClocks, in_words
from domain.text import moment
from projections.figures.alerts import Alert
from projections.models.booking import time_reached
from projections.reports.books import Books


def clock_steps(clocks: ServerClocks) -> list[Alert]:
    return [
        Alert(
            "clock-step",
            "critical",
            f"The clock of server {server[:8]} is {in_words(step)}. Play goes on. Mend the clock"
            " or, if it is right, run `pitledger clock accept`.",
            step.kept_ms,
            subject=server,
        )
        for server, step in clocks.steps.items()
    ]


def log_ahead_of_clock(books: Books, now_ms: int) -> list[Alert]:
    reached_ms = time_reached(books.connection)
    if reached_ms <= now_ms + TOLERANCE_MS:
        return []
    detail = (
        f"Play is being booked at {moment(reached_ms)}, which has not come yet by this server's"
        " clock. If this clock is right, run `pitledger clock correct`."
    )
    return [Alert("clock-behind-log", "critical", detail)]
