"""Voids, debts and restores."""

from decimal import Decimal

from domain.text import Grounds
from infra.commands.deliveries import deliver_all
from infra.runner.callers import THE_CONSOLE, Call
from projections.processes.restoring import restore
from tests.api.wallets.test_wallet_play import poker
from tests.api.wallets.test_wallet_tables import offer, seated
from tests.support.client import ok, refused
from tests.support.processes import wait_until
from tests.support.wallet import LOSS, WIN, answers, settled, transfers

WHY = {"reason": "a faulty deal"}


def void(site, round_):
    return ok(site.admin.post(f"/v1/rounds/{round_['id']}/void", WHY))


def collect(site, player, amount, how="collect"):
    return site.admin.post(f"/v1/players/{player.id}/debt", WHY | {"how": how, "amount": amount})


def test_a_void_moves_its_net_as_a_new_transfer(site, wallet):
    player = wallet.new_player(site.admin)
    won = settled(site, player, WIN)
    [effect] = ok(site.admin.get(f"/v1/rounds/{won['id']}/void"))["players"]
    assert (effect["debt"], effect["balance"]) == (0, 100_000)
    assert void(site, won)["balance"] == 100_000
    assert void(site, settled(site, player, LOSS))["balance"] == 100_000
    assert void(site, open_round := ok(poker(player)))["balance"] == 100_000
    assert wallet.booked(player) == [
        *(("bet", 1000), ("win", 2000), ("bet", 1000)),
        *(("bet", 1000), ("win", 1000)),
        *(("bet", 1000), ("bet", 2000), ("rollback", 2000), ("win", 1000)),
    ]
    assert player.account()["debt"] == 0 and open_round["id"] in wallet.ledger.finished


def test_a_void_takes_nothing_back_before_the_win_is_delivered(site, wallet):
    player = wallet.new_player(site.admin)
    wallet.fail(answers(500), "win")
    void(site, settled(site, player, WIN))
    assert (wallet.booked(player), len(wallet.calls("bet"))) == ([("bet", 1000)], 1)
    refused(collect(site, player, 1000, "write-off"), 409, "no-such-debt")
    wallet.mend()
    wait_until(lambda: player.account()["debt"] == 0)
    assert wallet.booked(player) == [("bet", 1000), ("win", 2000), ("bet", 1000)]


def test_a_refused_debit_is_a_debt_that_can_be_collected_later(site, wallet):
    player = wallet.new_player(site.admin)
    won = settled(site, player, WIN)
    wallet.ledger.balances[player.external_id] -= 1004
    [effect] = ok(site.admin.get(f"/v1/rounds/{won['id']}/void"))["players"]
    assert (effect["debt"], effect["balance"]) == (1000, 600)
    void(site, won)
    assert (player.account()["debt"], wallet.cents(player)) == (1000, 600)
    refused(collect(site, player, 1000), 409, "insufficient-funds")
    after = ok(collect(site, player, 600))
    assert (after["debt"], after["balance"], wallet.cents(player)) == (400, 0, 0)
    assert ok(collect(site, player, 400, "write-off"))["debt"] == 0


def test_after_a_restore_earlier_transfers_and_refunds_are_held(site, wallet):
    owed, playing, sitting = (wallet.new_player(site.admin) for _ in range(3))
    site.deal(playing, WIN)
    ok(offer(sitting, seated(sitting), 1000))
    wallet.fail(answers(500), "win")
    settled(site, owed, WIN)
    services = site.services
    site.run(
        restore(site.pit, Call(THE_CONSOLE), services.signer, services.projector, Grounds("x"))
    )
    wallet.mend()

    assert settled(site, owed, WIN)["balance"] == 100_000
    assert transfers(site, owed, state="held") == [("credit", "held", 2000)]
    assert transfers(site, playing, state="held") == [("credit", "held", 1000)]
    assert transfers(site, sitting, state="held") == [("rollback", "held", 1000)]
    site.run(deliver_all(site.pit, playing.id))
    assert [wallet.cents(each) for each in (playing, sitting)] == [99_000, 99_000]
    assert ok(site.admin.post("/v1/wallets/site/retry", WHY))["released"] == 3
    wait_until(lambda: site.admin.items("/v1/wallet-transfers", state="pending") == [])
    assert [wallet.cents(each) for each in (owed, playing, sitting)] == [102_000, 100_000, 100_000]


def test_a_voids_debit_that_may_have_been_booked_is_rolled_back_when_it_is_refused(site, wallet):
    player = wallet.new_player(site.admin)
    won = settled(site, player, WIN)
    wallet.fail(answers(500, after_booking=True), "bet")
    void(site, won)
    wallet.fail(answers(400, b'{"meta":{"api_code":"110"}}'), "bet")
    wait_until(lambda: transfers(site, player, kind="rollback", state="delivered"))
    assert (wallet.cents(player), player.account()["debt"]) == (101_000, 1000)


def test_a_debit_that_waits_behind_a_refused_win_is_no_outage_and_is_settled_first(site, wallet):
    player = wallet.new_player(site.admin)
    dealt = site.deal(player, WIN)
    wallet.ledger.blocked.add(player.external_id)
    void(site, player.finish(dealt))
    site.clock.advance(minutes=5)
    assert {each["status"] for each in site.admin.items("/v1/wallets")} == {"ok", "stuck"}
    debit, win = (
        f"/v1/wallet-transfers/{each['id']}/settle"
        for each in site.admin.items("/v1/wallet-transfers", stuck=True)
    )
    refused(site.admin.post(win, WHY), 409, "transfer-in-play")
    for each in (debit, win):
        ok(site.admin.post(each, WHY))
    assert (wallet.booked(player), player.account()["debt"]) == ([("bet", 1000)], 1000)


def test_a_voids_debit_waits_for_an_earlier_refund_of_another_round(site, wallet):
    player = wallet.new_player(site.admin)
    lost, won = settled(site, player, LOSS), settled(site, player, WIN)
    wallet.ledger.balances[player.external_id] = Decimal("0.00")
    wallet.fail(answers(500), "win")
    void(site, lost)
    void(site, won)
    site.run(deliver_all(site.pit, player.id))
    wallet.mend()
    site.run(deliver_all(site.pit, player.id))
    wait_until(lambda: player.account()["debt"] == 0)
    assert wallet.booked(player)[-2:] == [("win", 1000), ("bet", 1000)]


def test_a_refund_that_the_wallet_refused_holds_up_no_other_rounds_debit(site, wallet):
    player = wallet.new_player(site.admin)
    lost, won = settled(site, player, LOSS), settled(site, player, WIN)
    wallet.ledger.blocked.add(player.external_id)
    void(site, lost)
    wallet.ledger.blocked.clear()
    void(site, won)
    assert transfers(site, player, state="refused") == [("credit", "refused", 1000)]
    assert (wallet.cents(player), player.account()["debt"]) == (99_000, 0)
