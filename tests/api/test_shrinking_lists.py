"""What the log has stays valid when ISO 4217 or the zone database no longer has it."""

from dataclasses import replace
from zoneinfo import ZoneInfoNotFoundError

import pytest

from domain.accounts.account import register as opening
from domain.events import Change
from domain.money import Currency
from infra.commands.dealing import new_seed
from infra.config.currencies import _EXPONENTS
from infra.config.settings import Config, Settings, read_settings
from infra.runner.callers import THE_CONSOLE, Call
from infra.runner.pit import Command
from infra.system.errors import SetupError
from tests.support.client import fresh, ok, refused
from tests.support.format_1 import store_account
from tests.support.processes import pitledger
from tests.support.proof import reasons
from tests.support.site import Site

# The real table has no HRK.
IN_KUNA = """
duty = [{ from = 2020-01-01, percent = 20, currency = "HRK" }]
currency_thresholds.HRK.large_win = 500
currency_limits.HRK.max = 90000
protection.limits.HRK.deposit.day = 7000
games.local = { based_on = "baccarat", currency_limits.HRK.max = 700 }
"""


def register(site, external_id, currency):
    return site.admin.post("/v1/players", {"external_id": external_id, "currency": currency})


def with_settings(config, text):
    config.data.mkdir(exist_ok=True)
    (config.data / "pitledger.toml").write_text(text)
    return replace(config, settings=read_settings(config.data))


@pytest.fixture
def on_sqlite(tmp_path):
    return Config(tmp_path / "data", Settings())


def test_an_account_in_a_withdrawn_currency_goes_on(config):
    player = store_account(config, "old", Currency("HRK", 2))
    with Site(with_settings(config, IN_KUNA)) as site:
        assert ok(register(site, "old", "HRK"), 200)["id"] == player
        refused(register(site, "old", "EUR"), 409, "player-exists")
        assert ok(register(site, "new", "HRK"), 201)["exponent"] == 2
        refused(register(site, "other", "DEM"), 422)
        refused(site.admin.pay(player, "deposits", 7001), 409, "limit-exceeded")
        ok(site.admin.pay(player, "deposits", 7000))
        ok(site.admin.sign_in(player).bet())
        assert len(site.admin.items("/v1/players", currency="HRK")) == 2
        ok(site.admin.get("/v1/figures", currency="HRK"))
    assert reasons(config) == []


def test_published_settings_go_on_and_their_backup_restores(on_sqlite, monkeypatch, tmp_path):
    with monkeypatch.context() as earlier:
        earlier.setitem(_EXPONENTS, "HRK", 2)
        with Site(config := with_settings(on_sqlite, IN_KUNA)):
            pass
    backup, restored = tmp_path / "backup.zip", Config(tmp_path / "restored", Settings())
    pitledger("backup", "--out", backup, config=config, check=True)
    pitledger("restore", backup, "--rehearse", config=restored, check=True)
    restored.data.mkdir()
    for name in ("master.key", "signing.key"):
        (restored.data / name).write_bytes((config.data / name).read_bytes())
    pitledger("restore", backup, "--reason", "a drill", config=restored, check=True)
    assert "local" in read_settings(restored.data).rule_sets()
    with Site(replace(restored, settings=read_settings(restored.data))) as site:
        game = ok(site.admin.get("/v1/games/local"))
        assert (game["version"], game["currency_limits"]["HRK"]["max"]) == (1, 700)


@pytest.mark.parametrize("text", [IN_KUNA, 'time_zone = "Europe/Kopenhagen"'])
def test_a_name_that_the_log_never_had_is_refused(on_sqlite, text):
    with pytest.raises(SetupError, match="is not an"):
        with_settings(on_sqlite, text)
    store_account(on_sqlite, "old")
    with pytest.raises(SetupError, match=r"pitledger\.toml: .* is not an"):
        Site(with_settings(on_sqlite, text)).__enter__()


def test_a_zone_that_the_machine_no_longer_has_is_accepted(on_sqlite, monkeypatch):
    def missing(zone):
        raise ZoneInfoNotFoundError(zone)

    with Site(with_settings(on_sqlite, 'time_zone = "Europe/Kiev"')):
        pass
    monkeypatch.setattr("infra.config.policy.ZoneInfo", missing)
    with Site(with_settings(on_sqlite, 'time_zone = "Europe/Kiev"')) as site:
        assert ok(site.admin.get("/v1/figures", currency="EUR"))["zone"] == "Europe/Kiev"


def test_a_currency_keeps_the_exponent_that_it_has_in_the_log(on_sqlite, monkeypatch):
    store_account(on_sqlite, "old", Currency("ISK", 2))
    with Site(on_sqlite, background=False) as site:
        ok(register(site, "first", "HUF"))
        monkeypatch.setitem(_EXPONENTS, "HUF", 0)
        assert [ok(register(site, code, code))["exponent"] for code in ("ISK", "HUF")] == [2, 2]
        assert reasons(on_sqlite) == []

        async def forge(work):
            seed = await new_seed(site.pit, work)
            work.record(Change(fresh(), opening(None, "x", Currency("ISK", 0), False, seed)))

        site.run(site.pit.execute(Call(THE_CONSOLE), Command("player.register", ""), forge))
    assert reasons(on_sqlite) == ["the account's exponent is not that of its currency in this log"]


def test_play_money_never_becomes_an_accounts_currency(on_sqlite):
    with Site(on_sqlite) as site:
        ok(site.admin.post("/v1/guests"))
    with Site(on_sqlite) as site:
        refused(register(site, "real", "FUN"), 422)
