"""Trials of the shuffle and the games: many deals from one seed, and what they show."""
