"""The event store, and the two databases that can hold its log: SQLite and PostgreSQL."""
