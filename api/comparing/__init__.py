"""Comparing a report that was filed with the one that the log gives."""
