"""Searches and look-ups over the projections, and following the log for live readers."""
