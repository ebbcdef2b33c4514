"""Alerts about the witnesses."""

from collections.abc import Iterator

from projections.figures.alerts import Alert
from projections.tree.signer import Signer
from projections.tree.witness_status import witness_statuses


def witness_alerts(signer: Signer, origin: str, now_ms: int) -> Iterator[Alert]:
    for status in witness_statuses(signer, origin, now_ms):
        name, cause = status.witness.name, status.standing.cause
        since = status.standing.failing_since_ms
        if status.state == "conflict":
            detail = f"The witness {name} has seen a log that this one does not extend: {cause}"
            yield Alert("witness-conflict", "critical", detail, since, subject=name)
        elif status.state == "refused":
            detail = f"The witness {name} refuses to cosign: {cause}"
            yield Alert("witness-refused", "warning", detail, since, subject=name)
        elif status.is_late:
            detail = f"The witness {name} is behind the log{f': {cause}' if cause else ''}"
            yield Alert("witness-lag", "warning", detail, status.waiting_since_ms, subject=name)
