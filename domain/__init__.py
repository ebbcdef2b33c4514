"""Cards, games, money and the aggregates. Pure: time and seeds are arguments."""
