"""The games that a command may be asked about."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import typer

from api.cli.common import DEFAULT_DATA
from domain.games.rule_set import RuleSet, unknown_game
from infra.config.settings import read_settings

GameId = Annotated[str, typer.Argument(metavar="GAME", help="A game's id, such as baccarat.")]


def games_for(data: Path) -> Mapping[str, RuleSet]:
    """The games that a server on this folder would deal, read from its settings alone."""
    if data != DEFAULT_DATA and not data.exists():
        print(f"pitledger: there is no {data}, so these are the games that ship", file=sys.stderr)
    return read_settings(data).rule_sets()


def game_named(game: str, data: Path) -> RuleSet:
    games = games_for(data)
    if game not in games:
        raise unknown_game(game, list(games))
    return games[game]
