"""The account of a round: its words, and that their amounts are those of the events."""

import random
import re

import pytest

from domain.events import Recorded
from domain.games.catalogue import CATALOGUE
from domain.games.engine import Bet, Choice, Rules
from domain.games.events import CardTurned, ChoiceMade, WagerSettled
from domain.games.poker_wording import hand_name
from domain.games.shuffle import SealedSeed, shuffled_shoe
from domain.games.wording import Ending
from domain.money import Currency
from domain.rounds.layout import Layout
from domain.rounds.outcome import Circumstances, outcome_of
from domain.rounds.round import Round, RoundEnded, RoundOpened, RoundReversed, RoundVoided
from tests.support.felt import play

EUR = Currency("EUR", 2)
ENDED = RoundEnded("", 0, 0)


def round_of(game, events, waits_ms=()):
    """The house waits `waits_ms` before its choices, one after another."""
    family, waits, at_ms = CATALOGUE[game].rules.family, iter(waits_ms), 0
    opening = RoundOpened(game, family, "", "EUR", None, SealedSeed("", "", ""), "", 1, "")
    history = []
    for version, event in enumerate([opening, *events], start=1):
        if isinstance(event, ChoiceMade) and event.by == "house":
            at_ms += next(waits, 0)
        history.append(Recorded("round", version, at_ms, event))
    return Round("round", opening, tuple(history))


def told(round_, seat=1, **circumstances):
    return outcome_of(round_, Layout(round_.events()), seat, EUR, Circumstances(**circumstances))


BLACKJACK, RUSSIAN = "blackjack-six-deck", "poker-russian"


@pytest.mark.parametrize(
    ("game", "cards", "actions", "winners", "words"),
    [
        (BLACKJACK, "A 9 K 9", "", ["1"], "Box 1 won 15.00 EUR: blackjack, 3:2"),
        (BLACKJACK, "K 9 6 9 K", "hit", ["dealer"], "Box 1 lost 10.00 EUR: bust with 26"),
        (
            BLACKJACK,
            "5 6 6 K 9 K",
            "double",
            ["1"],
            "Box 1 won 20.00 EUR: doubled, dealer busts with 26",
        ),
        (
            BLACKJACK,
            "K 9 6 9",
            "surrender",
            ["dealer"],
            "Box 1 lost 5.00 EUR: surrendered 16 for half the stake",
        ),
        (
            BLACKJACK,
            "K 9 8 9",
            "stand",
            [],
            "Box 1 pushed (10.00 EUR returned): 18 against the dealer's 18",
        ),
        (
            BLACKJACK,
            "A 9 A 9 K 2",
            "split",
            ["1"],
            "Split hand 1 won 10.00 EUR: 21 against the dealer's 18"
            "|Split hand 1b lost 10.00 EUR: 13 against the dealer's 18",
        ),
        (
            BLACKJACK,
            "K A 9 K",
            "insure",
            ["dealer"],
            "Box 1 lost 10.00 EUR: 19 against the dealer's blackjack"
            "|Insurance on box 1 won 10.00 EUR: dealer has blackjack, 2:1",
        ),
        (
            "blackjack-double-exposure",
            "K 9 8 9",
            "stand",
            ["dealer"],
            "Box 1 lost 10.00 EUR: 18 against the dealer's 18, dealer wins ties",
        ),
        (
            RUSSIAN,
            "Kc Kd Ah 9s 5c Qc Qd 7h 4s 3c 2d",
            "buy-card raise",
            ["player"],
            "Pair of kings beats the dealer's pair of queens|Ante pushed (10.00 EUR returned)"
            "|Sixth card cost 10.00 EUR|Raise won 40.00 EUR: Pair of kings + ace-king, 2:1",
        ),
        (
            "poker-caribbean",
            "Kc Kd Ah 9s 5c Qc Qd 7h 4s 3c",
            "raise",
            ["player"],
            "Pair of kings beats the dealer's pair of queens|Ante won 10.00 EUR"
            "|Raise won 20.00 EUR: Pair of kings, 1:1",
        ),
        (
            "poker-caribbean",
            "6c 6d Qh 9s 5c 6h 6s Kh 4s 3c",
            "raise",
            ["dealer"],
            "Dealer's pair of sixes beats pair of sixes on the other cards|Ante lost 10.00 EUR"
            "|Raise lost 20.00 EUR",
        ),
        (
            "poker-oasis",
            "Kc Kd Ah 9s 5c Qc Jd 7h 4s 3c",
            "raise",
            ["player"],
            "Dealer does not qualify: ante wins, raise returned|Ante won 10.00 EUR"
            "|Raise pushed (20.00 EUR returned)",
        ),
        (
            RUSSIAN,
            "Kc Kd Ah 9s 5c Qc Jd 7h 4s 3c 2d",
            "raise buy-dealer-card",
            [],
            "Dealer still does not qualify: ante and raise returned"
            "|Ante pushed (10.00 EUR returned)"
            "|Raise pushed (20.00 EUR returned)|A new card for the dealer cost 10.00 EUR",
        ),
        (
            RUSSIAN,
            "Kc 2d 7h 9s 5c Qc Jd 7d 4s 3c",
            "fold",
            ["dealer"],
            "Folded with king high|Ante lost 10.00 EUR",
        ),
    ],
)
def test_a_round_is_told_as_a_dealer_would_call_it(game, cards, actions, winners, words):
    outcome = told(round_of(game, [*play(game, cards, actions).events, ENDED]))
    assert (outcome.lines, outcome.winners) == (words.split("|"), winners)


def test_baccarat_names_the_totals_the_commission_and_the_pair():
    bets = {"banker": 1000, "tie": 100, "player-pair": 100, "banker-pair": 100}
    outcome = told(round_of("baccarat", [*play("baccarat", "3 4 3 5", bets=bets).events, ENDED]))
    assert outcome == (
        "Won 18.50 EUR",
        [
            "Banker 9 beats Player 6",
            "Banker bet won 9.50 EUR: 1:1 less 5% commission",
            "Tie bet lost 1.00 EUR",
            "Player pair bet won 11.00 EUR: pair of threes, 11:1",
            "Banker pair bet lost 1.00 EUR: no pair",
        ],
        ["banker"],
        1850,
    )
    tie = told(round_of("baccarat", [*play("baccarat", "4 4 4 4").events, ENDED]))
    assert tie[:2] == (
        "Broke even",
        ["Player and Banker tie at 8", "Player bet pushed (10.00 EUR returned)"],
    )


@pytest.mark.parametrize(
    ("cards", "name"),
    [
        ("Ac 2d 3h 4s 5c Kd", "five-high straight"),
        ("Ac 2c 3c 4c 5c", "five-high straight flush"),
        ("2c 2d 2h As Ac", "full house, twos over aces"),
        ("2c 2d 9h 9s Jc Jd", "two pair, jacks and nines"),
        ("2c 7c 9c Jc Qc As", "queen-high flush"),
    ],
)
def test_a_poker_hand_is_named_by_its_best_five_cards(cards, name):
    assert hand_name(cards.split()) == name


def test_a_game_with_no_wording_of_its_own_gives_the_odds():
    wagers = [WagerSettled(1, "side-bet", "win", 200, 500), WagerSettled(1, "main", "lose", 200, 0)]
    assert Rules.explain(Ending(wagers, [], {})).reasons == [("Side bet", "3:2"), ("Main", "")]


@pytest.mark.parametrize(
    ("waits_ms", "circumstances", "words"),
    [
        (
            [30_000, 31_000],
            {"turn_ms": 30_000},
            ["Timed out (30 seconds allowed): the house chose to decline, then stand"],
        ),
        (
            [60_000, 9000],
            {"turn_ms": 60_000},
            [
                "Timed out (1 minute allowed): the house chose to decline",
                "Left the table: the house chose to stand",
            ],
        ),
        ([10**7], {"deserted": True}, ["Left the table: the house chose to decline, then stand"]),
        (
            [1_801_234],
            {},
            ["Abandoned (no move for 30 minutes): the house chose to decline, then stand"],
        ),
    ],
)
def test_the_cause_of_the_houses_choices_is_given(waits_ms, circumstances, words):
    game = CATALOGUE[BLACKJACK].deal([Bet("1", 1000)], ["Kc", "Ac", "9c", "7c"])
    while game.turn:
        game.choose(game.house_choice(game.turn))
    round_ = round_of(BLACKJACK, [*game.events, ENDED], waits_ms)
    assert told(round_, **circumstances).lines[1:] == words


def test_a_void_says_only_what_moved():
    still_open = play(BLACKJACK, "K 9 6 9").events
    assert told(round_of(BLACKJACK, still_open)) is None
    returned = ["The stake of 10.00 EUR was returned"]
    voided = round_of(BLACKJACK, [*still_open, RoundVoided("")])
    assert told(voided) == ("Voided: 10.00 EUR returned", returned, [], 0)
    assert told(voided, seat=None) == ("Sat this round out", ["The round was voided"], [], 0)

    won = round_of(BLACKJACK, [*play(BLACKJACK, "A 9 K 9").events, ENDED, RoundReversed()])
    assert told(won, debts={1: 400})[:2] == (
        "Voided: 15.00 EUR taken back",
        [
            *returned,
            "The payout of 25.00 EUR was taken back",
            "The balance could not cover that, which left a debt of 4.00 EUR",
        ],
    )


def test_a_record_that_no_game_could_have_dealt_still_gives_its_money():
    events = play(RUSSIAN, "Kc 2d 7h 9s 5c Qc Jd 7d 4s 3c", "fold").events
    forged = [event for event in events if not isinstance(event, CardTurned)]
    assert told(round_of(RUSSIAN, [*forged, ENDED])).lines == [
        "The stored cards do not explain this result",
        "Ante lost 10.00 EUR",
    ]


def any_choice(chance, game):
    action = chance.choice(list(game.turn.offers))
    if action == "exchange":
        return Choice(action, tuple(game.dealer.hands["player"][: chance.randint(1, 5)]))
    insured = action == "insure" and game.turn.most_insurance
    return Choice(action, amount=insured or None)


def amounts_in(text):
    return [int(re.sub("[,.]", "", each)) for each in re.findall(r"([\d,.]+) EUR", text)]


@pytest.mark.parametrize("rule_set", CATALOGUE.values(), ids=CATALOGUE)
def test_the_amounts_in_the_words_are_the_seats_own_in_the_events(rule_set):
    chance, spots = random.Random(rule_set.game), rule_set.rules.spots()
    for _ in range(400):
        bets = [
            Bet(spot, 100 * chance.randint(1, 500), chance.randint(1, 2))
            for spot in chance.sample(spots, chance.randint(1, len(spots)))
        ]
        shoe = shuffled_shoe(chance.randbytes(32), "seed", rule_set.rules.decks)
        game = rule_set.deal(rule_set.accept(bets), shoe)
        while game.turn:
            game.choose(any_choice(chance, game))
        for seat in {bet.seat for bet in bets}:
            own = [e for e in game.events if isinstance(e, WagerSettled) and e.seat == seat]
            staked, paid = sum(each.staked for each in own), sum(each.paid for each in own)
            outcome = told(round_of(rule_set.game, [*game.events, ENDED]), seat)
            signs = {"Won": 1, "won": 1, "pushed": 0, "Lost": -1, "lost": -1, "cost": -1}
            said = [
                (signs[verb], *amounts_in(amount))
                for verb, amount in re.findall(r"(\w+) \(?([\d,.]+ EUR)", "|".join(outcome.lines))
            ]
            gains = [(each.paid - each.staked, each.staked) for each in own]
            assert sorted(said) == sorted(((g > 0) - (g < 0), abs(g) or s) for g, s in gains)
            verb, headline = outcome.headline.split()[0], sum(amounts_in(outcome.headline))
            assert signs.get(verb, 0) * headline == outcome.net == paid - staked
            assert "do not explain" not in outcome.lines[0]
            assert set(outcome.winners) <= set(game.dealer.hands)

            voided = told(round_of(rule_set.game, [*game.events, ENDED, RoundReversed()]), seat)
            assert amounts_in(" ".join(voided.lines)) == [staked, paid][: 1 + bool(paid)]
            assert sum(amounts_in(voided.headline)) == abs(paid - staked)
