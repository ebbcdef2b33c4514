"""The worked examples in tests/cases."""

from itertools import islice

import pytest

from domain.games.catalogue import CATALOGUE
from domain.games.shuffle import commitment_to, shuffled_shoe
from domain.refusals import Refusal
from tests.support.felt import cases, play


@pytest.mark.parametrize("case", cases("shuffle.jsonl"), ids=lambda case: case["client_seed"][:9])
def test_the_shuffle_gives_the_expected_cards(case):
    seed = bytes.fromhex(case["server_seed"])
    shoe = shuffled_shoe(seed, case["client_seed"], case["decks"])
    assert list(islice(shoe, len(case["cards"]))) == case["cards"]
    assert commitment_to(seed) == case["commitment"]


def run(case, actions):
    bets = {bet["spot"]: bet["amount"] for bet in case["bets"]}
    return play(case["game"], " ".join(case["cards"]), " ".join(actions), bets)


@pytest.mark.parametrize("game", CATALOGUE)
def test_each_round_gives_its_expected_result(game):
    rounds = [case for case in cases("rounds.jsonl") if case["game"] == game]
    assert len(rounds) > 80
    for case in rounds:
        if "error" in case["expect"]:
            run(case, case["actions"][:-1])
            with pytest.raises(Refusal):
                run(case, case["actions"])
        else:
            seen = run(case, case["actions"])
            assert case["expect"] == {
                "status": "settled" if seen.over else "open",
                "staked": seen.staked,
                "paid": seen.paid,
                "actions": sorted(seen.actions),
            }, case
