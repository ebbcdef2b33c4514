"""Every game on a wallet that answers."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from domain.games.catalogue import CATALOGUE
from tests.support.client import fresh, ok, refused
from tests.support.site import seed_for
from tests.support.wallet import DOUBLE, LOSS, WIN, Gate, settled, transfers


def poker(player, game="poker-caribbean", seed="s"):
    bets = [{"spot": "ante", "amount": 1000}]
    return player.post("/v1/rounds", {"game": game, "bets": bets, "client_seed": seed})


def test_a_win_is_debited_and_credited_in_calls_of_their_own(site_on_each_store, wallet):
    site = site_on_each_store
    player = wallet.new_player(site.admin)
    assert (player.account()["balance"], player.account()["wallet"]) == (100_000, "site")
    dealt = site.deal(player, WIN)
    assert dealt["balance"] == wallet.cents(player) == 99_000
    assert player.finish(dealt)["balance"] == wallet.cents(player) == 101_000
    [bet], [win] = wallet.calls("bet"), wallet.calls("win")
    assert (bet["round_id"], bet["finished"]) == (dealt["id"], False)
    assert (win["round_id"], win["finished"]) == (dealt["id"], True)
    assert [each["amount"] for each in bet["transactions"] + win["transactions"]] == [
        "10.00",
        "20.00",
    ]
    assert transfers(site, player) == [("debit", "confirmed", 1000), ("credit", "delivered", 2000)]


def test_a_lost_round_is_finished_without_a_credit(site, wallet):
    player = wallet.new_player(site.admin)
    lost = settled(site, player, LOSS)
    assert (wallet.booked(player), wallet.ledger.finished) == ([("bet", 1000)], {lost["id"]})
    assert transfers(site, player) == [("debit", "confirmed", 1000)]


@pytest.mark.parametrize("pick", [0, 1, -1])
def test_every_game_leaves_the_wallet_with_what_its_rounds_say(site, wallet, pick):
    player, net, rounds = wallet.new_player(site.admin, "100000"), 0, set()
    for game, rule_set in CATALOGUE.items():
        for _ in range(3):
            bets = [{"spot": rule_set.rules.spots()[0], "amount": 1000}]
            body = {"game": game, "bets": bets, "client_seed": fresh()}
            round_ = ok(player.post("/v1/rounds", body))
            while round_["status"] == "open":
                assert round_["balance"] == wallet.cents(player)
                action = (round_["actions"] * 2)[pick]
                cards = next(h["cards"] for h in round_["hands"] if h["name"] != "dealer")
                more = {"exchange": {"cards": cards}}.get(action, {})
                if action == "insure" and game == "poker-russian":
                    more = {"amount": 1000}
                round_ = ok(player.act(round_, action, **more))
            net += round_["paid"] - round_["staked"]
            rounds.add(round_["id"])
            assert round_["balance"] == wallet.cents(player) == 10_000_000 + net
    assert wallet.ledger.finished == rounds


def test_a_double_that_the_wallet_refuses_leaves_the_round_as_it_was(site, wallet):
    player = wallet.new_player(site.admin, "15.00")
    dealt = site.deal(player, DOUBLE)
    assert "double" not in dealt["actions"]
    refused(player.act(dealt, "double"), 409, "insufficient-funds")
    wallet.ledger.balances[player.external_id] += 5
    again = ok(player.get(f"/v1/rounds/{dealt['id']}"))
    assert (again["step"], again["balance"]) == (dealt["step"], 1000)
    assert "double" in again["actions"]
    assert ok(player.act(again, "double"))["staked"] == 2000
    assert wallet.booked(player)[:2] == [("bet", 1000), ("bet", 1000)]


def test_a_poker_raise_is_debited_at_the_deal_and_rolled_back_on_a_fold(site, wallet):
    player = wallet.new_player(site.admin)
    dealt = ok(poker(player))
    assert wallet.booked(player) == [("bet", 1000), ("bet", 2000)]
    assert (player.account()["balance"], player.account()["secured"]) == (97_000, 2000)
    assert ok(player.act(dealt, "fold"))["balance"] == wallet.cents(player) == 99_000
    assert wallet.booked(player)[2:] == [("rollback", 2000)]
    assert wallet.ledger.finished == {dealt["id"]}
    refused(poker(wallet.new_player(site.admin, "29.99")), 409, "insufficient-funds")


def test_the_house_raises_for_an_absent_player_whose_wallet_is_empty(site, wallet):
    player = wallet.new_player(site.admin, "30.00")
    dealt = ok(poker(player, seed=seed_for(site.next_seed(player), "K K", decks=1)))
    site.clock.advance(hours=25)
    site.run_timers()
    ended = ok(site.admin.get(f"/v1/rounds/{dealt['id']}"))
    assert (ended["status"], ended["staked"], len(wallet.calls("bet"))) == ("settled", 3000, 1)


def test_limits_and_exclusion_refuse_before_the_wallet_is_asked(site, wallet):
    player = wallet.new_player(site.admin)
    limit = {"kind": "stake", "period": "day", "amount": 1500}
    ok(player.send("PUT", f"/v1/players/{player.id}/limits", json=limit))
    refused(player.bet(2000), 409, "limit-exceeded")
    refused(player.bet(client_seed="s", commitment="0" * 64), 409, "stale-commitment")
    dealt = site.deal(player, DOUBLE)
    refused(player.act(dealt, "double"), 409, "limit-exceeded")
    refused(player.bet(200), 409, "round-open")
    player.finish(dealt)
    ok(player.post(f"/v1/players/{player.id}/exclusions", {"days": 1}))
    refused(player.bet(200), 409, "excluded")
    assert len(wallet.calls("bet")) == 1


def test_a_repeated_request_gets_its_first_answer_and_debits_nothing(site, wallet):
    player = wallet.new_player(site.admin)
    dealt = site.deal(player, WIN)
    first = ok(player.act(dealt, "stand", key="stand"))
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda _: ok(player.bet(key="bet")), range(6)))
    assert all(answer == answers[0] for answer in answers)
    assert ok(player.act(dealt, "stand", key="stand")) == first
    refused(player.bet(2000, key="bet"), 422, "idempotency-key-reused")
    assert (len(wallet.calls("bet")), wallet.calls("rollback")) == (2, [])


def test_no_card_exists_until_the_wallet_has_answered(site, wallet):
    player, other = wallet.new_player(site.admin), site.admin.new_player()
    wallet.fail(gate := Gate(), "bet")
    with ThreadPoolExecutor(1) as pool:
        betting = pool.submit(player.bet)
        assert gate.reached.wait(30)
        assert not [each for each in site.log() if each.event.topic.startswith("round.")]
        ok(other.bet())
        ok(site.admin.post(f"/v1/players/{player.id}/exclusions", {"days": 1}))
        gate.open()
        refused(betting.result(), 409, "excluded")
    assert wallet.booked(player) == [("bet", 1000), ("rollback", 1000)]
    assert transfers(site, player) == [
        ("debit", "rolled-back", 1000),
        ("rollback", "delivered", 1000),
    ]


def test_an_id_is_unique_within_its_wallet_and_currency(site, wallet, hasty_wallet):
    accounts = [
        wallet.new_player(site.admin, account="7"),
        wallet.new_player(site.admin, "500", "JPY", account="7"),
        hasty_wallet.new_player(site.admin, account="7"),
    ]
    own = ok(site.admin.post("/v1/players", {"external_id": "7", "currency": "EUR"}), 201)
    assert len({own["id"], *(each.id for each in accounts)}) == 4
    body = {"external_id": "7", "currency": "JPY", "wallet": "site"}
    again = ok(site.admin.post("/v1/players", body), 200)
    assert (again["id"], again["balance"]) == (accounts[1].id, 500)
    ok(accounts[1].bet(200))
    assert wallet.calls("bet")[0]["transactions"][0]["amount"] == "200"
    refused(site.admin.post("/v1/players", body | {"wallet": "nobody"}), 422)
    assert own["id"] in site.report("statement", player="7")["notes"][0]
    refused(site.admin.get("/v1/reports/statement", player="7", wallet="site"), 422)


def test_payments_and_adjustments_belong_in_the_wallet(site, wallet):
    player = wallet.new_player(site.admin)
    adjustment = {"amount": 5, "reason": "goodwill"}
    for response in (
        site.admin.pay(player.id, "deposits", 1000),
        site.admin.pay(player.id, "withdrawals", 1000),
        site.admin.post(f"/v1/players/{player.id}/adjustments", adjustment),
    ):
        refused(response, 409, "wallet-account")


def test_an_exclusion_follows_a_wallets_customer_into_another_currency(site, wallet):
    player = wallet.new_player(site.admin, account="41")
    ok(player.post(f"/v1/players/{player.id}/exclusions", {"days": 180}))
    refused(wallet.new_player(site.admin, "50", "USD", account="41").bet(), 409, "excluded")
    ok(wallet.new_player(site.admin, account="42").bet())
