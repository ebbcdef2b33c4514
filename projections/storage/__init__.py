"""The projections' database: its schema, reading and writing rows, and swapping in a rebuild."""
