"""Caches can be wrong and appends can fail; callers must never be able to tell."""

import asyncio
import sqlite3
from contextlib import closing

import pytest
from msgspec.structs import replace

from domain.games.catalogue import CATALOGUE
from domain.house.house import HOUSE
from infra.commands.house import publish_rules
from infra.config.settings import Config, Settings
from infra.runner.cache import StreamCache
from infra.runner.contention import QUIET_READS
from infra.runner.pit import SNAPSHOT_INTERVAL
from infra.stores.casino import Stream, fold
from infra.system.errors import Unavailable
from tests.support.client import GAME, Player, Staff, ok, refused
from tests.support.site import Site, sql
from tests.support.texts import limit


@pytest.fixture
def fail_next_append(site, monkeypatch):
    append = site.pit.casino.append

    def arm(*, after_committing):
        def fail(*arguments):
            monkeypatch.undo()
            if after_committing:
                append(*arguments)
            raise Unavailable("store-unavailable", "the connection broke")

        monkeypatch.setattr(site.pit.casino, "append", fail)

    return arm


def test_a_failed_append_shows_nothing_and_changes_nothing(site, fail_next_append):
    player = site.admin.new_player()
    before = player.account()
    fail_next_append(after_committing=False)
    refused(player.bet(key="k"), 503)
    assert player.account() == before
    assert "Idempotent-Replayed" not in player.bet(key="k").headers


def test_a_commit_whose_acknowledgement_was_lost_is_found_again(site, fail_next_append):
    player = site.admin.new_player()
    fail_next_append(after_committing=True)
    refused(player.bet(key="k"), 503)
    again = player.bet(key="k")
    assert again.headers["Idempotent-Replayed"] == "true"
    assert [found["id"] for found in player.items("/v1/rounds")] == [ok(again)["id"]]


def test_a_refusal_or_a_read_is_never_given_from_a_stale_cache(site):
    player = site.admin.new_player(0)
    refused(player.bet(), 409, "insufficient-funds")
    with Site(site.config, site.clock, background=False) as other:
        ok(other.admin.pay(player.id, "deposits", 1000))
        opened = site.deal(player)
        elsewhere = Player(other.admin.http, player.secret, player.id, player.session)
        ended = elsewhere.finish(opened)
        assert ok(player.get(f"/v1/rounds/{opened['id']}")) == ended
        ok(other.admin.send("DELETE", f"/v1/players/{player.id}/sessions/{player.session}"))
        refused(player.bet(), 401, "session-ended")


@pytest.fixture
def conflicts(monkeypatch):
    """Every append or confirmation that found a stale cache."""
    found, correct = [], StreamCache.correct
    monkeypatch.setattr(StreamCache, "correct", lambda *to: found.append(to[1]) or correct(*to))
    return found


def test_a_player_who_goes_from_server_to_server_is_not_decided_twice_each_time(site, conflicts):
    here = site.admin.new_player()
    with Site(site.config, site.clock, background=False) as other:
        there = Player(other.admin.http, here.secret, here.id, here.session)

        def play_a_round():
            opened = site.deal(here, "234 789 234")
            return ok(here.act(ok(there.act(opened, "hit")), "stand"))

        def bet_there():
            return ok(there.bet(game="baccarat", bets=[{"spot": "player", "amount": 1000}]))

        ended = [play() for _ in range(2) for play in (bet_there, play_a_round)]
        assert any(here.id in heads for heads in conflicts)
        conflicts.clear()
        ended += [play() for _ in range(2) for play in (bet_there, play_a_round)]
        assert [heads for heads in conflicts if heads.keys() - {HOUSE}] == []
    assert here.account()["balance"] == 100_000 + sum(r["paid"] - r["staked"] for r in ended)


def test_a_player_who_stays_with_one_server_again_costs_no_more_reading(site, monkeypatch):
    player, read, store = site.admin.new_player(), [], site.pit.casino.store
    with Site(site.config, site.clock, background=False) as other:
        ok(other.admin.pay(player.id, "deposits", 1))
    later_rows = store.read_later_rows
    monkeypatch.setattr(store, "read_later_rows", lambda to: read.append(to) or later_rows(to))
    for _ in range(QUIET_READS + 5):
        ok(site.admin.pay(player.id, "deposits", 1))
    assert sum(player.id in after for after in read) == 1 + QUIET_READS


def test_streams_that_are_behind_together_share_one_query(site, monkeypatch):
    casino, cache, read = site.pit.casino, StreamCache(site.pit.casino), []
    players = [site.admin.new_player().id for _ in range(3)]
    store, later_rows = casino.store, casino.store.read_later_rows
    monkeypatch.setattr(store, "read_later_rows", lambda to: read.append(to) or later_rows(to))
    for player in players[:2]:
        cache.put(casino.load(player, 1), cache.epoch())
    cache.put(casino.load(players[2]), cache.epoch())

    async def together():
        return await asyncio.gather(*(cache.catch_up([player]) for player in players))

    assert site.run(together()) == [True, True, False]
    assert [set(after) for after in read if after.keys() & set(players)] == [set(players)]
    assert [cache.known(player) for player in players] == list(map(casino.load, players))


def test_a_stream_whose_later_events_do_not_fit_is_dropped_and_spares_the_others(site):
    casino, cache = site.pit.casino, StreamCache(site.pit.casino)
    sound, other_history = (site.admin.new_player().id for _ in range(2))
    cache.put(casino.load(sound, 1), cache.epoch())
    cache.put(Stream(other_history, 1, casino.load(HOUSE).state), cache.epoch())
    assert site.run(cache.catch_up([sound, other_history]))
    assert (cache.known(sound), cache.known(other_history)) == (casino.load(sound), None)


def test_a_cache_that_is_ahead_of_a_restored_store_gives_way(tmp_path):
    with (
        Site(Config(tmp_path, Settings())) as site,
        closing(sqlite3.connect(tmp_path / "events.db")) as live,
        closing(sqlite3.connect(":memory:")) as backup,
    ):
        player = site.admin.new_player(100)
        live.backup(backup)
        ok(site.admin.pay(player.id, "deposits", 5000))
        assert player.items("/v1/payments")[0]["amount"] == 5000
        backup.backup(live)
        refused(player.bet(), 409, "insufficient-funds")
        assert ok(site.admin.pay(player.id, "deposits", 1))["balance"] == 101
        site.services.projector.catch_up()
        assert [payment["amount"] for payment in player.items("/v1/payments")] == [1, 100]


def test_an_old_account_is_loaded_from_a_snapshot(site, monkeypatch):
    player = site.admin.new_player()
    # Each deposit adds two events, so this one event makes a deposit straddle the interval.
    ok(limit(player, None, amount=10**6))
    for _ in range(SNAPSHOT_INTERVAL // 2 + 5):
        ok(site.admin.pay(player.id, "deposits", 1))
    history = [recorded for recorded in site.log() if recorded.stream == player.id]

    read, recorder = [], site.pit.casino.recorder
    select = recorder.select_events

    def select_and_note(**asked):
        read.append(rows := select(**asked))
        return rows

    monkeypatch.setattr(recorder, "select_events", select_and_note)
    assert site.pit.casino.load(player.id) == fold(Stream(player.id), history)
    # The server's background work reads other streams meanwhile.
    replayed = next(rows for rows in read if rows and rows[0].originator_id == player.id)
    # A snapshot follows a whole command, and this deposit ends one event past the interval.
    assert len(replayed) == len(history) - (SNAPSHOT_INTERVAL + 1)
    assert site.pit.casino.load(player.id, 7) == fold(Stream(player.id), history[:7])


def test_a_round_ends_and_replays_under_the_rules_that_it_began_with(site):
    player = site.admin.new_player()
    opened = site.deal(player, "T 9 9 T")
    harsher = replace(CATALOGUE[GAME], rules=replace(CATALOGUE[GAME].rules, dealer_wins_ties=True))
    site.run(publish_rules(site.pit, CATALOGUE | {GAME: harsher}))
    assert ok(player.get(f"/v1/games/{GAME}"))["version"] == 2
    assert player.finish(opened)["paid"] == 1000
    assert ok(player.get(f"/v1/rounds/{opened['id']}/replay"))["verified"]
    assert player.finish(site.deal(player, "T 9 9 T"))["paid"] == 0


def test_starting_again_adds_nothing_to_the_log(config):
    with Site(config) as site:
        key = site.admin.secret
    with Site(config) as site:
        ok(Staff(site.admin.http, key).get("/v1/keys"))
    published = "SELECT count(*) FROM events WHERE topic = 'house.rules_published'"
    assert sql(config, published) == [(len(CATALOGUE),)]
