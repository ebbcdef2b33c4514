"""What waits for staff at the compliance desk."""

from sqlalchemy import Connection, func, select

from projections.storage.schema import desk_items


def desk_backlog(connection: Connection, sort: str, status: str) -> tuple[int, int | None]:
    """How many such items there are, and the oldest one's position in the log."""
    c = desk_items.c
    query = select(func.count(), func.min(c.position)).where(c.sort == sort, c.status == status)
    count, oldest = connection.execute(query).one()
    return count, oldest
