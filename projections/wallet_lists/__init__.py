"""Comparing an operator's list of its wallet's transactions with our transfers."""
