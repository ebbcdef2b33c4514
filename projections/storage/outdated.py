"""Projections that must be built again. They are fed and read as before until then."""

from sqlalchemy import Connection, select

from projections.storage.schema import VERSION, progress


def mark_outdated(connection: Connection) -> None:
    """A projection calls this when it learns that the rows made so far are wrong.

    It must not call it again for the same cause while the log is projected from the start.
    """
    connection.execute(progress.update().values(version=0))


def is_outdated(connection: Connection) -> bool:
    """Whether they have been marked, or were made by an earlier release."""
    return (connection.scalar(select(progress.c.version)) or 0) < VERSION
