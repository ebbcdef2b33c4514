"""What a voided round would have dealt and paid. Voiding winners is how a house would cheat."""

from itertools import islice

from msgspec import Struct

from domain.command import CommandRecorded
from domain.games.cards import Card
from domain.games.engine import Bet, Choice
from domain.games.events import CardDrawn
from domain.games.shuffle import shuffled_shoe
from domain.house.house import House
from domain.money import LARGEST_BALANCE
from domain.refusals import Refusal
from domain.rounds.layout import Layout
from domain.rounds.play import ending_of
from domain.rounds.redeal import deal_again
from domain.text import LONGEST_REASON, LONGEST_REFERENCE, Grounds
from projections.verifier.entries import Entry, safe_to_print

NEXT_CARDS = 5


class Deal(Struct, array_like=True):
    """All that it takes to deal a round again. `rules` is None if they are missing or unsound."""

    game: str
    rules: str | None
    currency: str
    client_seed: str
    bets: list[Bet] = []
    choices: list[Choice] = []
    server_seed: str = ""


class VoidedRound(Struct, frozen=True):
    """`at_ms` and `index` are those of the void; `paid` is what had been paid by then.

    `cards`, `hands` and `would_have_paid` are of the round played to its end, the house making
    the choices that were left as it does for an absent player. `next_cards` follow in the shoe.
    `would_have_paid` is None where the round cannot be dealt again, which is a failure too.
    """

    id: str
    index: int
    game: str
    at_ms: int
    currency: str
    was_open: bool
    reason: str
    approval_reference: str | None
    voided_by: str
    staked: int
    paid: int
    would_have_staked: int | None = None
    would_have_paid: int | None = None
    cards: tuple[Card, ...] = ()
    hands: dict[str, list[Card]] = {}
    next_cards: tuple[Card, ...] = ()


def describe_void(
    entry: Entry,
    deal: Deal,
    grounds: Grounds,
    command: CommandRecorded | None,
    house: House,
    *,
    was_open: bool,
    staked: int,
    paid: int,
) -> VoidedRound:
    approval = grounds.approval_reference
    facts = (
        safe_to_print(entry.stream, 64),
        entry.index,
        safe_to_print(deal.game, 64),
        entry.at_ms,
        safe_to_print(deal.currency, 8),
        was_open,
        safe_to_print(" ".join(grounds.reason.split()), LONGEST_REASON),
        approval and safe_to_print(approval, LONGEST_REFERENCE),
        caller_in_words(command, house),
        # A forged amount may have more digits than can be printed.
        max(0, min(staked, LARGEST_BALANCE)),
        max(0, min(paid, LARGEST_BALANCE)),
    )
    if deal.rules is None:
        return VoidedRound(*facts)
    try:
        rule_set, seed = house.rules_named(deal.rules).rule_set, bytes.fromhex(deal.server_seed)
        decks = rule_set.rules.decks
        shoe = shuffled_shoe(seed, deal.client_seed, decks)
        game, refusal = deal_again(rule_set, shoe, deal.currency, deal.bets, deal.choices)
        if refusal:
            raise refusal
        while game.turn:
            game.choose(game.house_choice(game.turn))
    except (Refusal, ValueError):
        return VoidedRound(*facts)
    ending, drawn = ending_of(game, seed), sum(isinstance(e, CardDrawn) for e in game.events)
    cards = tuple(islice(shuffled_shoe(seed, deal.client_seed, decks), drawn + NEXT_CARDS))
    hands = Layout(game.events).face_up()
    return VoidedRound(*facts, ending.staked, ending.paid, cards[:drawn], hands, cards[drawn:])


def caller_in_words(command: CommandRecorded | None, house: House) -> str:
    if command is None:
        return "unknown"
    return key_in_words(command.actor, house) if command.actor in house.keys else command.role


def key_in_words(key_id: str | None, house: House) -> str:
    key = house.keys.get(key_id or "")
    return safe_to_print(f"{key.name} ({key.role} key {key.id})") if key else "unknown"
