"""A log as a forger with the signing key could rewrite it, with versions and records to match."""

from collections import Counter
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from domain.command import CommandRecorded, Touched
from domain.events import Recorded
from domain.proof.leaves import read_leaf
from infra.config.settings import Config, Settings
from projections.verifier.examination import examine
from tests.support.busy_day import busy_day
from tests.support.client import fresh
from tests.support.long_log import leaf
from tests.support.site import Site


def leaves_of(casino):
    return [leaf for _, leaf in casino.read_leaves(0, 10**6)]


def examined(leaves, jobs=1):
    return examine((leaves[start : start + 97] for start in range(0, len(leaves), 97)), jobs)


@cache
def honest_leaves():
    """A busy day's, played once for all the tests."""
    with TemporaryDirectory() as data, Site(Config(Path(data), Settings())) as site:
        busy_day(site)
        return tuple(leaves_of(site.pit.casino))


class ForgedLog:
    def __init__(self, leaves):
        self.entries = [read_leaf(each) for each in leaves]

    def __getitem__(self, index):
        return self.entries[index].event

    def find(self, topic, after=-1, stream=None, **fields):
        return next(
            index
            for index, entry in enumerate(self.entries)
            if index > after
            and entry.event.topic == topic
            and stream in (None, entry.stream)
            and all(getattr(entry.event, name) == value for name, value in fields.items())
        )

    def stream(self, index):
        return self.entries[index].stream

    def record_of(self, index):
        return next(n for n in range(index, -1, -1) if isinstance(self[n], CommandRecorded))

    def change(self, index, **fields):
        self.entries[index] = replace(self.entries[index], event=replace(self[index], **fields))
        return index

    def move(self, index, **place):
        """Gives the entry another stream, version or time, and mends nothing."""
        self.entries[index] = replace(self.entries[index], **place)
        return index

    def drop(self, index):
        del self.entries[index]
        self.repair()
        return index

    def insert(self, index, stream, event):
        self.entries.insert(index, Recorded(stream, 0, self.entries[index - 1].at_ms, event))
        self.repair()
        return index

    def append(self, *events, player=None):
        """Adds a command of (stream, event) pairs, and gives the index of the last."""
        role = "player" if player else "house"
        record = CommandRecorded("forged", role, player, None, None, "0", None, ())
        at_ms = self.entries[-1].at_ms
        self.entries += [Recorded(s, 0, at_ms, event) for s, event in [(fresh(), record), *events]]
        self.repair()
        return len(self.entries) - 1

    def repair(self):
        versions, added = Counter(), Counter()
        for index, entry in enumerate(self.entries):
            versions[entry.stream] += 1
            self.move(index, version=versions[entry.stream])
        for index in reversed(range(len(self.entries))):
            if isinstance(self[index], CommandRecorded):
                touched = (Touched(s, versions[s] + n, n) for s, n in added.items())
                self.change(index, streams=tuple(touched))
                added.clear()
            else:
                added[self.stream(index)] += 1
                versions[self.stream(index)] -= 1

    def leaves(self):
        return [leaf(entry) for entry in self.entries]
