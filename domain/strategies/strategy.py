"""The type of a strategy: a function that chooses an action for a turn."""

from collections.abc import Callable

from domain.games.engine import Choice, Hands
from domain.games.events import TurnOpened

# Sees only what a player sees: the turn, and the face-up cards. It picks from the turn's offers,
# which may be fewer than the rules allow if the player is short of money.
Strategy = Callable[[TurnOpened, Hands], Choice]
