"""Good play for each family of games."""
