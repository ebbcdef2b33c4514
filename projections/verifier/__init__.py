"""Checks a log, an export or a receipt. It needs no store and no secret."""
