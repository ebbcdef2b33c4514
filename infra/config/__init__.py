"""Reading and checking `pitledger.toml`."""
