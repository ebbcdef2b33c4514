"""Projecting a log that may be forged into empty tables, up to a chosen position."""

from collections.abc import Callable

from sqlalchemy.exc import IntegrityError

from domain.events import BrokenStream
from infra.system.errors import Unavailable, first_line
from projections.models.projector import Projector


def project_from_scratch(
    projector: Projector, until: int, on_progress: Callable[[int, int], None]
) -> int:
    """Returns the position reached: the end of the last command that begins by `until`."""
    projector.prepare()
    before = 0
    while (reached := _step(projector, until)) > before:
        on_progress(min(reached, until), until)
        before = reached
    return reached


def _step(projector: Projector, until: int) -> int:
    """Projects one batch. Forged events can cause any error, so errors become BrokenStream."""
    try:
        return projector.step(until)
    except (BrokenStream, OSError, MemoryError):
        raise
    except Unavailable as error:
        if not isinstance(error.__cause__, IntegrityError):
            raise
        cause: Exception = error.__cause__
    except Exception as error:
        cause = error
    raise BrokenStream(
        f"the events after position {projector.progress().position} cannot be projected:"
        f" {type(cause).__name__} {first_line(cause)[:200]!r}"
    ) from cause
