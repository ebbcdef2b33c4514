"""The projector, and a module for each group of tables that it fills from the log."""
