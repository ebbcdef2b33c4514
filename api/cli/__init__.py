"""The `pitledger` command. Modules import the server and the stores only when they need them."""
