"""How each witness stands with the log, for the API, the alerts and the metrics."""

from typing import Literal, NamedTuple

from infra.witnessing.roster import ListedWitness
from projections.tree.signer import Signer
from projections.tree.witness_records import Standing

# Twice the time within which a checkpoint is sent.
LATE_AFTER_MS = 20_000

State = Literal["current", "pending", "lagging", "unreachable", "refused", "conflict"]


class WitnessStatus(NamedTuple):
    """`waiting_since_ms` is since when there has been an entry that it has not cosigned."""

    witness: ListedWitness
    standing: Standing
    waiting_since_ms: int | None
    lag_ms: int

    @property
    def is_late(self) -> bool:
        return self.lag_ms >= LATE_AFTER_MS

    @property
    def state(self) -> State:
        if self.standing.trouble:
            return self.standing.trouble
        if self.waiting_since_ms is None:
            return "current"
        return "lagging" if self.is_late else "pending"


def witness_statuses(signer: Signer, origin: str, now_ms: int) -> list[WitnessStatus]:
    if not signer.records.witnesses:
        return []
    standings, statuses = signer.records.standings(origin), []
    for witness in signer.records.witnesses:
        standing, since = standings[witness.name], None
        if waiting := signer.tree.casino.read_log(standing.position, 1):
            # A new witness is not late for the entries from before it was first asked.
            since = max(waiting[0].recorded.at_ms, standing.first_asked_ms or now_ms)
        lag = 0 if since is None else max(0, now_ms - since)
        statuses.append(WitnessStatus(witness, standing, since, lag))
    return statuses
