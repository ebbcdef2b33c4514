"""Telling a later release's event in the store from one that was changed after it was signed."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from domain.events import BrokenStream, LaterFormat
from infra.casino import Casino
from infra.settings import Config


@contextmanager
def later_only_if_intact(config: Config) -> Iterator[None]:
    try:
        yield
    except LaterFormat as later:
        from projections.tree.kept import Keeper
        from projections.tree.reading import is_intact

        if signed := Keeper(config.data).read().signed:
            with closing(Casino.open(config, create=False)) as casino:
                if not is_intact(casino, signed):
                    raise BrokenStream(f"it is not as it was signed, and {later.cause}") from None
        raise
