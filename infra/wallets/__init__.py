"""Operators' own wallets: the port, an adapter for each protocol, and the connections."""
