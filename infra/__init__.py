"""The stores, the keys, and the machinery that runs commands against the log."""

from compat import keep_old_names

keep_old_names(__name__)
