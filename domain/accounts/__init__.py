"""A player's account and what belongs to it: payments, sessions, limits and ledger postings."""
