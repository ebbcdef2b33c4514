"""Importing customers: `checking` goes through the whole list, and only then `writing` begins."""
