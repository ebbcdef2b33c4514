"""Telling a later release's event in the store from one that was changed after it was signed."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from domain.events import BrokenStream, LaterFormat
from infra.config.settings import Config
from infra.stores.casino import Casino


@contextmanager
def later_only_if_intact(config: Config) -> Iterator[None]:
    try:
        yield
    except LaterFormat as later:
        from projections.tree.reading import is_intact
        from projections.tree.signer_state import SignerStateFile

        if signed := SignerStateFile(config.data).read().signed:
            with closing(Casino.open(config, create=False)) as casino:
                if not is_intact(casino, signed):
                    raise BrokenStream(f"it is not as it was signed, and {later.cause}") from None
        raise
