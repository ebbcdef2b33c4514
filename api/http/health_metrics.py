"""Lags and alarms for `/metrics`. However often it is scraped, the store is asked once a second."""

import asyncio
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import product
from typing import get_args

from prometheus_client.core import GaugeMetricFamily, Metric

from api.bootstrap import Services
from domain.events import BrokenStream
from domain.house.alert_board import ALERT_BOARD, AlertBoard
from domain.house.house import HOUSE, House
from domain.house.logbook import LOGBOOK, Logbook
from infra.stores.casino import Stream
from infra.system.errors import SetupError, Unavailable
from projections.figures.alerts import Kind, Severity
from projections.notices.webhooks import Status
from projections.reading.desk_backlog import desk_backlog
from projections.reading.transfers import Backlog, backlogs
from projections.tree.witness_status import WitnessStatus, witness_statuses

FRESH_SECONDS = 1.0
PATIENCE_SECONDS = 1.0

_MEANINGS = {
    "store_up": "1 if the log could be read within a second, and no append is stuck or failing.",
    "projector_lag_events": "Positions of the log that are not projected yet.",
    "projector_lag_seconds": "The age of the oldest of them.",
    "signer_lag_events": "Positions of the log that this server has not signed yet.",
    "signer_lag_seconds": "The age of the oldest of them.",
    "signer_stopped": "1 while this server's signer refuses to sign.",
    "verification_failed": "1 if the last daily verification failed.",
    "verification_age_seconds": "Since the last daily verification, or else since the log began.",
    "restores": "How many the log declares.",
    "clock_steps": "Servers whose clock has stepped, and has neither returned nor been accepted.",
    "cases_open": "Compliance cases that are open.",
    "cases_lag_seconds": "The age of the oldest of them.",
    "approvals_pending": "Requests that wait for a second person.",
    "approvals_lag_seconds": "The age of the oldest of them.",
}
_WALLET_MEANINGS = {
    "wallet_up": "0 while this process's calls to the wallet go unanswered.",
    "wallet_lag_seconds": "How long its oldest pending transfer has waited.",
    "wallet_transfers_pending": "Transfers that it has not answered yet.",
    "wallet_transfers_stuck": "Transfers that wait for an admin: refused, or held since a restore.",
}
_WEBHOOK_MEANINGS = {
    "webhook_up": "0 if the last try to deliver to the webhook failed.",
    "webhook_disabled": "1 if it answered 410, and waits for an admin.",
    "webhook_lag_seconds": "The age of its oldest undelivered notice.",
}
_WITNESS_MEANINGS = {
    "witness_up": "0 if the witness did not cosign the last checkpoint that it was sent.",
    "witness_conflict": "1 if it has seen a log that this one does not extend.",
    "witness_lag_seconds": "The age of the oldest entry that it has not cosigned.",
}


class HealthMetrics:
    def __init__(self, services: Services) -> None:
        self._services = services
        # A thread of its own, because the shared pool is full just when these figures matter.
        self._thread = ThreadPoolExecutor(1, "vitals")
        self._reading: asyncio.Future[dict[str, float]] | None = None
        self._read_at = 0.0
        self._streams: dict[str, Stream] = {}
        self._epoch = 0
        self._values: dict[str, float] = {}
        self._backlogs: dict[str, Backlog] | None = None
        self._deliveries: list[Status] = []
        self._witnesses: list[WitnessStatus] = []
        # Kept while the store is down, so that no alert seems to have been cleared.
        self._board: AlertBoard | None = None

    async def refresh(self) -> None:
        try:
            kept = self._services.signer.state_file.read()
            signed_to, is_stopped = kept.signed.position if kept.signed else 0, bool(kept.alarm)
        except SetupError:
            signed_to, is_stopped = 0, True
        is_stale = time.monotonic() >= self._read_at + FRESH_SECONDS
        if self._reading is None or (self._reading.done() and is_stale):
            self._read_at, loop = time.monotonic(), asyncio.get_running_loop()
            self._reading = loop.run_in_executor(self._thread, self._read_gauges, signed_to)
        reading, waited = self._reading, time.monotonic() - self._read_at
        await asyncio.wait([reading], timeout=max(0, PATIENCE_SECONDS - waited))
        found = reading.result() if reading.done() else {}
        self._values = {"store_up": 0, "signer_stopped": is_stopped} | found
        if self._services.pit.is_failing_to_write():
            self._values["store_up"] = 0

    def collect(self) -> Iterator[Metric]:
        """Yields the gauges, leaving out any whose value could not be read."""
        for name, value in self._values.items():
            yield GaugeMetricFamily(f"pitledger_{name}", _MEANINGS[name], value)
        wallets = {name: self._gauges_of(name) for name in self._services.pit.wallets.settings}
        yield from _labelled("wallet", _WALLET_MEANINGS, wallets)
        webhooks = {each.name: self._gauges_of_webhook(each) for each in self._deliveries}
        yield from _labelled("webhook", _WEBHOOK_MEANINGS, webhooks)
        witnesses = {each.witness.name: _gauges_of_witness(each) for each in self._witnesses}
        yield from _labelled("witness", _WITNESS_MEANINGS, witnesses)
        yield self._alerts()

    def _alerts(self) -> Metric:
        meaning = "Alerts that were raised and are not cleared."
        family = GaugeMetricFamily("pitledger_alerts", meaning, labels=["kind", "severity"])
        if board := self._board:
            counts = Counter((a.facts.kind, a.facts.severity) for a in board.standing.values())
            for labels in product(get_args(Kind), get_args(Severity)):
                family.add_metric(labels, counts[labels])
        return family

    def _gauges_of_webhook(self, status: Status) -> dict[str, float]:
        return {
            "webhook_up": status.progress.failing_since_ms is None,
            "webhook_disabled": status.is_gone,
            "webhook_lag_seconds": status.lag_ms(self._services.pit.clock()) / 1000,
        }

    def _gauges_of(self, wallet: str) -> dict[str, float]:
        pit = self._services.pit
        found: dict[str, float] = {"wallet_up": pit.wallets.outage_of(wallet) is None}
        if self._backlogs is None:
            return found
        backlog = self._backlogs.get(wallet, Backlog())
        return found | {
            "wallet_lag_seconds": backlog.lag_ms(pit.clock()) / 1000,
            "wallet_transfers_pending": backlog.counts["pending"],
            "wallet_transfers_stuck": backlog.counts["refused"] + backlog.counts["held"],
        }

    def _read_gauges(self, signed_to: int) -> dict[str, float]:
        found: dict[str, float] = {}
        waiting = None
        with suppress(Unavailable, BrokenStream):
            head = self._services.pit.casino.head()
            found["store_up"] = 1
            found |= self._lag("signer", signed_to, head)
            found |= self._alarms()
            board = self._latest(ALERT_BOARD).state
            self._board = board if isinstance(board, AlertBoard) else AlertBoard()
            found |= self._lag("projector", self._services.projector.progress().position, head)
            if self._services.pit.wallets.settings:
                with self._services.projector.database.reading() as connection:
                    waiting = backlogs(connection, int(found["restores"]))
            found |= self._waiting("case", "open") | self._waiting("approval", "pending")
        self._backlogs = waiting
        webhooks, deliveries = self._services.webhooks, []
        with suppress(Unavailable, BrokenStream):
            if webhooks and found:
                deliveries = webhooks.statuses()
        self._deliveries = deliveries
        self._witnesses = self._read_witnesses() if found else []
        return found

    def _read_witnesses(self) -> list[WitnessStatus]:
        signer = self._services.signer
        with suppress(Unavailable, BrokenStream):
            if signer.records.witnesses and isinstance(house := self._latest(HOUSE).state, House):
                return witness_statuses(signer, house.origin, self._services.pit.clock())
        return []

    def _lag(self, follower: str, position: int, head: int) -> dict[str, float]:
        return {
            f"{follower}_lag_events": max(0, head - position),
            f"{follower}_lag_seconds": self._age_after(position) if position < head else 0,
        }

    def _waiting(self, sort: str, status: str) -> dict[str, float]:
        """Never by kind: `/metrics` is public, and a laundering case is confidential."""
        with self._services.projector.database.reading() as connection:
            count, oldest = desk_backlog(connection, sort, status)
        age = 0 if oldest is None else self._age_after(oldest - 1)
        return {f"{sort}s_{status}": count, f"{sort}s_lag_seconds": age}

    def _alarms(self) -> dict[str, float]:
        house, logbook = self._latest(HOUSE).state, self._latest(LOGBOOK).state
        failed, age = False, self._age_after(0)
        if isinstance(logbook, Logbook) and logbook.verification:
            failed, age = logbook.verification.failures > 0, self._age(logbook.verified_at_ms)
        return {
            "restores": len(house.restores) if isinstance(house, House) else 0,
            "clock_steps": len(house.clocks.steps) if isinstance(house, House) else 0,
            "verification_failed": failed,
            "verification_age_seconds": age,
        }

    def _latest(self, stream_id: str) -> Stream:
        casino = self._services.pit.casino
        if self._epoch != casino.store.epoch:
            # A new connection may lead to an older copy of the log.
            self._epoch, self._streams = casino.store.epoch, {}
        known = self._streams.pop(stream_id, None)
        self._streams[stream_id] = casino.catch_up(known) if known else casino.load(stream_id)
        return self._streams[stream_id]

    def _age_after(self, position: int) -> float:
        following = self._services.pit.casino.read_log(position, 1)
        return self._age(following[0].recorded.at_ms) if following else 0

    def _age(self, at_ms: int) -> float:
        return max(0, self._services.pit.clock() - at_ms) / 1000


def _gauges_of_witness(status: WitnessStatus) -> dict[str, float]:
    return {
        "witness_up": status.standing.trouble is None,
        "witness_conflict": status.state == "conflict",
        "witness_lag_seconds": status.lag_ms / 1000,
    }


def _labelled(
    label: str, meanings: dict[str, str], by_label: dict[str, dict[str, float]]
) -> Iterator[Metric]:
    for name, meaning in meanings.items():
        family = GaugeMetricFamily(f"pitledger_{name}", meaning, labels=[label])
        for whose, gauges in by_label.items():
            if name in gauges:
                family.add_metric([whose], gauges[name])
        yield family
