"""The documented SQL views, which stay the same for users while the tables beneath them change."""
