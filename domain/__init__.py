"""Cards, games, money and the aggregates. Pure: time and seeds are arguments."""

from compat import keep_old_names

keep_old_names(__name__)
