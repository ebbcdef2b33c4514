"""The stores, the keys, and the machinery that runs commands against the log."""
