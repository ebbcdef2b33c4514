"""Stored bytes are kept for years. A failure here means that old logs may no longer open."""

import json
import re

from eventsourcing.persistence import StoredEvent
from msgspec import defstruct
from msgspec.structs import fields as fields_of

from domain.accounts.account import Account
from domain.aggregates import EVENTS
from domain.events import Recorded
from domain.games.engine import Bet
from domain.games.events import CardDrawn
from domain.protection.activity import Activity
from domain.rounds.play import BetSlip
from domain.schemas import LIFTS, schema_of
from infra.runner.pit import Command
from infra.stores.codec import EventMapper
from infra.stores.shapes import shape_of
from infra.stores.snapshot_layout import SnapshotLayout
from infra.system.ids import derived_id
from tests.support.paths import ROOT

EVENTS_PAGE = ROOT / "docs/audit/events.md"
RELEASED_SHAPES = ROOT / "tests" / "formats" / "events-1.json"


def documented_events():
    """Every row of every table of topics, as its topic, its schema and its fields."""
    tables = re.findall(r"^\| topic \|.*\n.*\n((?:\|.*\n)+)", EVENTS_PAGE.read_text(), re.MULTILINE)
    for row in "".join(tables).splitlines():
        name, fields = (cell.strip() for cell in row.split("|")[1:3])
        topic, _, schema = name.partition(", schema ")
        yield topic.strip("`"), int(schema or 1), fields


def test_the_manual_lists_every_event_once_with_its_fields_in_stored_order_and_no_other():
    stored = [
        (event.topic, schema_of(event), ", ".join(event.__struct_fields__))
        for event in (*EVENTS.values(), *LIFTS)
    ]
    assert sorted(documented_events()) == sorted(stored)


def test_an_event_is_its_time_its_schema_version_and_its_fields():
    recorded = Recorded("a" * 32, 5, 1767268800000, CardDrawn(1, "dealer", "Td"))
    stored = StoredEvent("a" * 32, 5, "round.card_drawn", b'[1767268800000,[1,1,"dealer","Td"]]')
    assert EventMapper().to_stored_event(recorded) == stored
    assert EventMapper().to_domain_event(stored) == recorded


def test_derived_ids_and_fingerprints_never_change():
    assert derived_id("command", "a", "b") == "86df2265f3bad153af096510f23d6fb6"
    slip = BetSlip("blackjack-open", (Bet("1", 100),), "abc")
    assert Command("round.bet", "", slip).fingerprint() == "afd372dd0828a488"


def test_a_released_event_keeps_its_fields_and_types_to_any_depth():
    known = {(event.topic, shape_of(event)) for event in (*EVENTS.values(), *LIFTS)}
    changed = dict(json.loads(RELEASED_SHAPES.read_text()).items() - known)
    assert not changed, "give the new shape the next schema, and lift the old in domain/schemas.py"


def test_a_change_deep_inside_a_state_moves_its_snapshots_with_no_manual_step():
    def topic_with(**types):
        fields = [(each.name, types.get(each.name, each.type)) for each in fields_of(Account)]
        layout = SnapshotLayout({"snapshot.account": defstruct("Account", fields)})
        return layout.topics["snapshot.account"]

    grown = defstruct("Activity", [("added", int, 0)], bases=(Activity,), frozen=True)
    assert topic_with(activity=grown) != topic_with()
