"""Alerts about the receivers of webhooks."""

from collections.abc import Iterator

from projections.figures.alerts import Alert
from projections.notices.webhooks import LATE_AFTER_MS, Webhooks


def webhook_alerts(webhooks: Webhooks, now_ms: int) -> Iterator[Alert]:
    for status in webhooks.statuses():
        name, progress = status.name, status.progress
        if status.is_gone:
            detail = f"The webhook {name} answered 410, and gets nothing until an admin resumes it"
            yield Alert("webhook-disabled", "warning", detail, progress.failed_at_ms, subject=name)
        elif status.lag_ms(now_ms) >= LATE_AFTER_MS:
            cause = f": {progress.failure}" if progress.failing_since_ms else ""
            detail = f"The webhook {name} is behind with its notices{cause}"
            yield Alert("webhook-lag", "warning", detail, status.waiting_since_ms, subject=name)
