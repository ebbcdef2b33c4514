"""Reports and odds run beside the process that takes bets, and only while someone wants them."""

import asyncio
import os
import select
import signal
import socket
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import httpx
import pytest

from api.bootstrap import open_services, prepare
from api.http import downloads, odds_queue
from api.http.app import create_app
from domain.games.catalogue import CATALOGUE
from domain.refusals import BadInput
from infra.commands.house import create_key
from infra.config.settings import Config, Settings
from infra.odds import house_edges, par_sheets
from infra.runner.callers import THE_CONSOLE, Call
from infra.system import worker_pool
from infra.system.errors import Unavailable
from infra.system.ids import SECRET
from infra.system.worker_pool import WORKERS, JobFailed, WorkerPool
from tests.support.client import Staff, ok, refused
from tests.support.processes import Server, pitledger, wait_until
from tests.support.site import Clock, Site
from tests.support.worker_jobs import fail, linger, refuse

STATEMENT = "/v1/reports/statement?period=ltd"
VARIANT = {"baccarat": {"rules": {"pays": {"tie": "9:1"}}}}
SLOW_VARIANT = '[games.poker-oasis.rules.pays]\nroyal_flush = "200:1"\n'


def is_running(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    return False


def workers_of(parent):
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            is_child = (folder / "stat").read_text().rpartition(") ")[2].split()[1] == str(parent)
            if is_child and b"worker_process" in (folder / "cmdline").read_bytes():
                found.append(int(folder.name))
    return found


def ask_without_reading(url, client, path):
    address = httpx.URL(url)
    connection = socket.create_connection((address.host, address.port))
    head = f"GET {path} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {client.secret}\r\n\r\n"
    connection.sendall(head.encode())
    return connection


def bet_on_baccarat(player, rounds):
    for _ in range(rounds):
        ok(player.bet(game="baccarat", bets=[{"spot": "banker", "amount": 100}]))


@pytest.fixture
def pool():
    with closing(WorkerPool()) as made:
        yield made


@pytest.fixture
def no_cache(tmp_path, monkeypatch):
    (tmp_path / "cache").write_text("a file where the folder should be")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def test_a_worker_is_reused_until_it_dies_or_has_long_been_idle(pool, monkeypatch):
    first = asyncio.run(pool.run(os.getpid))
    assert asyncio.run(pool.run(os.getpid)) == first != os.getpid()
    with pytest.raises(Unavailable):
        asyncio.run(pool.run(partial(os.kill, first, signal.SIGKILL)))
    monkeypatch.setattr(worker_pool, "IDLE_SECONDS", 0.01)
    second = asyncio.run(pool.run(os.getpid))
    wait_until(lambda: not is_running(second))


def test_a_refusal_comes_back_as_it_was_and_a_fault_with_its_traceback(pool):
    with pytest.raises(BadInput, match="day: is wrong") as refusal:
        asyncio.run(pool.run(refuse))
    assert (refusal.value.field, refusal.value.code) == ("day", "invalid-input")
    with pytest.raises(JobFailed, match=r"(?s)worker_jobs.*ZeroDivisionError"):
        asyncio.run(pool.run(fail))


def test_a_cancelled_job_ends_its_process_and_leaves_no_file(pool, tmp_path):
    async def cancel():
        job = asyncio.create_task(pool.run(partial(linger, tmp_path)))
        (mark,) = await asyncio.to_thread(wait_until, lambda: list(tmp_path.iterdir()))
        assert mark.exists()
        job.cancel()
        await asyncio.wait([job])
        return mark

    mark = asyncio.run(cancel())
    wait_until(lambda: not is_running(mark.name))
    assert not mark.exists()


def test_a_player_who_floods_and_hangs_up_keeps_nobody_waiting(tmp_path, monkeypatch):
    marks, run, slow = tmp_path / "marks", WORKERS.run, set()
    marks.mkdir()

    def run_slowly_for_some(job, file):
        is_slow = any(player in repr(job) for player in slow)
        return run(partial(linger, marks) if is_slow else job, file)

    monkeypatch.setattr(WORKERS, "run", run_slowly_for_some)
    monkeypatch.setattr(downloads, "MOST_WAITING", 6)
    with Site(Config(tmp_path / "data", Settings())) as site:
        admin = site.admin
        greedy, second, third = (admin.new_player() for _ in range(3))
        slow.update([greedy.id, second.id])
        # Another session gives no more room.
        sessions = [greedy, admin.sign_in(greedy.id)] * 16
        held = [ask_without_reading(site.url, each, STATEMENT) for each in sessions]

        def answered():
            return select.select(held, [], [], 0)[0]

        wait_until(lambda: len(answered()) == 32 - downloads.MOST_FOR_A_PLAYER)
        for connection in answered():
            held.remove(connection)
            with connection:
                assert connection.recv(12) == b"HTTP/1.1 429"
        held += [ask_without_reading(site.url, second, STATEMENT) for _ in range(3)]
        wait_until(answered)
        refused(third.send("GET", STATEMENT), 429, "too-many-requests")
        (mark,) = wait_until(lambda: list(marks.iterdir()))
        assert ok(admin.get("/v1/reports/liability", period="ltd"))["rows"]

        for connection in reversed(held):
            connection.close()
        slow.clear()
        wait_until(lambda: not is_running(mark.name))
        assert ok(greedy.send("GET", STATEMENT))["rows"]


def test_one_key_cannot_take_all_of_staffs_room(tmp_path, monkeypatch):
    run = WORKERS.run

    def run_but_never_a_journal(job, file):
        return asyncio.Event().wait() if "journal" in repr(job) else run(job, file)

    monkeypatch.setattr(WORKERS, "run", run_but_never_a_journal)
    with Site(Config(tmp_path, Settings())) as site:
        auditor, most = site.admin.with_role("auditor"), downloads.MOST_FOR_A_KEY
        held = [
            ask_without_reading(site.url, auditor, "/v1/reports/journal") for _ in range(most + 1)
        ]
        (turned_away,) = wait_until(lambda: select.select(held, [], [], 0)[0])
        assert turned_away.recv(12) == b"HTTP/1.1 429"
        ok(site.admin.get("/v1/reports/revenue"))
    # The server stopped without waiting for them.
    held.remove(turned_away)
    assert {each.recv(12) for each in held} == {b"HTTP/1.1 503"}
    for connection in (*held, turned_away):
        connection.close()


def test_an_app_in_process_makes_reports_by_its_own_clock(config):
    async def ask():
        async with open_services(config, Clock("2031-05-06T07:00:00Z")) as services:
            await prepare(services)
            _, key = await create_key(services.pit, Call(THE_CONSOLE), "admin", "tests")
            transport = httpx.ASGITransport(create_app(services))
            async with httpx.AsyncClient(transport=transport, base_url="http://app") as client:
                headers = {"Authorization": f"Bearer {key}"}
                return ok(await client.get("/v1/reports/revenue", headers=headers))

    report = asyncio.run(ask())
    assert (report["to"], report["made_at"]) == ("2031-05-05", "2031-05-06T07:00:00.000Z")


def test_a_variants_odds_are_worked_out_once_and_elsewhere(tmp_path, no_cache, monkeypatch):
    analyses, run = [], WORKERS.run

    def note(job, file=None, *, reuse=True):
        analyses.extend([] if reuse else [job])
        return run(job, file, reuse=reuse)

    monkeypatch.setattr(WORKERS, "run", note)
    monkeypatch.setattr(par_sheets, "analyse", lambda _: pytest.fail("analysed beside the bets"))
    monkeypatch.setattr(odds_queue, "BRIEF_WAIT_SECONDS", 0)
    config = Config(tmp_path / "data", Settings(games=VARIANT))
    with Site(config) as site:
        bet_on_baccarat(site.admin.new_player(), 100)
        assert [alert["kind"] for alert in site.admin.items("/v1/alerts")] == ["odds-pending"]
        (point,) = ok(site.admin.get("/v1/games/baccarat/returns", currency="EUR"))["series"]
        (row,) = site.report("game-performance")["rows"]
        assert point["theoretical_percent"] == row["theoretical_percent"] == 98.9421
        assert site.admin.items("/v1/alerts") == []
    with Site(config) as restarted:
        assert restarted.report("game-performance")["rows"] == [row]
    assert len(analyses) == 1


def test_a_command_works_odds_out_once_without_a_cache(no_cache, monkeypatch):
    analyses, analyse = [], par_sheets.analyse
    monkeypatch.setattr(par_sheets, "analyse", lambda rules: analyses.append(1) or analyse(rules))
    monkeypatch.setattr(house_edges, "_analysed", {})
    variant = Settings(games=VARIANT).rule_sets()["baccarat"]
    assert (
        house_edges.house_edges_for(variant)
        == house_edges.house_edges_for(variant)
        != house_edges.house_edges_for(CATALOGUE["baccarat"])
    )
    assert len(analyses) == 1


def test_workers_end_with_their_caller_and_with_the_server(tmp_path, no_cache):
    config = Config(tmp_path / "data", Settings())
    config.data.mkdir()
    (config.data / "pitledger.toml").write_text(SLOW_VARIANT)

    def keep_busy():
        """Gives the request, and the workers that made its report and are analysing for it."""
        request = ask_without_reading(server.url, admin, "/v1/reports/game-performance?to=today")
        wait_until(lambda: len(workers_of(server.process.pid)) == 2)
        return request, workers_of(server.process.pid)

    with Server(config, tmp_path / "log") as server:
        made = pitledger("keys", "create", "--role", "admin", "--name", "a", config=config)
        admin = Staff.at(server.url, SECRET.search(made.stdout)[0])
        player = admin.new_player()
        opened = ok(player.bet(game="poker-oasis", bets=[{"spot": "ante", "amount": 100}]))
        ok(player.act(opened, "fold"))
        assert workers_of(server.process.pid) == []

        keep_busy()[0].close()
        wait_until(lambda: len(workers_of(server.process.pid)) == 1)
        assert not (config.data / "cache").exists()

        request, workers = keep_busy()
        with request:
            assert server.stop() == 0
            assert request.recv(12) == b"HTTP/1.1 503"
        assert not any(map(is_running, workers))

        server.start()
        request, workers = keep_busy()
        with request:
            server.kill()
            wait_until(lambda: not any(map(is_running, workers)))
        assert not (config.data / "cache").exists()
