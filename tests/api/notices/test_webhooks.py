import os
import shutil
import signal
from dataclasses import replace

import pytest

from infra.config.settings import Config, Settings
from tests.api.test_server import staff_of
from tests.support.client import ok, refused
from tests.support.metrics import scrape
from tests.support.notices import end_of, notices_of
from tests.support.processes import Server, free_port, pitledger, wait_until
from tests.support.proof import reasons
from tests.support.receiver import SECRET, Receiver
from tests.support.site import Clock, Site, tamper

WHY = {"reason": "asked for"}


@pytest.fixture
def receiver(monkeypatch):
    monkeypatch.setenv("HOOK_SECRET", SECRET)
    with Receiver() as running:
        yield running


def with_hooks(config, **hooks):
    return replace(config, settings=Settings(webhooks=hooks))


def write_settings(config, receiver):
    config.data.mkdir(exist_ok=True)
    text = f'[webhooks.hook]\nurl = "{receiver.url}"\nsecret_env = "HOOK_SECRET"\n'
    (config.data / "pitledger.toml").write_text(text)


def state_of(admin):
    return admin.items("/v1/webhooks")[0]


def kinds_of_alert(admin):
    return [alert["kind"] for alert in admin.items("/v1/alerts")]


def test_a_new_webhook_begins_at_the_end_and_can_be_sent_everything_again(config, receiver):
    with Site(config) as site:
        site.admin.new_player()
    with Site(with_hooks(config, hook=receiver.settings()), Clock("2026-01-01T13:00Z")) as site:
        admin = site.admin
        admin.new_player()
        notices = notices_of(admin)
        receiver.wait_for(notices[2:])
        middle = ok(admin.get("/v1/notices", limit=1))["cursor"]
        points = ({"cursor": "0"}, {"cursor": middle}, {"since": "2026-01-01T12:30:00Z"})
        for first, point in enumerate(points):
            receiver.taken.clear()
            ok(admin.post("/v1/webhooks/hook/resend", WHY | point))
            receiver.wait_for(notices[first:])
            wait_until(lambda: state_of(admin)["cursor"] == end_of(admin))
        refused(admin.post("/v1/webhooks/hook/resend", WHY), 422)
        refused(admin.post("/v1/webhooks/other/resend", WHY | points[0]), 404)
    assert reasons(config) == []


def test_a_receiver_that_is_down_for_days_misses_nothing_and_delays_nobody(config, receiver):
    clock, receiver.status = Clock(), 500
    with Receiver() as prompt, Receiver() as hung:
        hung.may_answer.clear()
        hooks = {"a": receiver.settings(), "b": prompt.settings(types=["payment.c"])}
        config = with_hooks(config, **hooks, c=hung.settings())
        with Site(config, clock) as site:
            admin = site.admin
            admin.new_player()
            prompt.wait_for(notices_of(admin, types="payment.c"))
            wait_until(lambda: state_of(admin)["state"] == "failing")
            clock.advance(hours=72)
            assert state_of(admin)["last_failure"] == "it answered 500"
            assert state_of(admin)["lag_seconds"] == 72 * 3600
            assert kinds_of_alert(admin) == ["webhook-lag"] * 2
            wait_until(lambda: scrape(admin.http).get(("webhook_lag_seconds", "a")) == 72 * 3600)
            # A later point must not skip what is still due.
            ok(admin.post("/v1/webhooks/a/resend", WHY | {"cursor": end_of(admin)}))
            site.services.projector.rebuild()
        receiver.status = 200
        with Site(config, clock) as site:
            site.admin.new_player()
            receiver.wait_for(notices_of(site.admin))
            prompt.wait_for(notices_of(site.admin, types="payment.c"))
            assert len(prompt.taken) == 2
            wait_until(lambda: state_of(site.admin)["lag_seconds"] == 0)
            wait_until(lambda: "webhook.advanced" in {each.event.topic for each in site.log()})


def test_retry_after_is_obeyed_and_410_waits_for_an_admin(tmp_path, receiver):
    config = with_hooks(Config(tmp_path, Settings()), hook=receiver.settings())
    receiver.answers = [(429, {"Retry-After": "1"}, b""), (410, {}, b"")]
    with Site(config) as site:
        site.admin.new_player()
        wait_until(lambda: state_of(site.admin)["state"] == "disabled")
    (first, old), (second, new) = receiver.tries
    assert second - first >= 1 and old["webhook-timestamp"] < new["webhook-timestamp"]
    with Site(config) as site:
        assert kinds_of_alert(site.admin) == ["webhook-disabled"] and not receiver.taken
        assert ok(site.admin.post("/v1/webhooks/hook/resume", WHY))["state"] == "ok"
        receiver.wait_for(notices_of(site.admin))


def test_play_after_a_failover_is_sent_and_an_old_cursor_finds_it(config, receiver):
    config, clock = with_hooks(config, hook=receiver.settings()), Clock()
    with Site(config, clock) as site:
        player, kept = site.admin.new_player(0), site.pit.casino.head()
        clock.advance(seconds=1)
        ok(site.admin.pay(player.id, "deposits", 1, key="same", reference="same"))
        receiver.wait_for(lost := notices_of(site.admin))
        cursor = end_of(site.admin)
    tamper(config, f"DELETE FROM events WHERE @position > {kept}")
    with Site(config, clock) as site:
        ok(site.admin.pay(player.id, "deposits", 2, key="same", reference="same"))
        refused(site.admin.get("/v1/notices", cursor=cursor), 422)
        receiver.wait_for(lost + notices_of(site.admin))
    assert pitledger("restore", "--reason", "failover", config=config).returncode == 0
    with Site(config, clock) as site:
        types = [each["type"] for each in notices_of(site.admin, cursor, types="payment.,log.")]
        assert types == ["payment.requested", "payment.confirmed", "log.restored"]


def test_a_restored_backup_keeps_its_ids_and_sends_the_restore(config, receiver, tmp_path):
    config, backup = with_hooks(config, hook=receiver.settings()), tmp_path / "backup.zip"
    with Site(config) as site:
        site.admin.new_player()
        kept, cursor = notices_of(site.admin), end_of(site.admin)
    assert pitledger("backup", "--out", backup, config=config).returncode == 0
    new = Config(tmp_path / "new", config.settings)
    new.data.mkdir()
    for name in ("master.key", "signing.key"):
        shutil.copy(config.data / name, new.data)
    assert pitledger("restore", backup, "--reason", "fire", config=new).returncode == 0
    with Site(new) as site:
        [restored] = notices_of(site.admin, cursor, types="log.")
        receiver.wait_for([*kept, restored])


def test_another_server_goes_on_after_a_kill_and_alerts_come_once(config, receiver, tmp_path):
    write_settings(config, receiver)
    with Server(config, tmp_path / "a.log") as first:
        admin = staff_of(first, config)
        admin.new_player()
        stop = {"scope": "all", "enabled": False, "reason": "private words"}
        ok(admin.send("PUT", "/v1/switches", json=stop))
        wait_until(lambda: "alert.raised" in str(receiver.taken))
        with Server(config, tmp_path / "b.log") as second:
            admin = type(admin).at(second.url, admin.secret)
            receiver.may_answer.clear()
            admin.new_player()
            wait_until(lambda: len(receiver.tries) > len(receiver.taken))
            os.killpg(first.process.pid, signal.SIGKILL)
            receiver.may_answer.set()
            wait_until(lambda: scrape(admin.http).get(("alerts", "play-stopped", "critical")))
            ok(admin.send("PUT", "/v1/switches", json=stop | {"enabled": True}))
            wait_until(lambda: "alert.cleared" in str(receiver.taken))
            receiver.wait_for(notices_of(admin))
            raised, cleared = notices_of(admin, types="alert.")
            assert raised["data"] == cleared["data"] and "private" not in str(raised)


def test_a_missing_secret_stops_the_server_with_one_line(tmp_path, receiver, monkeypatch):
    write_settings(config := Config(tmp_path, Settings()), receiver)
    monkeypatch.delenv("HOOK_SECRET")
    done = pitledger("serve", "--port", free_port(), config=config)
    [line] = done.stderr.splitlines()
    assert done.returncode == 2 and "webhooks.hook.secret_env" in line
