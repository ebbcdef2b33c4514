"""A name that looks like an earlier one opens no second account, and moves no money again."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from domain.accounts.name_claims import NameClaimed
from domain.events import Change
from infra.commands import names
from infra.config.settings import Config, Settings
from infra.runner.callers import THE_HOUSE, Call
from infra.runner.pit import Command
from tests.support.client import fresh, ok, refused
from tests.support.format_1 import store_account
from tests.support.proof import reasons
from tests.support.site import Site, forge

ORDERS = [("cust", "cust\u200b"), ("cust\u200b", "cust"), ("\u0441ust", "ｃust")]


def register(site, external_id):
    return site.admin.post("/v1/players", {"external_id": external_id, "currency": "EUR"})


@pytest.mark.parametrize(("first", "second"), ORDERS)
def test_a_second_account_is_refused(shared_site, first, second):
    own = fresh()
    player = ok(register(shared_site, own + first), 201)["id"]
    assert player in refused(register(shared_site, own + second), 409, "player-exists")["detail"]
    assert ok(register(shared_site, own + first), 200)["id"] == player
    ok(register(shared_site, own + "CUST"), 201)


@pytest.mark.parametrize("direction", ["deposits", "withdrawals"])
@pytest.mark.parametrize(("first", "second"), [*ORDERS, ("p-1", "p-1 "), ("\u00a0p-1", "p-1")])
def test_money_moves_once(shared_site, direction, first, second):
    admin = shared_site.admin
    player, other = admin.new_player(), admin.new_player()
    paid = ok(admin.pay(player.id, direction, 100, reference=first), 201)
    refused(admin.pay(player.id, direction, 100, reference=second), 409, "reference-used")
    assert ok(admin.pay(player.id, direction, 100, reference=first), 200) == paid
    ok(admin.pay(other.id, direction, 100, reference=second), 201)


def test_of_two_look_alikes_sent_to_two_servers_at_once_one_is_taken(site):
    with Site(site.config, site.clock, background=False) as other, ThreadPoolExecutor(2) as pool:
        for number in range(10):
            answers = pool.map(register, (site, other), (f"c{number}", f"c{number}\u2060"))
            assert sorted(answer.status_code for answer in answers) == [201, 409]
    assert reasons(site.config) == []


def test_names_of_format_1_keep_working_and_admit_no_new_look_alike(config, monkeypatch):
    monkeypatch.setattr(names, "_MOST_CLAIMS_AT_ONCE", 2)
    monkeypatch.setattr("infra.stores.format_1_survey._PAGE", 30)
    stored = {name: store_account(config, name) for name in ("two", "two\u200b", "two\u200c")}
    references = ["psp-1 ", "psp-2", "psp-2 ", "psp-3\u200b", "psp-4\u200b"]
    player = stored["one\u200b"] = store_account(config, "one\u200b", references=references)

    with Site(config) as site:
        indexed = site.pit.casino.head()
        for name, known in stored.items():
            assert ok(register(site, name), 200)["id"] == known
        for name in ("one", "\u043ene", "two\u200d"):
            refused(register(site, name), 409, "player-exists")
        for reference in references:
            assert ok(site.admin.pay(player, "deposits", 100, reference=reference), 200)
        for reference in ("psp-1", " psp-2", "psp-3", "psp-4"):
            refused(site.admin.pay(player, "deposits", 100, reference=reference), 409)
        assert ok(site.admin.get(f"/v1/players/{player}"))["balance"] == 500
    with Site(config) as site:
        later = {entry.recorded.event.topic for entry in site.pit.casino.read_log(indexed, 1000)}
        assert not later & {"name.claimed", "currency.adopted"}
    assert reasons(config) == []


def test_a_damaged_account_of_format_1_does_not_stop_the_others(tmp_path):
    damaged = store_account(config := Config(tmp_path, Settings()), "damaged")
    store_account(config, "sound\u200b")
    forge(config, damaged, 1, lambda was: was[:-5])
    with Site(config, background=False) as site:
        refused(register(site, "sound"), 409, "player-exists")


def test_a_claim_with_no_holder_does_not_verify(tmp_path):
    async def decide(work):
        work.record(Change(fresh(), [NameClaimed(fresh())]))

    with Site(config := Config(tmp_path, Settings()), background=False) as site:
        site.run(site.pit.execute(Call(THE_HOUSE), Command("names.index", ""), decide))
    assert reasons(config) == ["the name is claimed for neither an account nor a payment"]
