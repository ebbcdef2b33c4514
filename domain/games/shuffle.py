"""The committed shuffle: a server seed and a client seed fix every card of a round."""

import hashlib
import hmac
import re
import struct
from collections.abc import Iterable, Iterator
from itertools import count

from msgspec import Struct

from domain.games.cards import DECK, Card
from domain.refusals import BadInput

SHUFFLE_VERSION = 1
CLIENT_SEED_PATTERN = "[A-Za-z0-9_-]{1,64}"

Shoe = Iterator[Card]

_CLIENT_SEED = re.compile(CLIENT_SEED_PATTERN)
_EIGHT_WORDS = struct.Struct(">8I")
_WORD_RANGE = 2**32
_IN_A_DECK = len(DECK)


class SealedSeed(Struct, frozen=True, array_like=True):
    """A server seed as the log knows it. Only the named master key turns the salt into the seed."""

    commitment: str
    key_id: str
    salt: str


def commitment_to(server_seed: bytes) -> str:
    return hashlib.sha256(server_seed).hexdigest()


def check_client_seed(client_seed: str) -> None:
    if not _CLIENT_SEED.fullmatch(client_seed):
        raise BadInput("client_seed", "must be 1 to 64 characters of A-Z a-z 0-9 _ -")


def random_words(server_seed: bytes, client_seed: str) -> Iterator[int]:
    for block in count():
        message = f"{client_seed}:{block}".encode("ascii")
        yield from _EIGHT_WORDS.unpack(hmac.digest(server_seed, message, "sha256"))


def shuffled_shoe(server_seed: bytes, client_seed: str, decks: int) -> Shoe:
    return shuffled_by(random_words(server_seed, client_seed), decks)


def shuffled_by(words: Iterable[int], decks: int) -> Shoe:
    """Fisher-Yates, one card at a time: only the places that were swapped are remembered."""
    place, left = 0, decks * _IN_A_DECK
    swapped: dict[int, int] = {}
    for word in words:
        # Skip words past the last whole multiple of `left`, which would favour small results.
        if word >= _WORD_RANGE - _WORD_RANGE % left:
            continue
        other = place + word % left
        yield DECK[swapped.get(other, other) % _IN_A_DECK]
        swapped[other] = swapped.get(place, place)
        place, left = place + 1, left - 1
        if not left:
            return
