"""Counts failed sign-ins. Anyone can cause one, so they must not become an event each."""

from api.http.paced_count import PacedCount
from domain.house.sign_in import SignInsFailed
from infra.commands.sign_ins import record_failures
from infra.runner.pit import Pit

PAUSES_SECONDS = (2, 10, 60)


class FailedSignIns(PacedCount):
    def __init__(self, pit: Pit) -> None:
        async def record(stream_id: str, attempts: int, since_ms: int) -> None:
            await record_failures(pit, stream_id, SignInsFailed(attempts, since_ms))

        super().__init__(record, pit.clock, lambda: PAUSES_SECONDS)
