import hashlib
from itertools import islice

from domain.games.shuffle import shuffled_shoe
from tests.support.client import ok, refused
from tests.support.site import forge


def test_a_round_is_bet_played_paid_and_can_be_checked_against_its_commitment(site):
    player = site.admin.new_player()
    commitment, client_seed = player.account()["commitment"], site.seed_for(player, "T 78 T T")

    opened = ok(player.bet(client_seed=client_seed, commitment=commitment), 201)
    assert (opened["status"], opened["cards"][3], opened["balance"]) == ("open", None, 99_000)
    assert opened["actions"] == ["hit", "stand", "double", "split", "surrender"]
    during = player.account()
    assert (during["in_play"], during["open_round"]) == (1000, opened["id"])
    assert during["commitment"] == opened["fairness"]["next_commitment"] != commitment

    ended = ok(player.act(opened, "stand"), 200)
    assert (ended["status"], ended["paid"], ended["balance"]) == ("settled", 2000, 101_000)
    assert ended["fairness"]["provably_fair"] and not ended["finished_by_house"]
    seed = bytes.fromhex(ended["fairness"]["server_seed"])
    assert hashlib.sha256(seed).hexdigest() == commitment
    assert ended["cards"] == list(islice(shuffled_shoe(seed, client_seed, 6), 4))
    assert (player.account()["in_play"], player.account()["open_round"]) == (0, None)


def test_every_bet_card_choice_and_settlement_is_an_event(shared_site):
    player = shared_site.admin.new_player()
    ended = player.finish(shared_site.deal(player))
    events = player.items(f"/v1/rounds/{ended['id']}/events")
    assert [event["type"].removeprefix("round.") for event in events] == [
        *("opened", "seat_taken", "bet_placed", *["card_drawn"] * 4, "turn_opened"),
        *("choice_made", "card_turned", "wager_settled", "ended"),
    ]
    assert ended["step"] == events[-1]["version"]


def test_a_bet_that_does_not_echo_the_commitment_is_not_called_provably_fair(shared_site):
    assert not ok(shared_site.admin.new_player().bet())["fairness"]["provably_fair"]


def test_a_used_commitment_is_refused(shared_site):
    player = shared_site.admin.new_player()
    used = player.finish(ok(player.bet()))["fairness"]["commitment"]
    refused(player.bet(commitment=used), 409, "stale-commitment")


def test_a_player_has_one_open_round(shared_site):
    player = shared_site.admin.new_player()
    shared_site.deal(player)
    refused(player.bet(), 409, "round-open")


def test_a_double_click_cannot_hit_twice(shared_site):
    player = shared_site.admin.new_player()
    opened = shared_site.deal(player, "234 789 234")
    assert len(ok(player.act(opened, "hit"))["cards"]) == 5
    refused(player.act(opened, "hit"), 409, "stale-step")


def test_an_action_that_the_rules_do_not_offer_is_refused(shared_site):
    player = shared_site.admin.new_player()
    opened = shared_site.deal(player)
    refused(player.act(opened, "split"), 409, "illegal-action")
    refused(player.act(player.finish(opened), "stand"), 409, "illegal-action")


def test_an_action_that_the_balance_cannot_cover_is_not_offered(shared_site):
    player = shared_site.admin.new_player(balance=1999)
    opened = shared_site.deal(player, "T 789 T")
    assert opened["actions"] == ["hit", "stand", "surrender"]
    withheld = {"double": 1000, "split": 1000}
    allowance = {"amount": 999, "set_by": "balance", "limit": None, "withheld": withheld}
    assert opened["allowance"] == allowance
    refused(player.act(opened, "split"), 409, "insufficient-funds")
    ok(shared_site.admin.pay(player.id, "deposits", 1))
    assert ok(player.act(opened, "double"))["staked"] == 2000


def test_winnings_cannot_pay_for_the_bet_that_wins_them(shared_site):
    player = shared_site.admin.new_player(balance=900)
    blackjack = shared_site.seed_for(player, "A 789 T")
    refused(player.bet(client_seed=blackjack), 409, "insufficient-funds")


def test_a_box_that_is_settled_early_is_paid_at_once(shared_site):
    player = shared_site.admin.new_player()
    bets = [{"spot": "3", "amount": 1000}, {"spot": "5", "amount": 400}]
    seed = shared_site.seed_for(player, "A T 23456789 T T")
    opened = ok(player.bet(bets=bets, client_seed=seed))
    assert (opened["status"], opened["paid"], opened["balance"]) == ("open", 2500, 101_100)
    assert player.account()["in_play"] == 400


def test_a_player_who_reconnects_finds_the_round_as_it_was(shared_site):
    player = shared_site.admin.new_player()
    left = ok(player.act(shared_site.deal(player, "234 789 234"), "hit"))
    again = shared_site.admin.sign_in(player.id)
    assert ok(again.get(f"/v1/rounds/{again.account()['open_round']}")) == left


def test_the_house_finishes_a_round_left_for_a_day_and_says_so(site):
    player = site.admin.new_player()
    opened = site.deal(player, "T A T 678")
    path = f"/v1/rounds/{opened['id']}"

    site.clock.advance(hours=23, minutes=59)
    site.run_timers()
    assert ok(site.admin.get(path))["status"] == "open"

    site.clock.advance(minutes=1)
    site.run_timers()
    ended = ok(site.admin.get(path))
    assert (ended["paid"], ended["balance"], ended["finished_by_house"]) == (2000, 101_000, True)
    choices = [e["data"] for e in site.admin.items(f"{path}/events") if "by" in e["data"]]
    assert [(c["action"], c["by"]) for c in choices] == [("decline", "house"), ("stand", "house")]
    assert ok(site.admin.get(f"{path}/replay"))["verified"]
    assert site.admin.items("/v1/rounds")[0]["finished_by_house"]


def test_playing_restarts_the_rounds_clock(site):
    player = site.admin.new_player()
    opened = site.deal(player, "234 789 234")
    site.clock.advance(hours=20)
    ok(site.admin.sign_in(player.id).act(opened, "hit"))
    site.clock.advance(hours=20)
    site.run_timers()
    assert ok(site.admin.get(f"/v1/rounds/{opened['id']}"))["status"] == "open"


def test_a_replay_shows_each_hand_with_its_own_stake_and_result(shared_site):
    player = shared_site.admin.new_player()
    opened = shared_site.deal(player, "T 8 T T T 234567")
    refused(player.get(f"/v1/rounds/{opened['id']}/replay"), 409, "round-open")
    ended = player.finish(ok(player.act(opened, "split")))

    replay = ok(player.get(f"/v1/rounds/{ended['id']}/replay"))
    assert (replay["label"], replay["verified"], replay["faults"]) == ("Replay", True, [])
    hands = [(h["name"], h["staked"], h["paid"], h["result"]) for h in replay["hands"][:2]]
    assert hands == [("1", 1000, 2000, "win"), ("1b", 1000, 0, "lose")]
    drawn = [step for step in replay["steps"] if step["type"] == "round.card_drawn"]
    assert [sum(len(h["cards"]) for h in step["hands"]) for step in drawn] == [1, 2, 3, 4, 5, 6]


def test_a_replay_reads_the_store_and_names_a_forged_event(site):
    player = site.admin.new_player()
    ended = player.finish(site.deal(player))
    assert ok(player.get(f"/v1/rounds/{ended['id']}/replay"))["verified"]
    forge(site.config, ended["id"], 4, lambda state: state.replace(ended["cards"][0], "2c"))
    replay = ok(player.get(f"/v1/rounds/{ended['id']}/replay"))
    assert not replay["verified"] and replay["faults"][0].startswith("event 4 ")
    assert [step["step"] for step in replay["steps"] if not step["matches"]] == [4]
