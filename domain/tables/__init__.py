"""Shared tables, at which several players sit at one game."""
