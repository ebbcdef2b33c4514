"""A trial's seed gives each round a server seed. From there on, the shuffle is the real one."""

import hashlib
import re

from domain.games.shuffle import CLIENT_SEED_PATTERN, Shoe, shuffled_shoe
from domain.refusals import BadInput

CLIENT_SEED = "trial"


def check_seed(seed: str, field: str) -> str:
    if not re.fullmatch(CLIENT_SEED_PATTERN, seed):
        raise BadInput(field, "must be 1 to 64 characters of A-Z a-z 0-9 _ -")
    return seed


def server_seed_for(seed: str, number: int) -> bytes:
    """Derives a round's seed from its number alone, so rounds can be played in any order."""
    return hashlib.sha256(f"{seed}:{number}".encode("ascii")).digest()


def shoe_for(seed: str, number: int, decks: int) -> Shoe:
    return shuffled_shoe(server_seed_for(seed, number), CLIENT_SEED, decks)
