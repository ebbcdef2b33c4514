"""Running a command: loading its streams, deciding, retrying, and committing in groups."""
