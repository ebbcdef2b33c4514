"""Breaks real servers under load, and then audits them against their clients' own books."""
