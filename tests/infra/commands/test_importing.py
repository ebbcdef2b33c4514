"""What an import does to accounts, seen through the API, on a clock that the tests move."""

import io

import pytest

from domain.refusals import NotNow
from infra.commands.importing.checking import check_list
from infra.commands.importing.writing import write_customers
from infra.config.settings import Config, Settings
from infra.customer_lists.listing import Spelling, read_list
from infra.customer_lists.spool import open_spool
from infra.runner.work import Work
from tests.support.client import ok, refused
from tests.support.processes import pitledger
from tests.support.site import Site
from tests.support.wallet import Wallet


@pytest.fixture
def site(tmp_path):
    with Site(Config(tmp_path / "data", Settings())) as running:
        yield running


def take_in(site, *lines, meanwhile=lambda: None):
    """Returns the row and column of each mistake or, if there are none, of each note."""
    file, pit = io.BytesIO("\n".join(lines).encode()), site.pit
    policy = site.run(pit.read_unconfirmed(Work.house)).policy
    with read_list(file, Spelling(), lambda _: None) as listing, open_spool() as to_write:
        site.run(check_list(pit, policy, listing, to_write, lambda *_: None))
        meanwhile()
        for customers in () if listing.mistakes.count else to_write.batches():
            site.run(write_customers(pit, customers))
    return [each[:2] for each in listing.mistakes.first or listing.notes.first]


def register(site, external_id, currency="EUR", **more):
    body = {"external_id": external_id, "currency": currency} | more
    return ok(site.admin.post("/v1/players", body))


def path(site, external_id, rest, **more):
    return f"/v1/players/{register(site, external_id, **more)['id']}/{rest}"


def put(site, external_id, rest, **body):
    ok(site.admin.send("PUT", path(site, external_id, rest), json=body))


def limits(site, external_id, figure):
    found = site.admin.items(path(site, external_id, "limits"))
    return {f"{each['kind']} {each['period']}": each[figure] for each in found}


def exclusion(site, external_id, **more):
    return next(iter(site.admin.items(path(site, external_id, "exclusions", **more))), None)


def set_own_limit(site, external_id, amount):
    wish = {"kind": "deposit", "period": "day", "requested_by": "player"}
    put(site, external_id, "limits", amount=amount, **wish)


def test_the_balance_is_no_deposit_and_limits_bite(site):
    header = "external_id,currency,balance,deposit_limit_day,deposit_used_day"
    assert not take_in(site, f"{header},loss_limit_week,loss_used_week", "a,EUR,500,100,40,50,45")
    player = site.admin.sign_in(register(site, "a")["id"])
    assert player.account()["balance"] == 50_000
    assert site.admin.items("/v1/payments") == []
    refused(site.admin.pay(player.id, "deposits", 6001), 409, "limit-exceeded")
    ok(site.admin.pay(player.id, "deposits", 6000))
    refused(player.bet(1000), 409, "limit-exceeded")
    player.finish(ok(player.bet(500)))
    assert limits(site, "a", "player_limit") == {"deposit day": 10_000, "loss week": 5000}
    assert {row["result"] for row in site.report("reconciliation")["rows"]} == {"ok"}
    assert pitledger("verify", config=site.config).returncode == 0


def test_what_is_used_rolls_out_of_each_period(site):
    names = [f"{kind}_@_{p}" for kind in ("stake", "loss") for p in ("day", "week", "month")]
    columns = ",".join(name.replace("@", word) for word in ("limit", "used") for name in names)
    assert not take_in(
        site, f"external_id,currency,{columns}", "a,JPY" + ",99" * 6 + ",10,30,70,-5,8,2"
    )

    def used_after(hours):
        site.clock.advance(hours=hours)
        found = site.admin.items(path(site, "a", "limits", currency="JPY"))
        return [each["used"] for each in found if each["kind"] == "stake"], found[-1]["remaining"]

    assert used_after(0) == ([10, 30, 70], 97)
    assert used_after(24) == ([0, 30, 70], 97)
    assert used_after(5 * 24) == ([0, 10, 70], 97)
    assert used_after(17 * 24) == ([0, 0, 30], 91)


def test_a_rerun_undoes_nothing(site):
    lines = (
        "external_id,currency,balance,person,status,excluded_until,deposit_limit_day",
        "a,EUR,5,p,frozen,indefinite,10",
    )
    assert not take_in(site, *lines)
    assert exclusion(site, "a")["may_end_at"].startswith("2026-07-04")
    site.clock.advance(hours=24 * 185)
    assert not take_in(site, *lines)
    ok(site.admin.post(path(site, "a", "exclusions/end"), {"reason": "Reviewed"}))
    put(site, "a", "status", status="active", reason="Cleared")
    put(site, "a", "person", person="q")
    set_own_limit(site, "a", 5000)
    head = site.pit.casino.head()
    left = {column for _, column in take_in(site, *lines)}
    assert left == {"person", "status", "excluded_until", "deposit_limit_day"}
    assert site.pit.casino.head() == head


def test_a_corrected_list_adds_what_is_new_but_no_other_balance(site):
    take_in(site, "external_id,currency,balance", "a,EUR,-5")
    assert take_in(site, "external_id,currency,balance", "a,EUR,5") == [(2, "balance")]
    header = "external_id,currency,debt,excluded_until,deposit_limit_day,deposit_used_day"
    assert take_in(site, header, "a,EUR,5,2026-02-01,7,1") == [(2, "deposit_used_day")]
    assert exclusion(site, "a")["until"].startswith("2026-02-02T00:00:00")
    assert (register(site, "a")["debt"], limits(site, "a", "amount")) == (500, {"deposit day": 700})


def test_a_registered_account_is_never_loosened(site):
    ok(site.admin.pay(register(site, "a")["id"], "deposits", 100))
    set_own_limit(site, "a", 300)
    ok(site.admin.post(path(site, "a", "exclusions"), {"days": 90, "requested_by": "player"}))
    put(site, "a", "status", status="frozen", reason="Checks")
    until = exclusion(site, "a")["until"]
    header = "external_id,currency,balance,status,excluded_until,deposit_limit_day"
    for _ in range(2):
        assert take_in(site, header, "a,EUR,2,active,2026-01-05,9") == [(2, "deposit_limit_day")]
    site.clock.advance(hours=48)
    assert (register(site, "a")["balance"], register(site, "a")["status"]) == (300, "frozen")
    assert limits(site, "a", "amount") == {"deposit day": 300}
    assert exclusion(site, "a")["until"] == until


def test_an_exclusion_list_reaches_the_person_and_leaves_the_opening_balance(site):
    for external_id in "ab":
        register(site, external_id, person="p")
    header = "external_id,excluded_until"
    assert take_in(site, header, "a,indefinite", "nobody,indefinite") == [(3, "external_id")]
    assert not exclusion(site, "a")
    assert not take_in(site, header, "a,2026-03-01 10:00")
    assert exclusion(site, "b")["imported"]
    assert not take_in(site, f"{header},currency", "c,indefinite,EUR")
    assert not take_in(
        site, "external_id,currency,balance,person", "a,EUR,1,", "c,EUR,2,", "d,EUR,,p"
    )
    assert [register(site, each)["balance"] for each in "ac"] == [100, 200]
    assert exclusion(site, "c")["indefinite"]
    assert exclusion(site, "d")["until"].startswith("2026-03-01T10:00")


def test_a_wallets_customer(tmp_path):
    with Wallet() as wallet, Site(Config(tmp_path, Settings(wallets=wallet.settings()))) as site:
        [name], header = wallet.settings(), "external_id,currency,wallet,balance"
        assert take_in(site, header, f"a,EUR,{name},1") == [(2, "balance")]
        assert not take_in(site, header, f"a,EUR,{name},", f"a,DKK,{name},0")
        unnamed = take_in(site, "external_id,currency,excluded_until", "a,EUR,indefinite")
        assert unnamed == [(2, "external_id")]
        assert not take_in(site, "external_id,wallet,excluded_until", f"a,{name},indefinite")
        assert all(exclusion(site, "a", currency=each, wallet=name) for each in ("EUR", "DKK"))


def test_each_bad_row_and_column_is_named(site):
    register(site, "taken", person="p")
    register(site, "ace")
    register(site, "b\u043eb")
    rows = {
        "taken,DKK": ["currency"],
        "ace,EUR,,,,,,yes": ["test"],
        "bob,EUR": ["external_id"],
        "c\u043ep,EUR": [],
        "cop,EUR": ["external_id"],
        "a@example.invalid,EURO": ["external_id", "currency"],
        "1.23457E+15,EUR": ["external_id"],
        ",EUR": ["external_id"],
        "d,,5": ["currency"],
        "e,JPY,1.5,NULL,banned,soon,-1,maybe": [
            *("test", "person", "status", "excluded_until", "balance", "stake_limit_day")
        ],
        "f,EUR,5 USD": ["balance"],
        "g,EUR,1,2,3,4,5,6,7": [""],
        "Total,EUR,99": ["external_id"],
    }
    header = "external_id,currency,balance,person,status,excluded_until,stake_limit_day,test"
    expected = [(n, column) for n, columns in enumerate(rows.values(), 2) for column in columns]
    assert take_in(site, header, *rows) == expected
    assert take_in(site, header, "taken,EUR,,q") == [(2, "person")]
    assert take_in(site, header, *(f"n{n},EUR,,p" for n in range(100))) == [(101, "person")]


@pytest.mark.parametrize(
    "title",
    [
        "exluded_until",
        "self_excluded",
        "deposit_limit",
        "stauts",
        "balance_cents",
        "Balance (cents)",
    ],
)
def test_a_column_that_must_not_be_dropped(shared_site, title):
    assert take_in(shared_site, f"external_id,currency,{title}", "a,EUR,") == [(1, title)]


def test_a_row_that_clashes_only_after_the_check_stops_the_import(site):
    with pytest.raises(NotNow, match="row 2 can no longer be imported"):
        take_in(site, "external_id,currency", "a,DKK", meanwhile=lambda: register(site, "a"))


def test_a_wallet_customers_other_accounts_count_towards_the_person(tmp_path):
    with Wallet() as wallet, Site(Config(tmp_path, Settings(wallets=wallet.settings()))) as site:
        [name] = wallet.settings()
        rows = [f"n{n},EUR,,p" for n in range(99)] + [f"w,EUR,{name},p", f"w,DKK,{name},"]
        assert take_in(site, "external_id,currency,wallet,person", *rows) == [(102, "external_id")]


def test_closing_a_seated_player_frees_the_seat(site):
    player = site.admin.new_player()
    ok(player.post("/v1/tables", {}))
    assert player.account()["table"]
    row = f"{player.account()['external_id']},EUR,closed"
    assert not take_in(site, "external_id,currency,status", row)
    account = ok(site.admin.get(f"/v1/players/{player.id}"))
    assert (account["status"], account["table"]) == ("closed", None)
    assert player.bet().is_client_error
    assert pitledger("verify", config=site.config).returncode == 0
