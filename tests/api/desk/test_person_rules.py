"""The laundering rules across a person's accounts, and for accounts on a wallet."""

import pytest

from infra.config.settings import Config, Settings
from tests.support.client import fresh, ok
from tests.support.desk import LOSS, WIN, baccarat, cases_of, played
from tests.support.site import Site
from tests.support.wallet import Wallet


def name(site, person, *players):
    for each in players:
        ok(site.admin.send("PUT", f"/v1/players/{each.id}/person", json={"person": person}))
    return players


def one_person(site, balance):
    return name(site, fresh(), *(site.admin.new_player(balance) for _ in range(2)))


def kinds(site, player):
    return [each["kind"] for each in cases_of(site, player, kind="aml.")]


def there_and_back(amount):
    return [(who, ("banker", "player")[who], amount) for who in (0, 1, 1, 0)]


@pytest.mark.parametrize(
    "bets",
    [
        there_and_back(20_000),
        there_and_back(40_000),
        [(0, "banker", 50_000), *[(1, "player", 10_000)] * 5],
        [*[(0, "banker", 2000)] * 40, *[(1, "player", 2000)] * 40],
    ],
    ids=["taking turns", "twice over", "one against five", "forty against forty"],
)
def test_a_persons_offsetting_opens_one_case_that_each_account_finds(site, bets):
    accounts = one_person(site, 95_000)
    for who, spot, amount in bets:
        baccarat(accounts[who], **{spot: amount})
    [case], [same] = (cases_of(site, each, kind="aml.") for each in accounts)
    assert (case, case["kind"], case["finding_count"]) == (same, "aml.offsetting-bets", 1)
    site.services.projector.rebuild()
    assert [cases_of(site, each, kind="aml.") for each in accounts] == [[case]] * 2


def test_a_later_finding_joins_the_persons_case_whichever_account_completes_it(site):
    accounts = one_person(site, 95_000)
    for step in (1, -1):
        for each, spot in zip(accounts[::step], ("banker", "player"), strict=True):
            baccarat(site.admin.sign_in(each.id), **{spot: 30_000})
        site.clock.advance(hours=25)
    assert [each["finding_count"] for each in cases_of(site, accounts[0])] == [2]


@pytest.mark.parametrize("other", [0, 1], ids=["in one round", "across accounts"])
def test_offsetting_stakes_are_not_play(shared_site, other):
    accounts = one_person(shared_site, 40_000)
    if other:
        baccarat(accounts[0], banker=20_000)
        baccarat(accounts[1], player=20_000)
    else:
        baccarat(accounts[0], banker=20_000, player=20_000)
    for each in {accounts[0], accounts[other]}:
        ok(shared_site.admin.pay(each.id, "withdrawals", 15_000))
        [case] = cases_of(shared_site, each)
        assert case["kind"] == "aml.little-play" and "of offsetting stakes" in case["summary"]


@pytest.mark.parametrize("is_named_first", [True, False])
def test_sums_are_taken_over_a_persons_accounts_in_one_currency(shared_site, is_named_first):
    site, person = shared_site, fresh()
    accounts = [site.admin.new_player(0, currency) for currency in ("GBP", "EUR", "EUR")]
    name(site, person, *accounts * is_named_first)
    for each in accounts:
        ok(site.admin.pay(each.id, "deposits", 100_000))
    name(site, person, *accounts)
    ok(site.admin.pay(accounts[1].id, "deposits", 100))
    assert [kinds(site, each) for each in accounts] == [[], *[["aml.split-sums"]] * 2]
    [case] = cases_of(site, accounts[1])
    assert "2,000.00 EUR in 7 days, over 2 of" in case["summary"] and case["finding_count"] == 1


def test_an_account_that_is_somebody_elses_takes_its_sums_along(shared_site):
    first, second = one_person(shared_site, 90_000)
    name(shared_site, fresh(), second)
    ok(shared_site.admin.pay(first.id, "deposits", 90_000))
    assert kinds(shared_site, first) == []


def test_a_wallets_sums_are_net_of_what_went_back(tmp_path):
    with Wallet() as wallet, Site(Config(tmp_path, Settings(wallets=wallet.settings()))) as site:
        even, loser, winner = (wallet.new_player(site.admin, "5000.00") for _ in range(3))
        for player, results in ((even, [WIN, LOSS] * 3), (loser, [LOSS] * 4), (winner, [WIN] * 4)):
            for ranks in results:
                assert kinds(site, player) == []
                played(site, player, ranks, 50_000)
        assert kinds(site, even) == []
        for player, net in ((loser, "stakes less payouts"), (winner, "payouts less stakes")):
            [case] = cases_of(site, player)
            assert f"2,000.00 EUR is {net}" in case["summary"] and len(case["evidence"]) == 4
