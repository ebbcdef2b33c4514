"""Chooses each snapshot's topic and key, so that a state can change shape without a new table.

A state that still has its format-1 shape is stored under its stream's id, as it was then. Any other
is stored under a topic and key that carry a fingerprint of the shapes. So releases never load or
overwrite one another's snapshots.
"""

import re
from collections.abc import Mapping

from infra.stores.shapes import shape_of
from infra.system.ids import derived_id

# Raise a topic's number when `evolve` changes its result but the state's shape stays the same.
FOLD_REVISIONS: dict[str, int] = {}

_FORMAT_1_SHAPES = {
    "snapshot.account": "740f915cc2de121b0be1e7bfbaa423e0",
    "snapshot.days": "c08d19cc0874a38b85e7b08c67146f32",
    "snapshot.house": "8bdd73c5b6a9f1ea3188dc04cdb9e1de",
    "snapshot.session": "80e991934754d57bd84c1b54f7e1368e",
    "snapshot.table": "ccfe929ae3b34f064e9ce9575fd232c3",
}
_FINGERPRINTED = re.compile(r"snapshot\.\w+\.[0-9a-f]{32}")


class SnapshotLayout:
    def __init__(self, states: Mapping[str, type]) -> None:
        """`states` maps each snapshot topic, without a fingerprint, to its state's class."""
        changed = {
            topic: shape
            for topic, state in sorted(states.items())
            if (shape := _fingerprint(topic, state)) != _FORMAT_1_SHAPES.get(topic)
        }
        fingerprint = derived_id(*changed, *changed.values())
        self._mask = int(fingerprint, 16) if changed else 0
        self.topics = {
            topic: f"{topic}.{fingerprint}" if topic in changed else topic for topic in states
        }

    def key(self, stream: str, topic: str) -> str:
        """Maps a stream's id to its snapshot's key. The same call maps a key back to the id."""
        return stream if topic in self.topics else f"{int(stream, 16) ^ self._mask:032x}"

    def keys(self, stream: str) -> list[str]:
        """Every key under which the stream may have a snapshot, since its kind is not yet known."""
        return list(dict.fromkeys(self.key(stream, topic) for topic in self.topics.values()))

    def is_usable(self, stream: str, key: str, topic: str) -> bool:
        return topic in self.topics.values() and key == self.key(stream, topic)

    def is_of_another_release(self, topic: str) -> bool:
        known = topic in _FORMAT_1_SHAPES or _FINGERPRINTED.fullmatch(str(topic))
        return bool(known) and topic not in self.topics.values()


def _fingerprint(topic: str, state: type) -> str:
    return derived_id(shape_of(state) + str(FOLD_REVISIONS.get(topic, "")))
