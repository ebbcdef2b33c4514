"""What the projections need when their database is not the log's, and so can fail by itself."""

import threading
import time
from contextlib import suppress

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DBAPIError

from infra.config.settings import PROJECTIONS_VARIABLE
from infra.system.errors import Unavailable

PROBE_SECONDS = 0.5


class UnfitDatabase(Unavailable):
    """The database answers, but must not be used. A server that meets this does not start."""

    def __init__(self, cause: str) -> None:
        super().__init__("store-unavailable", f"{PROJECTIONS_VARIABLE} names a database {cause}")


class Breaker:
    """Refuses at once while the database is down, so that the threads which bets need are free."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._is_down = False
        self._probing = threading.Lock()

    def connect(self) -> Connection:
        if self._is_down:
            if self._probing.acquire(blocking=False):
                threading.Thread(target=self._probe, daemon=True).start()
            raise Unavailable("store-unavailable", "the projections' database is down")
        try:
            return self._engine.connect()
        except DBAPIError:
            self._is_down = True
            raise

    def _probe(self) -> None:
        try:
            with suppress(DBAPIError, Unavailable), self._engine.connect():
                self._is_down = False
            time.sleep(PROBE_SECONDS)
        finally:
            self._probing.release()
