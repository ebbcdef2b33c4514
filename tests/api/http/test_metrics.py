import os
import signal

import httpx
import pytest

from api.http import health_metrics
from domain.house.logbook import LogVerified
from infra.commands.custody import enter_in_logbook
from infra.config.settings import Config, Settings
from projections.tree.signer import SignerStopped
from tests.api.test_server import children, staff_of
from tests.support.client import Player, refused
from tests.support.metrics import scrape
from tests.support.postgres import Postgres
from tests.support.processes import Server, pitledger, wait_until
from tests.support.proof import note_of, play
from tests.support.site import Site, tamper


def test_any_worker_counts_for_all_even_after_one_is_killed(tmp_path):
    config = Config(tmp_path, Settings())
    with Server(config, tmp_path / "log", "--workers", "2") as server:
        player = staff_of(server, config).new_player()
        bets = "request_seconds_count", "POST", "/v1/rounds", "201"
        commands = scrape(player.http)["commit_batch_size_sum",]

        def on_a_new_connection():
            return httpx.Client(base_url=server.url, trust_env=False, timeout=60)

        play(None, 3, player)
        player.http.close()
        # While the first process is stopped, only the other worker can answer.
        server.process.send_signal(signal.SIGSTOP)
        try:
            with on_a_new_connection() as http:
                play(None, 4, Player(http, player.secret, player.id, player.session))
                assert scrape(http)[bets] == 7
        finally:
            server.process.send_signal(signal.SIGCONT)
        for child in children(server):
            os.kill(child, signal.SIGKILL)
        with on_a_new_connection() as http:
            wait_until(lambda: "process died" in server.log.read_text())
            found = scrape(http)
        assert found[bets] == 7 and found["commit_batch_size_sum",] >= commands + 7
        assert found["commit_seconds_sum",] > 0 and found["queue_depth", "commands"] == 0


def test_a_routes_errors_are_counted_from_zero_so_that_the_first_is_an_increase(tmp_path):
    def fail(*_):
        raise ZeroDivisionError

    with Site(Config(tmp_path, Settings()), background=False) as site:
        player, found = site.admin.new_player(), scrape(site.admin.http)
        for status in ("500", "503"):
            assert found["request_seconds_count", "POST", "/v1/rounds", status] == 0
            assert found["request_seconds_count", "other", "other", status] == 0
        site.pit.casino.append = fail
        refused(player.bet(), 500, "internal-error")
        assert scrape(site.admin.http)["request_seconds_count", "POST", "/v1/rounds", "500"] == 1


def test_labels_are_bounded_and_name_nobody(shared_site):
    player = shared_site.admin.new_player()
    for number in range(20):
        player.get(f"/nowhere/{number}")
        player.get(f"/v1/rounds/{number:032}")
    player.send("PATCH", f"/v1/players/{player.id}")
    found = scrape(player.http)
    assert found["request_seconds_count", "other", "other", "404"] == 20
    assert found["request_seconds_count", "other", "other", "405"] == 1
    assert found["request_seconds_bucket", "+Inf", "GET", "/v1/rounds/{round_id}", "404"] == 20
    assert player.id not in str(found) and "nowhere" not in str(found)


def test_lags_and_alarms_follow_the_log(config, monkeypatch):
    monkeypatch.setattr(health_metrics, "FRESH_SECONDS", 0)
    monkeypatch.setattr(health_metrics, "PATIENCE_SECONDS", 60)

    def read(*names):
        found = scrape(site.admin.http)
        return [found[name,] for name in names]

    lags = [
        f"{who}_lag_{unit}" for who in ("projector", "signer") for unit in ("events", "seconds")
    ]
    alarms = ("signer_stopped", "verification_failed", "verification_age_seconds", "restores")
    with Site(config, background=False) as site:
        play(site, 2)
        site.clock.advance(seconds=90)
        head = site.pit.casino.head()
        assert read(*lags, *alarms) == [head, 90, head, 90, 0, 0, 90, 0]

        site.run(enter_in_logbook(site.pit, LogVerified(1, 1, 1, "a card is wrong")))
        site.clock.advance(seconds=5)
        site.services.projector.catch_up()
        note_of(site)
        assert read(*lags, *alarms) == [0, 0, 0, 0, 0, 1, 5, 0]

        tamper(config, f"DELETE FROM events WHERE @position > {head}")
        with pytest.raises(SignerStopped):
            site.services.signer.sign()
        assert read("signer_stopped") == [1]
        assert pitledger("restore", "--reason", "lost", config=config).returncode == 0
        assert read("signer_stopped", "restores") == [0, 1]


def test_it_answers_while_the_database_is_down(postgres_binaries, tmp_path):
    with Postgres(postgres_binaries) as postgres:
        config = Config(tmp_path, Settings(), postgres.new_database())
        with Site(config, background=False) as site:
            wait_until(lambda: scrape(site.admin.http)["store_up",])
            postgres.stop()
            wait_until(lambda: not scrape(site.admin.http)["store_up",])
            found = scrape(site.admin.http)
            assert found["signer_stopped",] == 0 and ("projector_lag_events",) not in found
            postgres.start()
            wait_until(lambda: scrape(site.admin.http)["store_up",])
