"""A player's account and what hangs on it: payments, sessions, limits and ledger postings."""
