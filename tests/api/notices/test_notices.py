import json
import zipfile
from collections import Counter
from functools import partial

import pytest
from pydantic import TypeAdapter

from api.views.notices import NoticeView
from domain.house.notice_types import NOTICE_TYPES
from infra.config.settings import Config, Settings, read_settings
from projections.notices import finding, pages
from projections.notices.cursors import Record
from projections.notices.shapes import SHAPES
from tests.api.test_reference_tables import rows
from tests.formats.test_released_stores import STORES, kept_in
from tests.support.client import ok, refused
from tests.support.notices import end_of, notices_of
from tests.support.processes import pitledger
from tests.support.site import Clock, Site

WORDS = {"reason": "private words"}


def check_shapes(notices):
    assert TypeAdapter(list[NoticeView]).validate_python(notices, strict=True) == notices
    assert not any(isinstance(v, list | dict) for each in notices for v in each["data"].values())
    assert len({each["id"] for each in notices}) == len(notices)
    assert WORDS["reason"] not in json.dumps(notices)


def check_revenue(site, notices):
    reported, summed, closed = Counter(), Counter(), Counter()
    for row in site.report("revenue")["rows"]:
        for name in ("rounds", "staked", "paid", "ggr"):
            reported[row["day"], row["currency"], name] += row[name]
    for kind, data in ((each["type"], each["data"]) for each in notices):
        if kind.startswith("round.") and data["mode"] == "money" and not data["test"]:
            sign = 1 if kind == "round.settled" else -data["was_settled"]
            key = data["day"], data["currency"]
            summed.update({(*key, name): sign * data[name] for name in ("staked", "paid")})
            summed.update({(*key, "rounds"): sign, (*key, "ggr"): data["ggr"]})
        elif kind == "day.totals":
            closed[data["day"], data["currency"], "ggr"] = data["ggr"]
    assert summed == reported and reported
    return closed, reported


def test_every_type_has_a_shape():
    assert set(SHAPES) == set(NOTICE_TYPES)


def test_sums_by_day_equal_the_revenue_report_and_survive_a_rebuild(site):
    admin, player = site.admin, site.admin.new_player()
    won, _ = (player.finish(site.deal(player, "T 7 T T")) for _ in range(2))
    site.clock.advance(hours=24)
    player = admin.sign_in(player.id)
    for round_ in (won, site.deal(player)):
        ok(admin.post(f"/v1/rounds/{round_['id']}/void", WORDS))
    site.clock.advance(hours=24)
    site.run_timers()
    notices = notices_of(admin)
    check_shapes(notices)
    closed, reported = check_revenue(site, notices)
    assert len(closed) == 2 and all(0 != ggr == reported[key] for key, ggr in closed.items())
    voids = [each["data"] for each in notices_of(admin, types="round.voided")]
    assert [(v["day"], v["settled_day"]) for v in voids] == [
        ("2026-01-02", "2026-01-01"),
        ("2026-01-02", None),
    ]
    site.services.projector.rebuild()
    assert notices_of(admin, limit=1) == notices


def test_an_accounts_life(site):
    admin, player, twin = site.admin, site.admin.new_player(0), site.admin.new_player(0, "USD")
    home, cursor = f"/v1/players/{player.id}", end_of(admin)
    paid = ok(admin.pay(player.id, "deposits", 1000))["id"]
    dropped = ok(admin.pay(player.id, "withdrawals", 100, pending=True))["id"]
    ok(admin.post(f"/v1/payments/{dropped}/cancel"))
    for step, amount in (("reverse", 300), ("reverse", 700), ("reinstate", 200)):
        ok(admin.post(f"/v1/payments/{paid}/{step}", WORDS | {"amount": amount}))
    ok(admin.post(f"{home}/adjustments", WORDS | {"amount": 5}))
    limit = {"kind": "deposit", "period": "day", "amount": 50}
    ok(admin.send("PUT", f"{home}/limits", json=WORDS | limit))
    ok(admin.send("PUT", f"{home}/status", json=WORDS | {"status": "closed"}))
    for each in (player, twin):
        ok(admin.send("PUT", f"/v1/players/{each.id}/person", json={"person": "p"}))
    ok(admin.post(f"{home}/exclusions", WORDS | {"days": 30}))
    ok(admin.post(f"{home}/exclusions/withdraw", WORDS))
    notices = notices_of(admin, cursor)
    check_shapes(notices)
    assert [each["type"] for each in notices] == [
        *("payment.requested", "payment.confirmed", "payment.requested", "payment.cancelled"),
        *("payment.reversed", "payment.reversed", "payment.reinstated", "balance.adjusted"),
        *("limit.set", "status.changed", "exclusion.begun", "exclusion.carried"),
        *("exclusion.withdrawn", "exclusion.withdrawn"),
    ]
    assert [each["data"]["reversed"] for each in notices[4:7]] == [300, 1000, 800]


def test_an_imported_exclusion_and_its_end(tmp_path):
    config, listed = Config(tmp_path / "data", Settings()), tmp_path / "customers.csv"
    listed.write_text("external_id,currency,excluded_until\n007,EUR,indefinite\n")
    with Site(config) as site:
        assert pitledger("import", listed, config=config).returncode == 0
        [imported] = notices_of(site.admin)
        assert (imported["type"], imported["data"]["external_id"]) == ("exclusion.imported", "007")
        site.clock.set(imported["data"]["until"])
        ok(site.admin.post(f"/v1/players/{imported['data']['player']}/exclusions/end", WORDS))
        check_shapes(notices := notices_of(site.admin, types="exclusion."))
        assert notices[-1]["type"] == "exclusion.ended"


def test_a_search_is_bounded_and_a_cursor_can_be_polled(site, monkeypatch):
    admin, player = site.admin, site.admin.new_player()
    player.finish(site.deal(player))
    whole, cursor = notices_of(admin), end_of(admin)
    monkeypatch.setattr(pages, "find", partial(finding.find, most_events=3))
    first = ok(admin.get("/v1/notices"))
    assert not first["items"] and first["next"] and notices_of(admin) == whole
    polled = ok(admin.get("/v1/notices", cursor=cursor))
    assert polled == {"items": [], "next": None, "cursor": cursor}
    ok(admin.pay(player.id, "deposits", 7))
    assert [n["data"]["amount"] for n in notices_of(admin, cursor, types="payment.c")] == [7]


def test_bad_queries_are_refused(shared_site):
    admin, foreign = shared_site.admin, f"{'a' * 32}-{'b' * 12}-1-0-0"
    for query in ({"types": "rounds."}, {"types": "day.,"}, {"cursor": "1"}, {"cursor": foreign}):
        refused(admin.get("/v1/notices", **query), 422)


def test_the_way_that_ids_are_made_never_changes():
    record = Record.of((1, "a" * 32, 1, "payment.confirmed", b"[5,[1]]"))
    source = finding.Source("", record, 1, 0, (2, "b" * 32, 3, "day.closed", b"[5,[1]]"), None)
    assert source.id == "ntc_e2e88a263426ad39c0dfc350927d344f"


@pytest.mark.parametrize("store", STORES, ids=lambda store: store.stem)
def test_a_released_store_gives_its_history(store, tmp_path):
    with zipfile.ZipFile(store) as archive:
        archive.extractall(tmp_path)
    clock = Clock()
    clock.now_ms = kept_in(store)["now_ms"]
    config = Config(tmp_path / "data", read_settings(tmp_path / "data"))
    with Site(config, clock, background=False) as site:
        before = notices_of(site.admin)
        site.services.projector.catch_up()
        notices = notices_of(site.admin)
        check_shapes(notices)
        check_revenue(site, notices)
        assert [each["id"] for each in before] == [each["id"] for each in notices]


def test_the_manual_lists_every_type():
    assert set(rows("integrate/notices.md", "type")) == set(NOTICE_TYPES)


def test_guests_are_marked(tmp_path):
    with Site(Config(tmp_path, Settings(guests=True))) as site:
        guest = ok(site.admin.post("/v1/guests", {}))
        player = site.admin.sign_in(guest["player"]["id"])
        player.finish(site.deal(player))
        [notice] = notices_of(site.admin)
        assert (notice["data"]["mode"], notice["data"]["external_id"]) == ("fun", None)


def test_a_page_can_begin_at_a_time(site):
    site.admin.new_player(100)
    site.clock.advance(hours=24)
    site.admin.new_player(200)
    found = site.admin.items("/v1/notices", types="payment.confirmed", since="2026-01-02")
    assert [each["data"]["amount"] for each in found] == [200]
