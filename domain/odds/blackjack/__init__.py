"""Blackjack's house edge and best play, for any rules that the engine can deal."""

from domain.odds.blackjack.analysis import analyse

__all__ = ["analyse"]
