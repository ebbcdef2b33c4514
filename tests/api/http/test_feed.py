"""The live feed: every event once and in order, to those who may see it, at no cost to play."""

import json
import socket
import time
from contextlib import ExitStack, contextmanager
from itertools import islice

import httpx
import pytest

from api.http import feed_reader, protocol
from domain.text import Grounds
from infra.config.settings import Config, Settings
from infra.runner.callers import THE_CONSOLE, Call
from infra.system.ids import hash_of
from projections.processes.restoring import restore
from projections.reading import log_watch
from tests.support.busy_day import Floor
from tests.support.client import Staff, ok, refused
from tests.support.processes import Server, pitledger, wait_until
from tests.support.proof import play
from tests.support.site import Site, tamper


@contextmanager
def feed(client, last=None, path="/v1/feed", **query):
    """Gives each block of the stream as a dict of its fields. A comment's name is empty."""
    headers = {"Authorization": f"Bearer {client.secret}"}
    headers |= {} if last is None else {"Last-Event-ID": str(last)}
    with client.http.stream("GET", path, params=query, headers=headers, timeout=20) as answer:
        assert answer.headers["content-type"].startswith("text/event-stream"), answer.read()
        yield blocks(answer.iter_lines())


def blocks(lines):
    fields = {}
    for line in lines:
        if line:
            name, _, value = line.partition(": ")
            fields[name] = value
        else:
            yield fields
            fields = {}


def events(stream):
    for block in stream:
        if "data" in block:
            assert "event" not in block, block
            event = json.loads(block["data"])
            assert block["id"].partition("-")[0] == str(event["position"])
            yield event


def history(client, site, **query):
    """All that the feed has for the client, up to where the log ends now."""
    head, found = str(site.pit.casino.head()), []
    with feed(client, after=0, **query) as stream:
        for block in stream:
            found += events([block])
            if block.get("id") == head:
                break
    return found


def positions(site):
    return [entry.position for entry in site.pit.casino.read_log(0, 100_000)]


@pytest.fixture
def quick_heartbeats(monkeypatch):
    monkeypatch.setattr(feed_reader, "HEARTBEAT_SECONDS", 0.05)


def test_a_reader_who_keeps_reconnecting_misses_and_repeats_nothing(site, monkeypatch):
    monkeypatch.setattr(log_watch, "EVENTS_IN_A_PAGE", 20)
    monkeypatch.setattr(log_watch, "COMMANDS_KEPT", 3)
    player, seen = site.admin.new_player(), [0]
    with feed(site.admin) as live:
        began = int(next(live)["id"])
        for step in range(12):
            play(site, 2, player)
            # Odd counts, so that it often stops in the middle of a command.
            with feed(site.admin, seen[-1], after=1) as stream:
                seen += [event["position"] for event in islice(events(stream), 7 + 2 * step)]
        everything = positions(site)
        with feed(site.admin, after=seen[-1]) as stream:
            rest = islice(events(stream), len(everything) - len(seen) + 1)
            assert seen[1:] + [event["position"] for event in rest] == everything
        since = [position for position in everything if position > began]
        assert [event["position"] for event in islice(events(live), len(since))] == since


def test_one_follower_serves_all_readers_and_sleeps_without_them(tmp_path, monkeypatch):
    with Site(Config(tmp_path, Settings()), background=False) as site, ExitStack() as readers:
        player, reads, read_log = site.admin.new_player(), [], site.pit.casino.read_log
        streams = [readers.enter_context(feed(site.admin, topics="round.ended")) for _ in range(8)]

        def all_see_a_round():
            played = play(site, 1, player)
            assert [next(events(stream))["stream"] for stream in streams] == played * 8

        def counted(after, limit):
            reads.append(len(found := read_log(after, limit)))
            return found

        all_see_a_round()
        monkeypatch.setattr(site.pit.casino, "read_log", counted)
        all_see_a_round()
        assert sum(count > 1 for count in reads) == 1
        readers.close()

        def is_asleep():
            reads.clear()
            time.sleep(3 * log_watch.POLL_SECONDS)
            return not reads

        wait_until(is_asleep, 10)


def test_filters_and_roles_narrow_the_feed(site, quick_heartbeats):
    floor, support = Floor(site), site.admin.with_role("support")
    one, two, alone = (floor.player() for _ in range(3))
    shared = floor.deal_at(floor.table(one, two), one, two)
    floor.finish_at(shared, (one, two))
    own = floor.win(alone)
    everything = history(site.admin, site)

    ended = history(site.admin, site, topics="round.ended,house.key_")
    assert ended == [e for e in everything if e["type"] in ("round.ended", "house.key_created")]
    of_one = history(support, site, player=one.id)
    for stream in (one.id, shared.id):
        assert [e for e in of_one if e["stream"] == stream] == [
            e for e in everything if e["stream"] == stream
        ]
    assert not {two.id, alone.id, own} & {event["stream"] for event in of_one}
    kinds = {event["type"].partition(".")[0] for event in history(support, site)}
    assert kinds == {"account", "payment", "round", "table"}
    refused(support.get("/v1/feed", topics="round.,house."), 403)
    for query in ({"topics": "rounds."}, {"topics": "round.,"}, {"after": "-1"}):
        refused(site.admin.get("/v1/feed", **query), 422)
    refused(site.admin.send("GET", "/v1/feed", {"Last-Event-ID": "x"}), 422)


def test_the_feed_holds_no_secret(shared_site):
    site, player = shared_site, shared_site.admin.new_player()
    seed, round_ = site.next_seed(player).hex(), site.deal(player)
    sent = history(site.admin, site)
    drawn = [e for e in sent if (e["stream"], e["type"]) == (round_["id"], "round.card_drawn")]
    assert [event["data"]["card"] for event in drawn] == round_["cards"] and None in round_["cards"]
    for secret in (seed, site.admin.secret, hash_of(site.admin.secret), player.secret):
        assert secret not in json.dumps(sent)
    player.finish(round_)
    assert seed in json.dumps(history(site.admin, site))


def test_a_revoked_keys_stream_ends_before_anything_later_is_sent(site):
    made = ok(site.admin.post("/v1/keys", {"role": "auditor", "name": "visitor"}))
    with feed(Staff(site.admin.http, made["key"])) as stream:
        ok(site.admin.send("DELETE", f"/v1/keys/{made['id']}"))
        play(site, 1)
        assert list(events(stream)) == []


def test_readers_are_limited_and_a_place_is_freed_when_one_leaves(tmp_path, monkeypatch):
    monkeypatch.setattr(log_watch, "MOST_READERS", 3)
    monkeypatch.setattr(log_watch, "MOST_READERS_PER_KEY", 2)
    with Site(Config(tmp_path, Settings())) as site:
        other = site.admin.with_role("auditor")
        with feed(site.admin), feed(site.admin):
            refused(site.admin.get("/v1/feed"), 429)
            with feed(other):
                refused(other.get("/v1/feed"), 503, "overloaded")
            wait_until(lambda: is_admitted(other), 10)


def is_admitted(client):
    headers = {"Authorization": f"Bearer {client.secret}"}
    with client.http.stream("GET", "/v1/feed", headers=headers) as answer:
        return answer.status_code == 200


def test_a_reader_is_told_when_the_log_has_gone_back(config):
    with Site(config, background=False) as site:
        player, services = site.admin.new_player(), site.services
        kept = site.pit.casino.head()
        with feed(site.admin) as live:
            play(site, 3, player)
            lost = site.pit.casino.head()
            next(event for event in events(live) if event["position"] == lost)
            tamper(config, f"DELETE FROM events WHERE @position > {kept}")
            reset = {"event": "reset", "id": str(kept), "data": f'{{"position":{kept}}}'}
            assert next(live) == reset
            with feed(site.admin, lost) as late:
                assert next(late) == reset

            grounds = Grounds("the disk failed")
            site.run(
                restore(site.pit, Call(THE_CONSOLE), services.signer, services.projector, grounds)
            )
            declared = next(block for block in live if "log_restored" in block["data"])
            assert declared["id"].endswith("-1")
        play(site, 5, player)
        # SQLite has used the lost positions again by now.
        with feed(site.admin, max(lost, positions(site)[-9]), topics="round.") as late:
            assert next(late)["event"] == "reset"
            assert next(late) == declared
        with feed(site.admin, declared["id"]) as resumed:
            assert next(events(resumed))["position"] > json.loads(declared["data"])["position"]


@contextmanager
def deaf_reader(url, key):
    """It asks for the whole log and reads none of it. Its buffers hold only a few kilobytes."""
    with socket.socket() as reader:
        reader.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1)
        reader.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 536)
        reader.connect(("127.0.0.1", httpx.URL(url).port))
        request = f"GET /v1/feed?after=0 HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {key}\r\n\r\n"
        reader.sendall(request.encode())
        assert reader.recv(12) == b"HTTP/1.1 200"
        yield reader


def test_a_reader_that_has_stopped_reading_loses_its_place(tmp_path, monkeypatch):
    monkeypatch.setattr(protocol, "STALL_SECONDS", 0.2)
    monkeypatch.setattr(log_watch, "MOST_READERS", 1)
    with Site(Config(tmp_path, Settings()), background=False) as site:
        player = site.admin.new_player()
        with deaf_reader(site.url, site.admin.secret):
            assert not is_admitted(site.admin)
            wait_until(lambda: play(site, 10, player) and is_admitted(site.admin), 30)


def test_a_deaf_reader_holds_up_neither_play_nor_other_readers_nor_shutdown(config, tmp_path):
    with Server(config, tmp_path / "log") as server:
        key = pitledger("keys", "create", "--role", "admin", "--name", "a", config=config).stdout
        admin = Staff.at(server.url, key.strip())
        with deaf_reader(server.url, admin.secret), feed(admin, topics="round.ended") as stream:
            played = play(None, 150, admin.new_player())
            assert [event["stream"] for event in islice(events(stream), 150)] == played
            assert server.stop() == 0
            assert list(events(stream)) == []
    # A drain that ran out of time would be logged as an error.
    assert "error" not in server.log.read_text()


def test_the_position_is_sent_in_place_of_events_until_the_key_is_revoked(site):
    key = ok(site.admin.post("/v1/keys", {"role": "support", "name": "a screen"}))
    with feed(Staff(site.admin.http, key["key"]), path="/v1/feed/position") as stream:
        positions = (json.loads(block["data"])["position"] for block in stream if "data" in block)
        assert next(positions) == site.pit.casino.head()
        play(site, 20)
        head = site.pit.casino.head()
        assert head in positions
        ok(site.admin.send("DELETE", f"/v1/keys/{key['id']}"))
        assert list(positions) == []
