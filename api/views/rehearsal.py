"""What `pitledger restore --rehearse` says, as JSON and in words."""

from collections.abc import Iterator
from typing import Any

from api.views.verdict import verdict_lines, verdict_view
from domain.times import rfc3339
from projections.backups.rehearsal import Rehearsal


def rehearsal_view(rehearsal: Rehearsal) -> dict[str, Any]:
    view = verdict_view(rehearsal.verdict, None)
    return view | {
        "subject": "backup",
        "last_event_at": rfc3339(rehearsal.last_event_at_ms),
        "would_void_rounds": view["open_rounds"],
        "would_retire_commitments": rehearsal.pending_commitments,
        "seconds": round(rehearsal.seconds, 1),
    }


def rehearsal_lines(rehearsal: Rehearsal) -> Iterator[str]:
    view = rehearsal_view(rehearsal)
    yield from verdict_lines(rehearsal.verdict, None)
    if view["verified"]:
        yield "The books reconcile."
        yield (
            f"A restore would go back to {view['last_event_at']},"
            f" void {view['would_void_rounds']:,} open rounds"
            f" and retire {view['would_retire_commitments']:,} pending commitments."
        )
    yield f"The rehearsal took {view['seconds']:,} s. It used no secret, and left nothing behind."
