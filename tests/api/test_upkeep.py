"""Outages, large wagers and checks of the program's files are significant events."""

import os
import signal
import subprocess
from contextlib import closing

from infra.commands import outages
from infra.commands.outages import OutageWatch
from infra.commands.program_check import ProgramCheck
from infra.config.settings import Config, Settings
from infra.system.errors import Unavailable
from infra.system.program_files import PACKAGES, PROGRAM_ROOT
from tests.support.client import Staff, ok
from tests.support.processes import Server, pitledger
from tests.support.proof import reasons
from tests.support.site import Site


def told(admin, kind, *names):
    events = admin.items("/v1/significant-events", kind=kind)
    return [tuple(each[name] for name in names) for each in reversed(events)]


def test_a_crash_is_an_outage_and_a_quick_restart_is_not(config, tmp_path):
    key = pitledger("keys", "create", "--role", "admin", "--name", "a", config=config).stdout
    with Server(config, tmp_path / "log") as server:
        os.killpg(server.process.pid, signal.SIGKILL)
        server.process.wait()
        server.start()
        server.stop()
        server.start()
        admin = Staff.at(server.url, key.strip())
        [(first_run,), _, _] = told(admin, "start", "subject")
        assert told(admin, "outage", "subject", "reason") == [
            (first_run, "the server ended without stopping cleanly")
        ]
        digest = pitledger("program").stdout.strip()
        assert told(admin, "program", "kind", "after") == [("program-check", digest)] * 3
    assert reasons(config) == []


def test_a_long_stop_and_a_failing_store_are_outages(shared_site, monkeypatch):
    pit, data = shared_site.pit, shared_site.config.data
    OutageWatch(pit, data, "a" * 32).close()
    shared_site.clock.advance(minutes=5)

    async def fail():
        raise Unavailable("store-unavailable", "the database failed to answer")

    with (
        closing(OutageWatch(pit, data, "b" * 32)),
        closing(OutageWatch(pit, data, "c" * 32)) as watch,
    ):
        shared_site.run(watch.record_earlier_runs())
        monkeypatch.setitem(outages.LEAST_SECONDS, "store", 0)
        with monkeypatch.context() as failing:
            failing.setattr(pit, "check_ready", fail)
            shared_site.run(watch.beat())
        shared_site.run(watch.beat())
    [stop, store] = told(shared_site.admin, "outage", "reason", "after")
    assert stop == ("the server was stopped", "back after 300 seconds")
    assert store[0] == "the log took no commands"


def test_a_changed_file_is_found_the_next_day(shared_site, tmp_path):
    def alerts():
        found = ok(shared_site.admin.get("/v1/alerts"))["items"]
        return [each["detail"] for each in found if each["kind"] == "program-check-failed"]

    (file := tmp_path / "domain" / "game.py").parent.mkdir()
    file.write_text("honest")
    check = ProgramCheck(shared_site.pit, "one", tmp_path)
    shared_site.run(check.run_if_due())
    file.write_text("crooked")
    shared_site.run(check.run_if_due())
    assert alerts() == []
    shared_site.clock.advance(hours=24)
    shared_site.run(check.run_if_due())
    assert "domain/game.py" in alerts()[0]

    file.write_text("upgraded")
    shared_site.run(ProgramCheck(shared_site.pit, "one", tmp_path).run_if_due())
    kinds = [kind for (kind,) in told(shared_site.admin, "program", "kind")]
    assert (kinds, alerts()) == (["program-check", "program-check-failed", "program-changed"], [])


def test_a_program_that_is_not_the_approved_one_fails_from_the_start(tmp_path):
    with Site(Config(tmp_path, Settings(program_digest="A" * 64))) as site:
        site.run(ProgramCheck(site.pit, "one").run_if_due())
        assert told(site.admin, "program", "kind", "before") == [("program-check-failed", "a" * 64)]


def test_the_digest_can_be_worked_out_without_the_program():
    files = f"find {' '.join(PACKAGES)} -type f ! -path '*/__pycache__/*'"
    command = f"{files} | LC_ALL=C sort | xargs sha256sum | sha256sum"
    digest = subprocess.check_output(command, shell=True, cwd=PROGRAM_ROOT, text=True).split()[0]
    assert pitledger("program", "--expect", digest).returncode == 0
    assert pitledger("program", "--expect", "0" * 64).returncode == 1


def test_a_round_is_a_large_wager_once_its_stakes_reach_the_threshold(tmp_path):
    settings = Settings(
        thresholds={"large_wager": 2000}, currency_thresholds={"DKK": {"large_wager": 9000}}
    )
    with Site(Config(tmp_path, settings)) as site:
        player, dane = site.admin.new_player(), site.admin.new_player(currency="DKK")
        player.finish(site.deal(player, amount=1900))
        dane.finish(site.deal(dane, amount=2000))
        doubled = ok(player.act(site.deal(player, "5 789 6 T", 1000), "double"))
        large = player.finish(site.deal(player, amount=2000))
        assert told(site.admin, "large-wager", "subject", "amount") == [
            (doubled["id"], 2000),
            (large["id"], 2000),
        ]
