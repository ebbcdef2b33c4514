"""Request metrics in shared memory, so that any worker can answer `/metrics` for all of them.

Each worker writes only its own row, so none takes a lock. A worker that is started again takes
over the row, so no count falls. The memory has no name, so a kill leaves nothing behind.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from ctypes import Array, c_double
from itertools import accumulate, product
from multiprocessing.sharedctypes import RawArray
from typing import NamedTuple

from fastapi.routing import APIRoute
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from starlette.routing import BaseRoute

SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0)
COMMANDS = (1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 128.0, 256.0, 512.0, 1024.0, 2048.0)
STATUSES = (200, 201, 204, 304, 400, 401, 403, 404, 405, 409, 413, 422, 429, 500, 503)

_OTHER = "other"
# These are shown from zero, since `increase()` does not see the first value of a new series.
_ALERTED_ON = (500, 503)
_STATUS_AT = {status: at for at, status in enumerate(STATUSES)}
# A histogram is a count for each bound, a count of what is beyond them, and a sum.
_WIDTH = len(SECONDS) + 2
_ROUTE_WIDTH = (len(STATUSES) + 1) * _WIDTH
# Where each thing is in a row.
_COMMANDS_WAITING, _READS_WAITING, _CONNECTIONS, _TURNED_AWAY, _BATCH_SIZES = range(5)
_BATCH_SECONDS = _BATCH_SIZES + _WIDTH
_REQUESTS = _BATCH_SECONDS + _WIDTH


class WorkerSlot(NamedTuple):
    """A worker's row in the shared array. The first worker allocates the `memory`."""

    row: int = 0
    rows: int = 1
    memory: "Array[c_double] | None" = None


ALONE = WorkerSlot()


class RequestMetrics:
    """Not thread-safe: use it from one event loop."""

    def __init__(self, routes: Iterable[BaseRoute], share: WorkerSlot) -> None:
        known = [route for route in routes if isinstance(route, APIRoute)]
        self._labels = [(_OTHER, _OTHER), *((min(r.methods or ()), r.path) for r in known)]
        self._route_at: dict[object, int] = {r.endpoint: at for at, r in enumerate(known, 1)}
        width = _REQUESTS + len(self._labels) * _ROUTE_WIDTH
        self._slot = share._replace(memory=share.memory or RawArray("d", share.rows * width))
        cells = memoryview(self._slot.memory or b"").cast("B").cast("d")
        self._rows = [cells[at : at + width] for at in range(0, len(cells), width)]
        self._own = self._rows[share.row]
        for gauge in (_COMMANDS_WAITING, _READS_WAITING, _CONNECTIONS):
            self._own[gauge] = 0

    def share_for(self, row: int) -> WorkerSlot:
        return self._slot._replace(row=row)

    def request(self, endpoint: object, status: int, seconds: float) -> None:
        at = _REQUESTS + self._route_at.get(endpoint, 0) * _ROUTE_WIDTH
        self._observe(at + _STATUS_AT.get(status, len(STATUSES)) * _WIDTH, SECONDS, seconds)

    def batch(self, commands: int, seconds: float) -> None:
        self._observe(_BATCH_SIZES, COMMANDS, commands)
        self._observe(_BATCH_SECONDS, SECONDS, seconds)

    def commands_waiting(self, count: int) -> None:
        self._own[_COMMANDS_WAITING] = count

    def reads_waiting(self, count: int) -> None:
        self._own[_READS_WAITING] = count

    def connections(self, count: int) -> None:
        self._own[_CONNECTIONS] = count

    def turned_away(self) -> None:
        self._own[_TURNED_AWAY] += 1

    def collect(self) -> Iterator[Metric]:
        requests = HistogramMetricFamily(
            "pitledger_request_seconds",
            "From a request's headers to its answer's.",
            labels=("method", "route", "status"),
        )
        for number, (route, status) in enumerate(product(self._labels, (*STATUSES, _OTHER))):
            at = _REQUESTS + number * _WIDTH
            if any(row[at + _WIDTH - 1] for row in self._rows):
                requests.add_metric((*route, str(status)), *self._histogram(at, SECONDS))
            elif status in _ALERTED_ON:
                # Without the other buckets, which would make the page several times as large.
                requests.add_metric((*route, str(status)), [("+Inf", 0)], 0)
        yield requests
        for name, meaning, at, bounds in (
            ("commit_batch_size", "Commands in one commit.", _BATCH_SIZES, COMMANDS),
            ("commit_seconds", "The time that one commit took.", _BATCH_SECONDS, SECONDS),
        ):
            batches = HistogramMetricFamily(f"pitledger_{name}", meaning)
            batches.add_metric((), *self._histogram(at, bounds))
            yield batches
        depth = GaugeMetricFamily("pitledger_queue_depth", "Waiting or running.", labels=["queue"])
        depth.add_metric(["commands"], self._total(_COMMANDS_WAITING))
        depth.add_metric(["reads"], self._total(_READS_WAITING))
        yield depth
        yield GaugeMetricFamily("pitledger_connections", "Open now.", self._total(_CONNECTIONS))
        yield CounterMetricFamily(
            "pitledger_connections_turned_away",
            "Too many, too slow or too large to become requests.",
            self._total(_TURNED_AWAY),
        )

    def _observe(self, at: int, bounds: Sequence[float], value: float) -> None:
        self._own[at + bisect_left(bounds, value)] += 1
        self._own[at + _WIDTH - 1] += value

    def _histogram(self, at: int, bounds: Sequence[float]) -> tuple[list[tuple[str, float]], float]:
        *counts, total = map(self._total, range(at, at + _WIDTH))
        return list(zip([*map(str, bounds), "+Inf"], accumulate(counts), strict=True)), total

    def _total(self, at: int) -> float:
        return sum(row[at] for row in self._rows)
