"""Calling other people's servers: one HTTP client, and one way to space out retries."""
