"""Shared tables, where a bet is debited when it is offered."""

from concurrent.futures import ThreadPoolExecutor

from infra.commands.custody import replace_master_key
from infra.runner.callers import THE_CONSOLE, Call
from tests.support.client import ok, refused
from tests.support.processes import wait_until
from tests.support.wallet import Gate, answers


def seated(*players):
    table = f"/v1/tables/{ok(players[0].post('/v1/tables'))['id']}"
    for player in players[1:]:
        ok(player.post(f"{table}/join"))
    return table


def offer(player, table, amount):
    return player.post(f"{table}/bet", {"amount": amount, "client_seed": "s"})


def play_out(table, *players):
    while (view := ok(players[0].get(table)))["status"] == "playing":
        for player in players:
            round_ = ok(player.get(table))["round"]
            if round_["actions"]:
                ok(player.act(round_, "decline" if "decline" in round_["actions"] else "stand"))
    return [ok(player.get(f"/v1/rounds/{view['round']['id']}")) for player in players]


def test_the_wallet_follows_a_bet_that_is_raised_lowered_cleared_or_left(site, wallet):
    player = wallet.new_player(site.admin, "50.00")
    table = seated(player)
    for amount in (1000, 3000, 3000, 5000, 3000, 2000):
        ok(offer(player, table, amount))
        assert (wallet.cents(player), player.account()["secured"]) == (5000 - amount, amount)
    refused(offer(player, table, 6000), 409, "insufficient-funds")
    assert ok(player.get(table))["seats"][0]["bet"] == 2000
    assert wallet.ledger.finished == set()
    ok(player.post(f"{table}/clear"))
    assert (wallet.cents(player), len(wallet.ledger.finished)) == (5000, 1)
    ok(offer(player, table, 1000))
    ok(player.post(f"{table}/leave"))
    assert (wallet.cents(player), wallet.calls("win")) == (5000, [])


def test_seats_of_two_wallets_and_our_own_share_a_round(site_on_each_store, wallet, hasty_wallet):
    site, nets = site_on_each_store, [0, 0]
    wallets = (wallet, hasty_wallet)
    players = [*(each.new_player(site.admin) for each in wallets), site.admin.new_player()]
    table = seated(*players)
    for _ in range(3):
        for player in players:
            ok(offer(player, table, 400))
            ok(offer(player, table, 1000))
        for player in players:
            ok(player.post(f"{table}/deal"))
        rounds = play_out(table, *players)
        nets = [
            net + each["paid"] - each["staked"] for net, each in zip(nets, rounds, strict=False)
        ]
    wait_until(lambda: site.admin.items("/v1/wallet-transfers", state="pending") == [])
    for each, player, net in zip(wallets, players, nets, strict=False):
        assert each.cents(player) == 100_000 + net
    # Each seat's part is a round of its own to the wallet, since each is finished by itself.
    assert {each.round for each in wallet.ledger.bookings} == wallet.ledger.finished
    assert len(wallet.ledger.finished | hasty_wallet.ledger.finished) == 6
    debits = site.admin.items("/v1/wallet-transfers", round=rounds[0]["id"], kind="debit")
    assert sum(each["amount"] for each in debits) == 2000


def test_a_slow_wallet_holds_up_no_other_seat(site, wallet):
    slow, quick = wallet.new_player(site.admin), site.admin.new_player()
    table = seated(slow, quick)
    wallet.fail(gate := Gate(), "bet")
    with ThreadPoolExecutor(1) as pool:
        offering = pool.submit(offer, slow, table, 1000)
        assert gate.reached.wait(30)
        ok(offer(quick, table, 1000))
        ok(quick.post(f"{table}/clear"))
        ok(
            site.admin.send(
                "PUT", "/v1/switches", json={"scope": "all", "enabled": False, "reason": "a drill"}
            )
        )
        gate.open()
        refused(offering.result(), 409, "game-disabled")
    assert wallet.booked(slow) == [("bet", 1000), ("rollback", 1000)]


def test_a_table_deals_and_settles_while_the_wallet_is_down(site, wallet):
    player, own = wallet.new_player(site.admin), site.admin.new_player()
    table = seated(player, own)
    for each in (player, own):
        ok(offer(each, table, 1000))
    wallet.fail(answers(500))
    for each in (player, own):
        ok(each.post(f"{table}/deal"))
    round_, _ = play_out(table, player, own)
    wallet.mend()
    wait_until(lambda: wallet.ledger.finished)
    assert wallet.cents(player) == 99_000 + round_["paid"]


def test_a_bet_that_the_house_clears_goes_back(site, wallet):
    excluded, rotated = wallet.new_player(site.admin), wallet.new_player(site.admin)
    table = seated(excluded)
    ok(offer(excluded, table, 1000))
    ok(site.admin.post(f"/v1/players/{excluded.id}/exclusions", {"days": 1}))
    site.clock.advance(seconds=61)
    wait_until(lambda: wallet.cents(excluded) == 100_000)
    ok(offer(rotated, seated(rotated), 1000))
    site.run(replace_master_key(site.pit, Call(THE_CONSOLE)))
    wait_until(lambda: wallet.cents(rotated) == 100_000)


def test_a_round_played_alone_does_not_use_the_money_on_a_table(site, wallet):
    player = wallet.new_player(site.admin, "15.00")
    table = seated(player)
    ok(offer(player, table, 1000))
    refused(player.bet(1000), 409, "insufficient-funds")
    alone = player.finish(ok(player.bet(400)))
    ok(site.admin.post(f"/v1/rounds/{alone['id']}/void", {"reason": "a drill"}))
    assert (wallet.cents(player), player.account()["secured"]) == (500, 1000)


def test_a_deal_that_another_seats_exclusion_sets_off_uses_the_debit(site, wallet):
    player, other = wallet.new_player(site.admin), site.admin.new_player()
    table = seated(player, other)
    ok(offer(player, table, 1000))
    ok(player.post(f"{table}/deal"))
    ok(other.post(f"/v1/players/{other.id}/exclusions", {"days": 1}))
    assert player.account()["secured"] == 0
    [round_] = play_out(table, player)
    wait_until(lambda: wallet.ledger.finished)
    assert wallet.cents(player) == 99_000 + round_["paid"]


def test_nobody_waits_for_a_seat_whose_wallet_is_empty(site, wallet):
    broke, other = wallet.new_player(site.admin, "0.50"), site.admin.new_player()
    table = seated(broke, other)
    refused(offer(broke, table, 1000), 409, "insufficient-funds")
    ok(offer(other, table, 1000))
    assert ok(other.post(f"{table}/deal"))["round"]


def test_a_bet_left_on_a_private_table_goes_back_after_the_round_time_out(site, wallet):
    player = wallet.new_player(site.admin)
    table = f"/v1/tables/{ok(player.post('/v1/tables', {'kind': 'private'}))['id']}"
    ok(offer(player, table, 1000))
    site.clock.advance(hours=23)
    site.run_timers()
    assert wallet.cents(player) == 99_000
    site.clock.advance(hours=1)
    wait_until(lambda: wallet.cents(player) == 100_000)
