"""Words for the significant events about an account's status, person and further exclusions."""

from domain.accounts.standing import IMPORTED, PersonNamed, StatusChanged
from domain.protection.events import ExclusionAdded, ExclusionWithdrawn
from domain.times import rfc3339
from projections.models.consent_words import UNTIL_RETURN
from projections.storage.rows import Row

# What the players' table has for an exclusion with no end.
INDEFINITELY = 2**63 - 1


def describe_standing(
    event: ExclusionAdded | ExclusionWithdrawn | StatusChanged | PersonNamed,
    player: Row,
    now_ms: int,
) -> Row:
    """`player` is the row before the event."""
    if isinstance(event, PersonNamed):
        before, after = (person or "none" for person in (player["person"], event.person))
        return {"kind": "person", "subject": "person", "before": before, "after": after}
    source = getattr(event, "source", None)
    carried = ", imported" if source == IMPORTED else f", as on account {source}" if source else ""
    if isinstance(event, StatusChanged):
        before = _status(player["frozen"], player["closed"])
        after = _status(event.frozen, event.closed) + carried
        return {"kind": "status", "subject": "status", "before": before, "after": after}
    earlier = player["excluded_until_ms"] or 0
    facts = {"subject": "exclusion", "before": _exclusion(earlier, now_ms)}
    if isinstance(event, ExclusionWithdrawn):
        left = INDEFINITELY if event.left_indefinite else event.left_until_ms or 0
        return facts | {
            "kind": "exclusion-withdrawn",
            "after": _exclusion(left, now_ms),
            "reason": event.grounds.in_words(),
        }
    until_ms = INDEFINITELY if event.indefinite else event.until_ms
    by = "imported" if event.origin == "import" else f"by the {event.origin}"
    after = f"{_exclusion(until_ms, now_ms)}, {by}{carried}"
    if event.indefinite and event.return_wait_ms:
        after = f"self-excluded until {rfc3339(event.until_ms)}, {UNTIL_RETURN}{carried}"
    if earlier > until_ms:
        after = f"{facts['before']}; beneath that, {after}"
    return facts | {"kind": "exclusion", "after": after}


def _status(frozen: bool, closed: bool) -> str:
    return " and ".join(["closed"] * closed + ["frozen"] * frozen) or "active"


def _exclusion(until_ms: int, now_ms: int) -> str:
    if until_ms == INDEFINITELY:
        return "excluded indefinitely"
    return f"excluded until {rfc3339(until_ms)}" if until_ms > now_ms else "not excluded"
