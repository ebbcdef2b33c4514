"""Decides which alerts to raise and clear, so that the log is neither flooded nor sees flapping."""

from collections import Counter
from collections.abc import Collection, Iterable

from domain.house.alert_board import AlertBoard, AlertFacts
from projections.figures.alerts import Alert
from projections.figures.book_alerts import RECENT_MS

MOST_STANDING_OF_A_KIND = 200
MOST_SEEN_OF_A_KIND = 1000

# These come and go as a server starts, so they count only once they have lasted.
_SECONDS_TO_RAISE = {
    "projector-lag": 10,
    "odds-pending": 10,
    "rebuild-blocked": 3,
    "witness-lag": 3,
}
# These are measured against a threshold, which they may cross again and again.
_SECONDS_TO_CLEAR = {
    "return-out-of-band": 300,
    "projector-lag": 3,
    "webhook-lag": 3,
    "witness-lag": 3,
}
_PASSING_KINDS = ("void", "large-win")


class AlertChanges:
    def __init__(self) -> None:
        # By key, since when an alert has been present but not raised, or absent but not cleared.
        self._differs_since: dict[str, float] = {}

    def due(
        self,
        board: AlertBoard,
        alerts: Iterable[Alert],
        checked: Collection[str],
        seconds: float,
        now_ms: int,
    ) -> tuple[list[AlertFacts], list[str]]:
        """Returns what to raise, and the keys to clear. Only `checked` kinds can be cleared."""
        present: dict[str, AlertFacts] = {}
        seen = Counter[str]()
        for facts in map(_facts_of, alerts):
            present.setdefault(facts.key, facts)
            seen[facts.kind] += 1

        def is_absent(facts: AlertFacts) -> bool:
            if seen[facts.kind] <= MOST_SEEN_OF_A_KIND:
                return facts.kind in checked
            # The list was cut short, so only its age can show that an alert has ended.
            return facts.kind in _PASSING_KINDS and (facts.since_ms or 0) + RECENT_MS <= now_ms

        standing = {key: each.facts for key, each in board.standing.items()}
        new = {key: facts for key, facts in present.items() if key not in standing}
        absent = {key: f for key, f in standing.items() if key not in present and is_absent(f)}
        since = self._differs_since = {k: self._differs_since.get(k, seconds) for k in new | absent}
        gone = [
            key
            for key, facts in absent.items()
            if seconds - since[key] >= _SECONDS_TO_CLEAR.get(facts.kind, 0)
        ]
        counts = Counter(facts.kind for facts in standing.values())
        counts.subtract(standing[key].kind for key in gone)
        raised = []
        for key, facts in new.items():
            has_lasted = seconds - since[key] >= _SECONDS_TO_RAISE.get(facts.kind, 0)
            if has_lasted and counts[facts.kind] < MOST_STANDING_OF_A_KIND:
                counts[facts.kind] += 1
                raised.append(facts)
        for key in (*gone, *(facts.key for facts in raised)):
            del since[key]
        return sorted(raised, key=lambda facts: facts.since_ms or now_ms), gone


def _facts_of(alert: Alert) -> AlertFacts:
    """Leaves out the detail, which may quote someone's words."""
    return AlertFacts(*(getattr(alert, name) for name in AlertFacts.__struct_fields__))
