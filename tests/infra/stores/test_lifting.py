"""No event of a round has a second schema yet, so `round.card_drawn` is given an earlier one."""

import pytest
from msgspec import Struct

from domain import schemas
from domain.aggregates import EVENTS
from domain.events import BrokenStream, Event, LaterFormat
from domain.games.events import CardDrawn
from domain.schemas import EventReader
from infra.stores.codec import EventMapper
from tests.support.client import ok
from tests.support.proof import export, play, reasons


class CardDrawn0(Event, frozen=True, tag=0):
    topic = CardDrawn.topic
    card: str
    hand: str
    place_from_one: int


class Tip1(Struct, array_like=True, tag=1):
    topic = "round.tip"
    euros: int


class Tip2(Struct, array_like=True, tag=2):
    topic = "round.tip"
    cents: int


class Tip(Struct, array_like=True, tag=3):
    topic = "round.tip"
    cents: int
    currency: str


def test_an_event_is_lifted_through_every_schema_in_turn():
    lifts = {Tip1: lambda old: Tip2(old.euros * 100), Tip2: lambda old: Tip(old.cents, "EUR")}
    reader = EventReader([Tip], lifts)
    for state in (b"[7,[1,5]]", b"[7,[2,500]]", b'[7,[3,500,"EUR"]]'):
        assert reader.read("round.tip", state) == (7, Tip(500, "EUR"))
    with pytest.raises(LaterFormat, match="schema 4"):
        reader.read("round.tip", b"[7,[4]]")
    with pytest.raises(BrokenStream, match="unreadable"):
        reader.read("round.tip", b'[7,[1,"five"]]')


def test_every_topic_can_be_read_in_each_schema_up_to_its_newest():
    known = {(each.topic, schemas.schema_of(each)) for each in (*EVENTS.values(), *schemas.LIFTS)}
    for topic, event in EVENTS.items():
        assert {(topic, n) for n in range(1, schemas.schema_of(event) + 1)} <= known


def test_the_store_the_verifier_and_receipts_lift_alike_and_hash_the_stored_bytes(
    site, tmp_path, monkeypatch
):
    lifts = {CardDrawn0: lambda old: CardDrawn(old.place_from_one - 1, old.hand, old.card)}
    monkeypatch.setattr(schemas, "READER", EventReader(EVENTS.values(), schemas.LIFTS | lifts))
    encode = EventMapper().transcoder.encode

    def as_an_old_release(stored):
        at_ms, event = stored
        if isinstance(event, CardDrawn):
            event = CardDrawn0(event.card, event.hand, event.place + 1)
        return encode((at_ms, event))

    site.pit.casino.mapper.transcoder.encode = as_an_old_release
    (round_id,) = play(site, 1)
    site.pit.evict(round_id)
    assert ok(site.admin.get(f"/v1/rounds/{round_id}/replay"))["verified"]

    receipt = tmp_path / "receipt.json"
    receipt.write_bytes(site.admin.get(f"/v1/rounds/{round_id}/receipt").content)
    exported = export(site.config, tmp_path / "export.jsonl")
    assert b',[0,\\"' in receipt.read_bytes() and b',[0,"' in exported.read_bytes()
    assert reasons(receipt) == reasons(exported) == reasons(site.config) == []
