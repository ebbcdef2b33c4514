"""The alerts for stopped signers. They need no projection, so every server has the same."""

from domain.house.logbook import Logbook
from projections.figures.alerts import Alert, signer_stopped

# A format 1 alarm names no signer, so it expires instead. A stopped signer raises it again.
UNASSIGNED_ALARM_MS = 3 * 60_000


def stopped_signers(logbook: Logbook, now_ms: int, own_alarm: str | None) -> list[Alert]:
    """Returns one alert for each distinct reason, leaving out this server's own alarm."""
    alarms = list(logbook.stopped.values())
    if (last := logbook.unassigned) and now_ms < last.since_ms + UNASSIGNED_ALARM_MS:
        alarms.append(last)
    since_ms = {alarm.reason: alarm.since_ms for alarm in reversed(alarms)}
    return [signer_stopped(reason, ms) for reason, ms in since_ms.items() if reason != own_alarm]
