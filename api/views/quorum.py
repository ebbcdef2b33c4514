"""What `pitledger verify --policy` says of the witnesses, as JSON and in words."""

from collections.abc import Iterator
from typing import Any

from api.views.common import rfc3339_or_none
from domain.times import rfc3339
from projections.verifier.quorum import Witnessed


def quorum_view(witnessed: Witnessed) -> dict[str, Any]:
    policy, sightings, earlier = witnessed.policy, witnessed.sightings, witnessed.earlier
    return {
        "policy": {
            "met": witnessed.is_met,
            "quorum": _as_text(policy.quorum),
            "witnessed_at": rfc3339_or_none(sightings.quorum_at_ms),
            "since_witnessed_at": rfc3339_or_none(earlier.quorum_at_ms if earlier else None),
        },
        "witnesses": [
            {
                "name": _as_text(name),
                "key": str(key),
                "cosigned": name in sightings.seen_at_ms,
                "time": rfc3339_or_none(sightings.seen_at_ms.get(name)),
            }
            for name, key in policy.witnesses.items()
        ],
    }


def quorum_lines(witnessed: Witnessed, is_verified: bool) -> Iterator[str]:
    sightings, earlier = witnessed.sightings, witnessed.earlier
    for name, key in witnessed.policy.witnesses.items():
        who = f"Witness {_as_text(name)} ({key.name})"
        if name in sightings.seen_at_ms:
            yield f"{who} saw this checkpoint at {rfc3339(sightings.seen_at_ms[name])}."
        else:
            yield f"{who} has no valid cosignature on this checkpoint."
    if not witnessed.is_met:
        return
    if sightings.quorum_at_ms is None:
        yield "The policy asks for no witness."
        return
    by = rfc3339(sightings.quorum_at_ms)
    yield (
        f"The policy's quorum is met: it had seen the log by {by},"
        " so none of these entries was written or changed after that."
        if is_verified
        else f"The policy's quorum had seen the checkpoint by {by}, which clears no failure."
    )
    if earlier and earlier.quorum_at_ms:
        yield f"A quorum had seen your own checkpoint by {rfc3339(earlier.quorum_at_ms)}."


def _as_text(name: str) -> str:
    """A policy's names are bytes, which need not be UTF-8."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")
