"""The two databases that can hold the log."""
