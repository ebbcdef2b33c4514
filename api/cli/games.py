"""The games that a command may be asked about."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import typer

from domain.games.catalogue import CATALOGUE
from domain.games.rule_set import RuleSet, unknown_game

GameId = Annotated[str, typer.Argument(metavar="GAME", help="A game's id, such as baccarat.")]


def games_for(data: Path) -> Mapping[str, RuleSet]:
    return CATALOGUE


def game_named(game: str, data: Path) -> RuleSet:
    games = games_for(data)
    if game not in games:
        raise unknown_game(game, list(games))
    return games[game]
