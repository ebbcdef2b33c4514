"""Marking the projections for a rebuild. Until it is done, they are updated and read as usual."""

from sqlalchemy import Connection, select

from projections.storage.schema import VERSION, progress


def mark_outdated(connection: Connection) -> None:
    """Asks for a rebuild. A projection calls this when it finds that its earlier rows are wrong.

    The same cause must not trigger it again during the rebuild, or rebuilding would never end.
    """
    connection.execute(progress.update().values(version=0))


def is_outdated(connection: Connection) -> bool:
    """Whether the tables were marked for a rebuild, or were made by an earlier release."""
    return (connection.scalar(select(progress.c.version)) or 0) < VERSION
