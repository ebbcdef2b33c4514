"""A wallet that is late, silent, garbled or down."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from infra.commands.deliveries import deliver_all
from tests.support.client import ok, refused
from tests.support.processes import wait_until
from tests.support.proof import verdict_on
from tests.support.wallet import (
    DOUBLE,
    WIN,
    Gate,
    answers,
    hangs_up,
    is_slow,
    settled,
    transfers,
)

WHY = {"reason": "agreed with the operator"}
DOUBTS = {
    "late before booking": is_slow(0.8, books_first=False),
    "late after booking": is_slow(0.8, books_first=True),
    "hangs up": hangs_up(after_booking=True),
    "500": answers(500, after_booking=True),
    "redirect": answers(307),
    "not JSON": answers(200, b"<html>", after_booking=True),
    "another's yes": answers(200, b'{"balance":"1","transactions":[{"id_provider":"x"}]}'),
    "empty yes": answers(200, b"{}"),
    "bare 400": answers(400, b"Bad Request", after_booking=True),
    "400 for a fault": answers(400, b'{"meta":{"api_code":"504"}}', after_booking=True),
    "endless": answers(200, b" " * 100_000, after_booking=True),
}


def liability(site, **query):
    [row] = site.report("liability", **{"from": "today", "to": "today"}, **query)["rows"]
    return row["owed"], row["liability"]


def health(site, name):
    return next(each for each in site.admin.items("/v1/wallets") if each["name"] == name)


def test_any_doubt_about_a_stake_rolls_it_back_and_deals_nothing(site, hasty_wallet):
    wallet = hasty_wallet
    player = wallet.new_player(site.admin)
    for name, fault in DOUBTS.items():
        wallet.fail(fault, "bet")
        refused(player.bet(key="same"), 503, "wallet-unavailable")
        wait_until(lambda: transfers(site, player, state="pending") == [])
        assert wallet.cents(player) == 100_000, name
    assert site.admin.items("/v1/rounds") == []
    wallet.mend()
    assert "Idempotent-Replayed" not in player.bet(key="same").headers
    ids = [call["transactions"][0]["id_provider"] for call in wallet.calls("bet")]
    assert len(set(ids)) == len(ids) == len(DOUBTS) + 1
    undone = {call["transactions"][0]["original_id_provider"] for call in wallet.calls("rollback")}
    assert undone == set(ids[:-1])


def test_a_rollback_keeps_one_id_until_it_is_taken(site, wallet):
    player = wallet.new_player(site.admin)
    dealt = site.deal(player, DOUBLE)
    wallet.fail(hangs_up(after_booking=True), "bet", "rollback")
    refused(player.act(dealt, "double"), 503, "wallet-unavailable")
    wait_until(lambda: len(wallet.calls("rollback")) >= 2)
    wallet.mend()
    wait_until(lambda: transfers(site, player, state="pending") == [])
    assert all(call == wallet.calls("rollback")[0] for call in wallet.calls("rollback"))
    assert (wallet.cents(player), wallet.ledger.finished) == (99_000, set())
    assert ok(player.act(dealt, "double"))["staked"] == 2000


@pytest.mark.parametrize(
    ("stated", "shown"), [("989.9999999999999999", 98_999), ("990", 99_000), ("1e9", 0), (9.5, 0)]
)
def test_a_yes_stands_whatever_its_balance_looks_like(site, wallet, stated, shown):
    def restated(book):
        status, body = book()
        return status, json.dumps(json.loads(body) | {"balance": stated}).encode()

    player = wallet.new_player(site.admin)
    wallet.fail(restated, "bet")
    assert site.deal(player, WIN)["balance"] == shown
    assert wallet.booked(player) == [("bet", 1000)]


def test_a_finish_is_sent_again_if_its_answer_is_just_any_json(site, wallet):
    player = wallet.new_player(site.admin)
    wallet.fail(answers(200, b'{"transactions":[]}'), "finish")
    lost = player.finish(site.deal(player, "T T 7 T"))
    wait_until(lambda: len(wallet.calls("finish")) >= 2)
    wallet.mend()
    wait_until(lambda: lost["id"] in wallet.ledger.finished)


def test_a_final_no_is_not_rolled_back_and_keeps_the_wallets_words_out_of_the_log(site, wallet):
    player = wallet.new_player(site.admin)
    no = {"meta": {"api_code": "105", "api_message": "Jo Bloggs is over the limit"}}
    wallet.fail(answers(400, json.dumps(no).encode()), "bet")
    assert "bet-limit-reached" in refused(player.bet(), 409, "wallet-refused")["detail"]
    assert transfers(site, player) == [("debit", "refused", 1000)]
    assert wallet.calls("rollback") == [] and "Bloggs" not in str(site.log())


def test_a_win_is_owed_while_the_wallet_is_down_and_delivered_once(site_on_each_store, wallet):
    site = site_on_each_store
    player = wallet.new_player(site.admin)
    dealt = site.deal(player, WIN)
    wallet.fail(answers(503, after_booking=True))
    assert player.finish(dealt)["balance"] == 99_000
    account = player.account()
    assert (account["owed"], account["balance_is_current"]) == (2000, False)
    assert liability(site) == liability(site, wallet="site") == (2000, 2000)
    assert "20.00 EUR is still owed" in str(verdict_on(site.config))

    # While it is down, a bet leaves nothing in the log to roll back.
    for _ in range(5):
        refused(player.bet(), 503, "wallet-unavailable")
    assert len(wallet.calls("bet")) == 1
    site.clock.advance(hours=24)
    assert health(site, "site")["status"] == "unavailable"
    assert health(site, "site")["owed"] == [{"currency": "EUR", "amount": 2000}]
    assert health(site, "hasty")["status"] == "ok"
    assert "wallet-unavailable" in [each["kind"] for each in site.admin.items("/v1/alerts")]
    assert 'pitledger_wallet_lag_seconds{wallet="site"} 86400' in site.admin.get("/metrics").text

    wallet.mend()
    player = site.admin.sign_in(player.id)
    player.external_id = account["external_id"]
    ok(player.bet(200, key="back"))
    wait_until(lambda: ("credit", "delivered", 2000) in transfers(site, player))
    assert wallet.booked(player)[:3] == [("bet", 1000), ("win", 2000), ("bet", 200)]
    assert site.admin.items("/v1/alerts") == []
    # The repeated call answered with the balance from before the last bet.
    assert site.admin.items("/v1/players")[0]["balance"] == wallet.cents(player)


def test_a_refused_win_stays_owed_until_an_admin_retries_or_settles_it(site, wallet):
    players = [wallet.new_player(site.admin) for _ in range(3)]
    for player in players:
        dealt = site.deal(player, WIN)
        wallet.ledger.blocked.add(player.external_id)
        player.finish(dealt)
    third, second, first = site.admin.items("/v1/wallet-transfers", stuck=True)
    assert (first["state"], first["code"], liability(site)[0]) == (
        "refused",
        "player-disabled",
        6000,
    )
    assert [each["kind"] for each in site.admin.items("/v1/alerts")] == ["wallet-transfers-stuck"]
    retry = f"/v1/wallet-transfers/{first['id']}/retry"
    assert ok(site.admin.post(retry, WHY))["state"] == "refused"
    wallet.ledger.blocked.clear()
    assert ok(site.admin.post(retry, WHY))["state"] == "delivered"
    refused(site.admin.post(retry, WHY), 409, "transfer-ended")

    settle = f"/v1/wallet-transfers/{second['id']}/settle"
    refused(site.admin.post(settle, {}), 422)
    assert ok(site.admin.post(settle, WHY))["state"] == "settled-by-hand"
    assert ok(site.admin.post("/v1/wallets/site/retry", WHY)) == {"released": 1, "more": False}
    wait_until(lambda: liability(site)[0] == 0)
    assert [wallet.cents(player) for player in players] == [101_000, 99_000, 101_000]
    [noted] = [
        r for r in site.report("significant-events")["rows"] if r["kind"] == "transfer-settled"
    ]
    assert (noted["amount"], noted["reason"], third["owed"]) == (2000, WHY["reason"], 2000)


def test_a_debit_past_its_deadline_is_rolled_back_though_its_yes_arrives(site, wallet):
    player = wallet.new_player(site.admin)
    wallet.fail(gate := Gate(), "bet")
    with ThreadPoolExecutor(1) as pool:
        betting = pool.submit(player.bet)
        assert gate.reached.wait(30)
        [debit] = site.admin.items("/v1/wallet-transfers")
        settle = f"/v1/wallet-transfers/{debit['id']}/settle"
        refused(site.admin.post(settle, WHY), 409, "transfer-in-play")
        site.clock.advance(seconds=11)
        wait_until(lambda: wallet.calls("rollback"))
        gate.open()
        refused(betting.result(), 503, "wallet-unavailable")
    assert (wallet.cents(player), site.admin.items("/v1/rounds")) == (100_000, [])


def test_a_wallet_that_hangs_holds_up_only_its_own_players(site, wallet, hasty_wallet):
    stuck = [wallet.new_player(site.admin) for _ in range(20)]
    other, own = hasty_wallet.new_player(site.admin), site.admin.new_player()
    wallet.fail(gate := Gate(), "bet")
    with ThreadPoolExecutor(20) as pool:
        waiting = [pool.submit(player.bet) for player in stuck]
        wait_until(lambda: len(wallet.calls("bet")) == 20)
        assert settled(site, other, WIN)["paid"] == settled(site, own, WIN)["paid"] == 2000
        assert not any(each.done() for each in waiting)
        gate.open()


def test_a_wrong_secret_shows_as_an_outage_and_loses_no_win(site, wallet):
    player = wallet.new_player(site.admin)
    dealt = site.deal(player, WIN)
    wallet.fail(answers(400, b'{"meta":{"api_code":"403"}}'))
    player.finish(dealt)
    refused(player.bet(), 409, "wallet-refused")
    assert "secrets differ" in health(site, "site")["last_failure"]
    wallet.mend()
    wait_until(lambda: wallet.cents(player) == 101_000)


def test_play_goes_on_when_only_balances_fail(site, wallet):
    player = wallet.new_player(site.admin)
    wallet.fail(answers(500), "balance")
    for _ in range(2):
        assert not any(player.account()["balance_is_current"] for _ in range(3))
        assert settled(site, player, WIN)["balance"] == wallet.cents(player)


def test_a_repeat_gets_the_first_answer_when_the_background_recorded_the_win_first(site, wallet):
    player, is_first = wallet.new_player(site.admin), iter([True])
    round_ = site.deal(player, WIN)

    def overtaken(book):
        answer = book()
        if next(is_first, False):
            site.run(deliver_all(site.pit, player.id))
        return answer

    wallet.faults = {"win": overtaken}
    first = ok(player.act(round_, "stand", key="once"))
    assert first["paid"] and ok(player.act(round_, "stand", key="once")) == first
    assert player.account()["balance"] == 100_000 + first["paid"] - first["staked"]


def test_a_repeat_gets_the_first_answer_when_a_wallet_that_was_down_answers_late(site, wallet):
    player = wallet.new_player(site.admin)
    round_ = site.deal(player, WIN)
    wallet.faults = {"balance": answers(503), "win": (gate := Gate())}
    player.account(), player.account()
    first = ok(player.act(round_, "stand", key="once"))
    assert (first["paid"], first["balance"]) == (2000, 99_000)
    gate.open()
    wait_until(lambda: ("credit", "delivered", 2000) in transfers(site, player))
    assert ok(player.act(round_, "stand", key="once")) == first
    wallet.mend()
    assert player.account()["balance"] == 101_000
