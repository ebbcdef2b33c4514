"""SQLAlchemy compiles each statement again for each engine, and the tests make thousands."""

from functools import partial

from sqlalchemy import create_engine
from sqlalchemy.util import LRUCache

from projections.storage import database


class _ByKindOfDatabase(LRUCache):
    """SQLAlchemy's keys begin with the engine's own dialect object."""

    def get(self, key, default=None):
        return super().get((key[0].name, *key[1:]), default)

    def __setitem__(self, key, compiled):
        super().__setitem__((key[0].name, *key[1:]), compiled)


def share_compiled_statements():
    """Only in this process: the commands and servers that tests start compile their own."""
    options = {"compiled_cache": _ByKindOfDatabase(3000)}
    database.create_engine = partial(create_engine, execution_options=options)
