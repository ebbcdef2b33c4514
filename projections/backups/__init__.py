"""Backups: writing one, rehearsing with it, and restoring from it."""
