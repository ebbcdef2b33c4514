"""Alerts that need a person's attention. Each lasts as long as its cause does."""

from dataclasses import dataclass
from typing import Literal

from domain.house.house import House
from domain.house.logbook import Logbook

Severity = Literal["critical", "warning", "notice"]
Kind = Literal[
    "signer-stopped",
    "witness-conflict",
    "clock-step",
    "clock-behind-log",
    "verification-failed",
    "program-check-failed",
    "books-differ",
    "projector-lag",
    "rebuild-blocked",
    "wallet-unavailable",
    "wallet-transfers-stuck",
    "return-out-of-band",
    "log-restored",
    "play-stopped",
    "webhook-disabled",
    "webhook-lag",
    "witness-refused",
    "witness-lag",
    "round-overdue",
    "debt",
    "payment-stale",
    "round-long-open",
    "void",
    "large-win",
    "odds-pending",
]


@dataclass(frozen=True)
class Alert:
    kind: Kind
    severity: Severity
    detail: str
    since_ms: int | None = None
    game: str | None = None
    player: str | None = None
    round: str | None = None
    payment: str | None = None
    currency: str | None = None
    amount: int | None = None
    # The wallet, webhook, witness or server that it is about, or the time of a restore.
    subject: str | None = None


def alerts_of_the_log(house: House, logbook: Logbook, signer_alarm: str | None) -> list[Alert]:
    """Returns the alerts that need no projection, and so stay right while the projector lags."""
    alerts = []
    if signer_alarm:
        alerts.append(signer_stopped(signer_alarm))
    if (found := logbook.verification) and found.failures:
        detail = f"The daily verification failed: {found.first_failure}"
        alerts.append(Alert("verification-failed", "critical", detail, logbook.verified_at_ms))
    for server, fault in logbook.program_faults.items():
        detail = f"The program of server {server[:8]} failed its check: {fault.reason}"
        alerts.append(
            Alert("program-check-failed", "critical", detail, fault.since_ms, subject=server)
        )
    for stop in house.stops.values():
        if stop.scope == "all":
            alerts.append(Alert("play-stopped", "critical", f"All play is stopped: {stop.reason}"))
        elif stop.scope == "game":
            detail = f"{stop.target} is stopped: {stop.reason}"
            alerts.append(Alert("play-stopped", "warning", detail, game=stop.target))
        else:
            detail = f"Play is stopped on an account: {stop.reason}"
            alerts.append(Alert("play-stopped", "notice", detail, player=stop.target))
    return alerts


def signer_stopped(reason: str, since_ms: int | None = None) -> Alert:
    return Alert("signer-stopped", "critical", f"A signer has stopped: {reason}", since_ms)


def projector_lag(cause: str) -> Alert:
    detail = f"Figures, searches and most alerts must wait: {cause}"
    return Alert("projector-lag", "critical", detail)


def rebuild_blocked(cause: str) -> Alert:
    return Alert("rebuild-blocked", "critical", f"The projections cannot be replaced: {cause}")
