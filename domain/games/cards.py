"""A card is its rank then its suit: `As`, `Td`, `2c`."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from domain.refusals import BadInput
from domain.text import quoted

Card = str

RANKS = "A23456789TJQK"
SUITS = "cdhs"
DECK: tuple[Card, ...] = tuple(rank + suit for suit in SUITS for rank in RANKS)
# Room for eight decks, however they are typed. Normalising far more could take minutes.
LONGEST_TYPED_CARDS = 10_000

# Phones follow a suit symbol with a variation selector, and lists get pasted with their brackets.
_AS_TYPED = str.maketrans("♣♧♦♢♥♡♠♤", "ccddhhss", "\ufe0e\ufe0f\ufeff\u200b")
_SEPARATORS = re.compile(r"""[\s,;\[\]"']+""")


def read_cards(typed: str, field: str = "cards") -> list[Card]:
    """Reads cards as people type them: `10h`, `AS`, `A♠`, between spaces or commas."""
    if len(typed) > LONGEST_TYPED_CARDS:
        raise BadInput(field, f"must be at most {LONGEST_TYPED_CARDS:,} characters")
    plain = unicodedata.normalize("NFKC", typed).translate(_AS_TYPED)
    return [_read_card(word, field) for word in _SEPARATORS.split(plain) if word]


def _read_card(word: str, field: str) -> Card:
    rank = "T" if word[:-1] == "10" else word[:-1].upper()
    card = rank + word[-1].lower()
    if card not in DECK:
        raise BadInput(
            field, f"{quoted(word)} is not a card: write rank then suit, as in As, 10h or Q♦"
        )
    return card


def check_copies(cards: Iterable[Card], decks: int) -> None:
    for card, copies in Counter(cards).items():
        if copies > decks:
            raise BadInput("cards", f"{card} is given {copies} times, but the shoe holds {decks}")
