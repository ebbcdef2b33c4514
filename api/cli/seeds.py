"""The `--seed` of the commands that run trials."""

import secrets
from typing import Annotated

import typer

from domain.trials.seeds import check_seed

Seed = Annotated[
    str | None,
    typer.Option(
        metavar="S",
        help="1 to 64 of A-Z a-z 0-9 _ -. If omitted, one is chosen at random and reported.",
    ),
]


def given_or_random(seed: str | None) -> str:
    return secrets.token_hex(8) if seed is None else check_seed(seed, "--seed")
