"""A stopped signer is an alert on every server, for exactly as long as it is stopped."""

import shutil
from dataclasses import replace

import pytest

from domain.events import Change
from domain.house.logbook import LOGBOOK, AlarmCleared, Logbook
from infra.config.settings import Config, Settings
from infra.runner.callers import THE_HOUSE, Call
from infra.runner.pit import Command
from projections.processes.signing import Signing
from tests.support.client import ok, refused
from tests.support.proof import reasons
from tests.support.site import Site


def another(site, folder):
    folder.mkdir()
    for name in ("master.key", "signing.key"):
        shutil.copy(site.config.data / name, folder)
    return Site(replace(site.config, data=folder), site.clock, background=False)


def sign(site):
    """The signer's first turn after a start."""
    site.run(Signing(site.pit, site.services.signer).keep_up())


def damage(site):
    (site.config.data / "signer.json").write_text("{")


def mend(site):
    (site.config.data / "signer.json").unlink()


def alarms(site):
    found = site.admin.items("/v1/alerts")
    return [alert["detail"] for alert in found if alert["kind"] == "signer-stopped"]


@pytest.fixture
def alone(tmp_path):
    with Site(Config(tmp_path / "data", Settings()), background=False) as site:
        yield site


def test_each_servers_alarm_stands_everywhere_until_that_server_is_mended(postgres, tmp_path):
    config = Config(tmp_path / "a", Settings(), postgres.new_database())
    with Site(config, background=False) as a, another(a, tmp_path / "b") as b:
        signing, key = Signing(a.pit, a.services.signer), a.config.data / "signing.key"
        key.rename(tmp_path / "mislaid")
        a.run(signing.keep_up())
        a.clock.advance(hours=48)
        sign(b)
        assert len(alarms(a)) == 1 and alarms(b) == alarms(a)

        damage(b)
        sign(b)
        assert len(alarms(a)) == len(alarms(b)) == 2
        (tmp_path / "mislaid").rename(key)
        a.run(signing.keep_up())
        assert len(alarms(a)) == 1 and "is damaged" in alarms(a)[0]
        mend(b)
        sign(b)
        assert alarms(a) == alarms(b) == []
        kinds = [row["kind"] for row in a.admin.items("/v1/significant-events", kind="signer")]
        assert kinds == ["signer-resumed"] * 2 + ["signer-stopped"] * 2
    assert reasons(config) == []


def test_a_server_that_is_mended_under_another_name_clears_its_alarm(alone, monkeypatch):
    damage(alone)
    sign(alone)
    mend(alone)
    assert alarms(alone)
    monkeypatch.setattr("socket.gethostname", lambda: "a-new-container")
    sign(alone)
    assert alarms(alone) == [] and not (alone.config.data / "alarm.id").exists()


def test_an_admin_dismisses_the_alarm_of_a_server_that_is_gone(alone):
    path, why = "/v1/log/alarms/dismiss", {"reason": "the machine was retired"}
    refused(alone.admin.post(path, why), 409, "no-alarm")
    damage(alone)
    sign(alone)
    refused(alone.admin.with_role("operator").post(path, why), 403)
    ok(alone.admin.post(path, why))
    # A signer that is still stopped says so again.
    sign(alone)
    mend(alone)
    assert alarms(alone)
    ok(alone.admin.post(path, why))
    assert alarms(alone) == []
    told = alone.admin.items("/v1/significant-events", kind="alarm-dismissed")
    assert [row["reason"] for row in told] == [why["reason"]] * 2
    assert reasons(alone.config) == []


def test_clearing_an_alarm_that_was_never_raised_does_not_verify(alone):
    async def decide(work):
        await work.find(Logbook, LOGBOOK)
        work.record(Change(LOGBOOK, [AlarmCleared("a" * 32, None)]))

    alone.run(alone.pit.execute(Call(THE_HOUSE), Command("log.clear_alarm", LOGBOOK), decide))
    assert reasons(alone.config) == ["this signer has no alarm to clear"]


def test_a_damaged_state_file_refuses_a_receipt_as_a_stopped_signer(alone):
    round_ = alone.deal(player := alone.admin.new_player(), "A 9 T 9")
    damage(alone)
    for path in (f"/v1/rounds/{round_['id']}/receipt", "/v1/log/checkpoint"):
        detail = refused(player.get(path), 503, "signer-stopped")["detail"]
        assert str(alone.config.data) not in detail
