"""Reasons lie beside the log: staff read them, nothing derived holds them, and they can go."""

import random
import sqlite3
from contextlib import closing

import pytest

from domain.events import Change
from domain.protection.events import ExclusionBegun
from domain.protection.restraints import ExclusionRequest, LimitRequest
from infra.commands import erasure, protection
from infra.config.settings import Config, Settings
from infra.runner.callers import THE_CONSOLE, Call
from infra.runner.pit import Command
from infra.stores import sqlite_texts
from tests.support.client import ok, refused
from tests.support.proof import export, play, reasons
from tests.support.site import Site, sql
from tests.support.texts import ADDRESS, erase, limit, told, unburden, written_in


def test_staff_read_the_reasons_until_they_are_erased(site, tmp_path):
    admin, player, other = site.admin, site.admin.new_player(), site.admin.new_player()
    (played,) = play(site, 1, player)
    said = unburden(site, player)
    ok(limit(other, "another's words"))

    def everywhere():
        timeline = admin.items(f"/v1/players/{player.id}/timeline", topic="protection")
        trail = admin.items("/v1/audit", player=player.id)
        return [
            told(site, player),
            [each["significant"]["reason"] for each in timeline[::-1]],
            [change["reason"] for each in trail[::-1] for change in each["changes"]],
            [row["reason"] for row in site.report("significant-events", player=player.id)["rows"]],
        ]

    def restraints():
        paths = ("", "/limits", "/exclusions")
        return [ok(admin.get(f"/v1/players/{player.id}{path}")) for path in paths]

    assert everywhere() == [said] * 4
    before, receipt = restraints(), tmp_path / "receipt.json"
    receipt.write_bytes(admin.get(f"/v1/rounds/{played}/receipt").content)
    derived = [site.log(), site.pit.casino.load(player.id), before, receipt.read_text()]
    derived.append(export(site.config, tmp_path / "log").read_text())
    with site.services.projector.database.reading() as connection:
        derived += connection.exec_driver_sql("SELECT * FROM projected_significant_events").all()
    assert [text for text in (*said, ADDRESS) if text in str(derived)] == []
    assert reasons(site.config) == []

    done = ok(erase(admin.with_role("operator"), player), 200)
    assert done == {
        "player": player.id,
        "erased": len(said) + 2,
        "left_in_log": 0,
        "other_accounts": [],
        "overwritten": not site.config.database_url,
        "open_cases": 0,
    }
    assert everywhere() == [["(erased)"] * len(said) + ["request 7"]] * 4
    assert restraints() == before and told(site, other) == ["another's words"]
    for subject in (site.config, receipt, tmp_path / "log", export(site.config, tmp_path / "new")):
        assert reasons(subject) == []


def test_a_repeat_records_nothing_and_later_text_is_erased_again(site):
    player = site.admin.new_player()
    first = ok(erase(site.admin, player, key="k"))
    assert ok(erase(site.admin, player, key="k")) == first and first["erased"] == 1
    assert ok(erase(site.admin, player))["erased"] == 0
    ok(limit(player, "later"))
    assert told(site, player) == ["request 7", "later"]
    assert ok(erase(site.admin, player))["erased"] == 1
    assert told(site, player) == ["request 7", "(erased)", "request 7"]


def test_only_managers_erase_and_they_say_why(shared_site):
    admin, player = shared_site.admin, shared_site.admin.new_player()
    for caller in (player, admin.with_role("support"), admin.with_role("auditor")):
        refused(erase(caller, player), 403)
    refused(admin.post(f"/v1/players/{player.id}/erase", {"reason": " "}), 422)
    refused(admin.post(f"/v1/players/{'0' * 32}/erase", {"reason": "x"}), 404)


def test_the_persons_other_accounts_are_named_and_left(shared_site):
    admin = shared_site.admin
    first, second = admin.new_player(), admin.new_player()
    for each in (first, second):
        ok(admin.send("PUT", f"/v1/players/{each.id}/person", json={"person": "p-1"}))
    ok(limit(second, "kept"))
    assert ok(erase(admin, first))["other_accounts"] == [{"player": second.id, "texts": 2}]
    assert told(shared_site, second)[-1] == "kept"


def test_the_same_request_with_the_same_reason_records_nothing_new(site):
    player = site.admin.new_player()
    path = f"/v1/players/{player.id}"
    for reason in ("one", "one", "two", "two"):
        ok(limit(player, reason))
        ok(player.post(f"{path}/exclusions", {"indefinite": True, "reason": reason}))
        ok(site.admin.send("PUT", f"{path}/status", json={"status": "frozen", "reason": reason}))
    ok(limit(player, None, amount=1))
    ok(limit(player, "two", amount=1))
    assert told(site, player) == ["one"] * 3 + ["two"] * 3 + [None, "two"]


def test_a_fingerprint_leaves_the_reason_out_and_a_format_1_record_still_matches(site):
    player, wish = site.admin.new_player(), ExclusionRequest(30, "player", "in the log")
    path = f"/v1/players/{player.id}/exclusions"

    async def as_format_1_did(work):
        await protection.visible_account(work, caller, player.id)
        begun = ExclusionBegun("player", False, None, work.now_ms + 1000, wish.reason)
        work.record(Change(player.id, [begun]))

    caller = site.run(site.pit.identify(player.secret))
    old = Command("exclusion.begin", player.id, (player.id, wish), player.id)
    site.run(site.pit.execute(Call(caller, idempotency_key="old"), old, as_format_1_did))
    again = player.post(path, {"days": 30, "reason": "in the log"}, "old")
    assert again.headers["Idempotent-Replayed"] == "true"
    refused(player.post(path, {"days": 31, "reason": "in the log"}, "old"), 422)

    for reason in ("guess me", "or me", None):
        ok(player.post(path, {"days": 40, "reason": reason}, reason))
    recorded = [each.event for each in site.log() if each.event.topic == "command.recorded"]
    assert len({each.fingerprint for each in recorded[-3:]}) == 1
    assert ok(erase(site.admin, player))["left_in_log"] == 1
    assert told(site, player)[:3] == ["in the log", "(erased)", "(erased)"]


def test_a_text_and_its_event_are_stored_together_or_not_at_all(site):
    player = site.admin.new_player()
    sql(site.config, "ALTER TABLE kept_texts RENAME TO away")
    head = site.pit.casino.head()
    refused(limit(player, "lost"), 503)
    refused(erase(site.admin, player), 503)
    assert site.pit.casino.head() == head
    play(site, 1, player)


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ("UPDATE kept_texts SET text = 'other'", "does not match its digest"),
        ("DELETE FROM kept_texts", "is missing, and was not erased"),
        (f"UPDATE kept_texts SET stream = '{'0' * 32}'", "is missing, and was not erased"),
    ],
)
def test_verify_finds_a_text_that_was_changed(site, change, says):
    player = site.admin.new_player()
    ok(limit(player, "true words"))
    sql(site.config, change)
    assert says in reasons(site.config)[0]
    assert "other" not in told(site, player)


def test_verify_finds_a_text_that_came_back_after_its_erasure(site):
    player = site.admin.new_player()
    sql(site.config, "CREATE TABLE copied AS SELECT * FROM kept_texts")
    ok(erase(site.admin, player))
    sql(site.config, "DELETE FROM kept_texts", "INSERT INTO kept_texts SELECT * FROM copied")
    (failure,) = reasons(site.config)
    assert "was erased" in failure


def test_erased_text_is_in_none_of_sqlites_files(tmp_path):
    chance, call = random.Random(1), Call(THE_CONSOLE)
    with Site(Config(tmp_path, Settings())) as site:
        players = [site.admin.new_player(0).id for _ in range(12)]
        # Short and long texts of many players share pages, and some need pages of their own.
        for round_ in range(4):
            for amount in range(120):
                player = chance.choice(players)
                text = f"said {player[:8]}{'𝄞' * chance.choice((0, 30, 300, 970))}said {player[:8]}"
                wish = LimitRequest("deposit", "day", amount, "player", text)
                site.run(protection.set_limit(site.pit, call, player, wish))
            for player in players[round_::3]:
                mark = f"said {player[:8]}".encode()
                salts = sql(site.config, f"SELECT salt FROM kept_texts WHERE stream = '{player}'")
                traces = [mark, *(salt for (salt,) in salts if any(salt))]
                assert written_in(tmp_path, *traces) == len(traces)
                assert site.run(erasure.erase_player(site.pit, call, player, "asked")).overwritten
                assert written_in(tmp_path, *traces) == 0
        assert reasons(site.config) == []


def test_a_reader_that_holds_sqlite_is_reported_and_a_repeat_finishes(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite_texts, "OVERWRITE_SECONDS", 0.3)
    with Site(Config(tmp_path, Settings())) as site:
        player = site.admin.new_player()
        ok(limit(player, "my own words"))
        with closing(sqlite3.connect(tmp_path / "events.db")) as reader:
            reader.execute("BEGIN")
            reader.execute("SELECT count(*) FROM events").fetchall()
            assert not ok(erase(site.admin, player))["overwritten"]
        assert ok(erase(site.admin, player))["overwritten"]
        assert not written_in(tmp_path, b"my own words")
