"""States change shape between releases, while their snapshots stay in one table."""

from typing import Any

import pytest
from eventsourcing.persistence import StoredEvent
from msgspec import defstruct
from msgspec.structs import replace

from domain.accounts.account import Account
from infra.stores import codec, snapshot_layout
from infra.stores.casino import Stream, fold
from infra.stores.shapes import shape_of
from infra.stores.snapshot_layout import SnapshotLayout
from projections.crosscheck.snapshots import wrong_snapshots
from tests.support.client import ok


def nested(name, *fields):
    inner = defstruct(name, fields)
    return defstruct("Outer", [("items", dict[str, tuple[inner, ...]] | None)])


def upgrade(monkeypatch, revision):
    """As if the running code were a release whose accounts have another shape."""
    monkeypatch.setitem(snapshot_layout.FOLD_REVISIONS, "snapshot.account", revision)
    layout = SnapshotLayout(codec._LONG_LIVED)
    for name, value in vars(layout).items():
        monkeypatch.setattr(codec.SNAPSHOT_LAYOUT, name, value)
    for plain, state in codec._LONG_LIVED.items():
        snapshot = codec.SNAPSHOTS[state]
        monkeypatch.setitem(codec._DECODERS, layout.topics[plain], codec._DECODERS[snapshot.topic])
        monkeypatch.setattr(snapshot, "topic", layout.topics[plain])


def test_a_change_at_any_depth_moves_a_snapshot_and_a_new_class_name_does_not():
    def place(state):
        layout = SnapshotLayout({"snapshot.account": state})
        return layout.topics["snapshot.account"], *layout.keys("a" * 32)

    before = place(nested("Inner", ("a", int)))
    assert place(nested("Renamed", ("a", int))) == before
    for fields in ([("a", str)], [("b", int)], [("a", int | None)], [("a", int), ("b", int, 0)]):
        assert not set(place(nested("Inner", *fields))) & set(before)


def test_a_state_cannot_hide_its_shape():
    with pytest.raises(TypeError, match="name a plain type"):
        shape_of(nested("Inner", ("a", Any)))


def test_snapshots_of_another_shape_are_ignored_and_never_collide(site, monkeypatch):
    casino, player = site.pit.casino, site.admin.new_player(777)
    account = casino.load(player.id)
    assert isinstance(account.state, Account)
    misleading = replace(account, state=replace(account.state, balance=1))
    casino.keep_snapshots([misleading])
    assert casino.load(player.id) == misleading

    for revision in (101, 102):
        upgrade(monkeypatch, revision)
        assert casino.load(player.id) == account and not list(wrong_snapshots(casino))
        casino.keep_snapshots([misleading])
        assert casino.load(player.id) == misleading
        assert [failure.stream for _, failure in wrong_snapshots(casino)] == [player.id]
    assert len(list(casino.read_snapshots())) == 3


def test_an_unreadable_snapshot_of_format_1_is_harmless_once_the_shape_has_changed(
    site, monkeypatch
):
    casino, player = site.pit.casino, site.admin.new_player(777)
    account = casino.load(player.id)
    upgrade(monkeypatch, 101)
    old = StoredEvent(player.id, account.version, "snapshot.account", b'[0,[1,{"id":"x"}]]')
    casino.snapshots.recorder.insert_events([old])
    assert casino.load(player.id) == account and not list(wrong_snapshots(casino))


def test_a_stream_that_was_slow_to_load_gets_a_snapshot_with_the_next_commit(site, monkeypatch):
    monkeypatch.setattr("infra.stores.casino._LONG_FOLD", 5)
    casino, player = site.pit.casino, site.admin.new_player()
    for _ in range(3):
        ok(site.admin.pay(player.id, "deposits", 1))
    upgrade(monkeypatch, 101)
    account = casino.load(player.id)
    assert casino.load(player.id) == account
    site.admin.new_player()

    assert account == fold(Stream(player.id), casino.read_stream(player.id, 1, account.version))
    assert fold(Stream(player.id), casino.snapshots.get(player.id, desc=True, limit=1)) == account
