"""`pitledger wallet check`, against a sound wallet and against each kind of broken one."""

import asyncio
import json
import time
from dataclasses import replace
from decimal import Decimal

import beexar
import pytest
from beexar import Money, WalletError

from domain.money import Currency
from infra.config.wallets import read_wallets
from infra.wallets.checking import check_wallet
from infra.wallets.checks import CHECKS
from infra.wallets.port import Customer
from tests.support.processes import pitledger
from tests.support.wallet import SECRET, SECRET_ENV, answers, hangs_up, is_slow

START = Decimal("50.00")
EUR = Currency("EUR", 2)


def checked(wallet, balance=START, account="tester", currency=EUR):
    wallet.ledger.balances["tester"] = Decimal(balance)
    settings = read_wallets(wallet.settings())[wallet.name]
    customer = Customer(account, currency)
    return asyncio.run(check_wallet(wallet.name, settings, customer, "baccarat", None))


def failures(result):
    return [each.name for each in result.checks if each.result == "failed"]


def around(method, change):
    """A flaw that runs `change(ledger, request, carry_out)` in place of a ledger's method."""

    def flaw(wallet):
        ledger, sound = wallet.ledger, getattr(wallet.ledger, method)
        setattr(ledger, method, lambda asked, _: change(ledger, asked, lambda r=asked: sound(r, _)))

    return flaw


def forgets(kind):
    def change(ledger, request, carry_out):
        if getattr(request.transactions[0], "type", "rollback") == kind:
            ledger._answers.pop(request.transactions[0].id_provider, None)
        return carry_out()

    return around("rollback" if kind == "rollback" else "bet_win", change)


def books_a_cent_more(kind):
    def change(ledger, request, carry_out):
        before, answer = len(ledger.bookings), carry_out()
        if [each.kind for each in ledger.bookings[before:]] == [kind]:
            ledger.balances["tester"] += Decimal("-0.01" if kind == "bet" else "0.01")
        return answer

    return around("rollback" if kind == "rollback" else "bet_win", change)


def refuses_unknown_rollbacks(ledger, request, carry_out):
    if request.transactions[0].original_id_provider not in ledger._answers:
        raise WalletError.invalid_player()
    return carry_out()


def keeps_no_tombstones(ledger, request, carry_out):
    ledger._rolled_back.clear()
    return carry_out()


def takes_what_there_is(ledger, request, carry_out):
    ledger.balances["tester"] += 1000
    try:
        answer = carry_out()
    finally:
        ledger.balances["tester"] = max(ledger.balances["tester"] - 1000, Decimal(0))
    return replace(answer, balance=ledger._balance("tester"))


def gives_the_wrong_code(ledger, request, carry_out):
    try:
        return carry_out()
    except WalletError as error:
        if error.api_code != "100":
            raise
        raise WalletError.player_disabled() from None


def books_one_by_one(ledger, request, carry_out):
    parts = [carry_out(replace(request, transactions=[each])) for each in request.transactions]
    return replace(parts[-1], transactions=[part.transactions[0] for part in parts])


def states_no_money(ledger, request, carry_out):
    return replace(carry_out(), balance=Money.parse("0"))


def trusts_anyone(kind):
    def flaw(wallet):
        sound = wallet.answer
        wallet.answer = lambda path, raw, signature: sound(
            path, raw, beexar.sign(raw, SECRET) if kind in path + raw.decode() else signature
        )

    return flaw


def races(wallet):
    """Looks for a repeat, and only a moment later books it."""

    def fault(book):
        id_ = wallet.calls("win")[-1]["transactions"][0]["id_provider"]
        is_new = id_ not in wallet.ledger._answers
        time.sleep(0.15)
        if is_new:
            wallet.ledger._answers.pop(id_, None)
        return book()

    wallet.fail(fault, "win")


FLAWS = [
    (books_a_cent_more("bet"), ["bet"]),
    (lambda wallet: wallet.fail(hangs_up(after_booking=True), "bet"), ["bet"]),
    (forgets("bet"), ["repeated-bet"]),
    (books_a_cent_more("win"), ["win"]),
    (forgets("win"), ["repeated-win", "simultaneous-win"]),
    (races, ["simultaneous-win"]),
    (around("bet_win", states_no_money), ["stated-balance"]),
    (lambda wallet: wallet.fail(answers(404), "finish"), ["finish", "wrong-signature"]),
    (books_a_cent_more("rollback"), ["rollback"]),
    (forgets("rollback"), ["repeated-rollback"]),
    (around("rollback", refuses_unknown_rollbacks), ["unknown-rollback"]),
    (around("bet_win", keeps_no_tombstones), ["late-bet"]),
    (around("bet_win", takes_what_there_is), ["too-little-money", "two-bets"]),
    (around("bet_win", gives_the_wrong_code), ["too-little-money", "two-bets"]),
    (around("bet_win", books_one_by_one), ["two-bets"]),
    *((trusts_anyone(kind), ["wrong-signature"]) for kind in ('"win"', "/rollback", "/balance")),
]


@pytest.mark.parametrize(("flaw", "names"), FLAWS, ids=[names[0] for _, names in FLAWS])
def test_each_flaw_is_caught_by_name_and_the_money_is_put_back(wallet, flaw, names):
    flaw(wallet)
    result = checked(wallet)
    assert failures(result) == names
    assert wallet.ledger.balances["tester"] == START
    assert (result.balance_after, result.unanswered, result.passed) == (5000, [], False)
    wins = {call["transactions"][0]["id_provider"] for call in wallet.calls("win")}
    assert not wins & {
        c["transactions"][0]["original_id_provider"] for c in wallet.calls("rollback")
    }


def test_every_check_has_a_flaw_that_trips_it():
    assert {check.name for check in CHECKS} == {names[0] for _, names in FLAWS}


@pytest.mark.parametrize(
    ("balance", "currency"), [("0.10", EUR), ("9.999", EUR), ("500", Currency("JPY", 0))]
)
def test_a_sound_wallet_passes(wallet, balance, currency):
    assert checked(wallet, balance, currency=currency).passed
    assert wallet.ledger.balances["tester"] == Decimal(balance)


def test_what_prevents_a_start_is_said_first(wallet, hasty_wallet, monkeypatch):
    def advice(*arguments, **options):
        return checked(*arguments, **options).checks[0].advice

    assert "does not know the account 'nobody'" in advice(wallet, account="nobody")
    assert "too small" in advice(wallet, "0.09")
    hasty_wallet.fail(is_slow(2, books_first=False))
    assert "not answering" in advice(hasty_wallet)
    monkeypatch.setenv(SECRET_ENV, "another")
    assert f"See that {SECRET_ENV} holds" in advice(wallet)
    assert wallet.calls("bet", "win", "rollback") == []


def test_a_wallet_that_dies_halfway_is_sent_no_more_bets(wallet):
    def dies(book):
        wallet.fail(answers(503))
        return book()

    wallet.fail(dies, "bet")
    result = checked(wallet)
    assert (failures(result), result.balance_after, len(wallet.calls("bet"))) == (["bet"], None, 1)


def test_the_command_needs_no_log_and_says_what_it_could_not_put_back(wallet, tmp_path):
    def run(*more, name="site"):
        options = ("--account", "tester", "--currency", "eur", "--data", tmp_path)
        return pitledger("wallet", "check", name, *options, *more)

    (tmp_path / "pitledger.toml").write_text(wallet.toml())
    wallet.ledger.balances["tester"] = START
    sound = run("--json")
    assert (sound.returncode, json.loads(sound.stdout)["passed"]) == (0, True)
    assert [each.name for each in tmp_path.iterdir()] == ["pitledger.toml"]
    unknown = run(name="other")
    assert unknown.returncode == 2 and "choose from site" in unknown.stderr

    wallet.fail(answers(500), "win", "rollback")
    broken = run()
    assert broken.returncode == 1
    assert "it was 50.00 EUR and is 48.99 EUR. Add 1.01 EUR by hand." in broken.stdout
    assert "Never answered, so it may yet be booked: a win of 1.01 EUR" in broken.stdout
