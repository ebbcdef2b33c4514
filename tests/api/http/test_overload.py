"""Every way in is bounded, and a server that is told to stop finishes what it has begun."""

import json
import signal
import socket
import sqlite3
import sys
import threading
import time
from collections import Counter
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPResponse
from urllib.parse import urlsplit

import pytest

from api.http import protocol
from infra.config.settings import Config, Settings
from infra.runner import queues
from infra.system import threads
from tests.api.test_server import staff_of
from tests.support.client import fresh, ok
from tests.support.metrics import scrape
from tests.support.processes import PITLEDGER, Server, wait_until
from tests.support.proof import play
from tests.support.site import sql

BET = {"game": "baccarat", "bets": [{"spot": "banker", "amount": 100}], "client_seed": "s"}


def request(secret, path, body=None):
    content = json.dumps(body) if body else ""
    return (
        f"{'POST' if body else 'GET'} {path} HTTP/1.1\r\nHost: casino\r\n"
        f"Authorization: Bearer {secret}\r\nIdempotency-Key: {fresh()}\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(content)}\r\n\r\n{content}"
    ).encode()


def answer_on(connection):
    with closing(HTTPResponse(connection)) as answer:
        answer.begin()
        assert bool(answer.headers["Retry-After"]) is (answer.status in (429, 503))
        return answer.status, json.loads(answer.read()).get("code")


@pytest.fixture
def send():
    """Sends bytes on a connection of their own, and does not wait for the answer."""
    with ExitStack() as opened:

        def send(server, data=b""):
            address = "127.0.0.1", urlsplit(server.url).port
            connection = opened.enter_context(socket.create_connection(address, timeout=60))
            connection.sendall(data)
            return connection

        yield send


@contextmanager
def commits_held_up(config):
    with closing(sqlite3.connect(config.data / "events.db", timeout=60)) as database:
        database.execute("BEGIN IMMEDIATE")
        yield


def wait_for_depth(client, queue, depth):
    wait_until(lambda: scrape(client.http)["queue_depth", queue] == depth)


def test_a_real_server_turns_away_what_it_has_no_room_for_and_then_drains(send, tmp_path):
    config = Config(tmp_path, Settings())
    with_few_files = ("bash", "-c", 'ulimit -n 456; exec "$0" serve "$@"', PITLEDGER)
    with Server(config, tmp_path / "log", command=with_few_files) as server:
        admin = staff_of(server, config)
        player = admin.new_player()
        table = ok(player.post("/v1/tables"))["id"]
        idle = [send(server) for _ in range(260)]
        assert answer_on(idle[-1]) == (503, "overloaded")
        assert scrape(admin.http)["connections_turned_away_total",] >= 60
        for connection in idle:
            connection.close()
        wait_until(lambda: scrape(admin.http)["connections",] == 1)

        streams = [
            send(server, request(admin.secret, "/v1/feed")),
            send(server, request(player.secret, f"/v1/tables/{table}/stream")),
        ]
        assert [stream.recv(12) for stream in streams] == [b"HTTP/1.1 200"] * 2
        player = admin.new_player()
        with commits_held_up(config):
            bets = [send(server, request(player.secret, "/v1/rounds", BET)) for _ in range(128)]
            wait_for_depth(admin, "commands", 128)
            one_more = send(server, request(player.secret, "/v1/rounds", BET))
            assert answer_on(one_more) == (429, "too-many-requests")
            server.process.terminate()
            for stream in streams:
                assert stream.makefile("rb").read().endswith(b"\r\n0\r\n\r\n")
            assert server.process.poll() is None
        assert Counter(map(answer_on, bets)) == {(201, None): 128}
        assert server.process.wait(30) == 0
    assert sql(config, "SELECT count(*) FROM events WHERE topic = 'round.ended'") == [(128,)]
    assert "Traceback" not in server.log.read_text()


def test_commands_are_bounded_in_number_and_in_time(shared_site, send, monkeypatch):
    site, players = shared_site, [shared_site.admin.new_player() for _ in range(3)]
    first, second, third = (request(each.secret, "/v1/rounds", BET) for each in players)
    monkeypatch.setattr(queues, "MOST_WAITING", 2)
    monkeypatch.setattr(queues, "LONGEST_WAIT_SECONDS", 0.1)
    with commits_held_up(site.config):
        taken = [send(site, first)]
        wait_for_depth(site.admin, "commands", 1)
        assert answer_on(send(site, request(players[0].secret, "/v1/rounds", BET)))[0] == 503
        taken.append(send(site, second))
        wait_for_depth(site.admin, "commands", 2)
        assert answer_on(send(site, third)) == (503, "overloaded")
    assert list(map(answer_on, taken)) == [(201, None)] * 2
    assert [len(each.items("/v1/rounds")) for each in players] == [1, 1, 0]


def test_reads_and_unknown_tokens_are_bounded_and_bets_go_past_them(shared_site, send, monkeypatch):
    site, player, disk = shared_site, shared_site.admin.new_player(), threading.Event()
    play(site, 1, player)
    load = site.pit.casino.load

    def load_slowly(*arguments):
        if threading.current_thread().name.startswith("reader"):
            disk.wait(60)
        return load(*arguments)

    def stranger():
        return request(f"plt_{fresh()}{fresh()}", "/v1/me")

    monkeypatch.setattr(site.pit.casino, "load", load_slowly)
    monkeypatch.setattr(threads, "MOST_WAITING", 50)
    monkeypatch.setattr(threads, "LONGEST_WAIT_SECONDS", 0.2)
    try:
        waiting = [send(site, stranger()) for _ in range(60)]
        wait_for_depth(player, "reads", 50)
        for path in (f"/v1/players/{player.id}", "/v1/rounds", "/v1/log/checkpoint", "/readyz"):
            assert answer_on(send(site, request(player.secret, path))) == (503, "overloaded")
        assert answer_on(send(site, stranger())) == (503, "overloaded")
        play(site, 1, player)
        disk.wait(0.3)
    finally:
        disk.set()
    # Beyond the ten that found no room, those that had no thread have waited too long.
    answers = Counter(map(answer_on, waiting))
    assert answers[503, "overloaded"] > 10 and answers[401, "unauthenticated"]


def test_a_request_that_came_to_a_frozen_server_is_not_late(tmp_path, send):
    impatient = (
        "import api.cli.main, api.http.protocol;"
        "api.http.protocol.ARRIVAL_SECONDS = 3;"
        "api.cli.main.main()"
    )
    with Server(
        None, tmp_path / "log", command=(sys.executable, "-c", impatient, "serve")
    ) as server:
        connection = send(server)
        time.sleep(0.5)
        server.process.send_signal(signal.SIGSTOP)
        time.sleep(3)
        connection.sendall(b"GET /healthz HTTP/1.1\r\nHost: casino\r\n\r\n")
        server.process.send_signal(signal.SIGCONT)
        assert answer_on(connection) == (200, None)


def test_a_request_that_never_ends_is_cut_off(shared_site, send, monkeypatch):
    site, whole = shared_site, request(shared_site.admin.new_player().secret, "/v1/rounds", BET)
    endless = send(site, b"GET / HTTP/1.1\r\nPadding: " + b"x" * 2 * protocol.LARGEST_HEAD_BYTES)
    assert answer_on(endless) == (431, "too-large")

    monkeypatch.setattr(protocol, "ARRIVAL_SECONDS", 0.5)
    stream, used = send(site, request(site.admin.secret, "/v1/feed")), send(site, whole)
    assert answer_on(used) == (201, None)
    used.sendall(b"\r\n")
    for connection in (used, send(site), send(site, whole[:40]), send(site, whole[:-5])):
        assert answer_on(connection) == (408, "request-timeout")
        assert connection.recv(1) == b""
    # A request that did arrive may take as long as it likes.
    site.admin.new_player(0)
    assert any(b"account.opened" in line for line in stream.makefile("rb"))
