"""Gets one witness to cosign a checkpoint, and records what came of it."""

import asyncio

import structlog

from infra.keys.checkpoints import Checkpoint
from infra.keys.cosignatures import Cosignature
from infra.outbound.backoff import Backoff
from infra.system.ids import Clock
from infra.witnessing.client import Inconsistent, NotCosigned, OtherSize, WitnessClient
from infra.witnessing.protocol import Submission
from infra.witnessing.roster import ListedWitness
from projections.tree.signer import Signer
from projections.tree.signer_state import SignedCheckpoint

# A second call follows when we had the witness's size wrong, and a third if an export got between.
MOST_CALLS = 3

log = structlog.get_logger()


class WitnessSubmission:
    def __init__(self, witness: ListedWitness, signer: Signer, clock: Clock) -> None:
        self.witness = witness
        self.failure: NotCosigned | None = None
        self._records, self._tree = signer.records, signer.tree
        self._clock = clock
        self._client = WitnessClient(witness)
        self._backoff = Backoff()
        self._cosigned: str | None = None

    def is_due(self, signed: SignedCheckpoint, *, even_if_cosigned: bool) -> bool:
        return (even_if_cosigned or signed.note != self._cosigned) and self._backoff.is_due()

    async def submit(self, signed: SignedCheckpoint) -> None:
        witness, origin = self.witness, signed.checkpoint.origin
        match outcome := await self._negotiate(signed):
            case Cosignature():
                record = self._records.note_cosigned
                await asyncio.to_thread(record, witness, signed, outcome, self._clock())
                if self.failure:
                    log.info("a witness is cosigning again", witness=witness.name)
                self._cosigned, self.failure, self._backoff = signed.note, None, Backoff()
            case NotCosigned():
                self._cosigned, self.failure = None, outcome
                self._backoff.note_failure(outcome.wait_seconds)
                note = self._records.note_failure
                if await asyncio.to_thread(note, witness, origin, outcome, self._clock()):
                    log.error("a witness did not cosign", witness=witness.name, cause=outcome.cause)

    async def close(self) -> None:
        await self._client.close()

    async def _negotiate(self, signed: SignedCheckpoint) -> Cosignature | NotCosigned | None:
        """Returns None if the witness already has a later checkpoint, from another process."""
        origin, size, _ = signed.checkpoint
        held = (await asyncio.to_thread(self._records.standings, origin))[self.witness.name]
        if held.note and not await asyncio.to_thread(self._extends, Checkpoint.read(held.note)):
            return _conflict(held.size, "which the log does not extend")
        old_size = held.size
        for _ in range(MOST_CALLS):
            if old_size > size:
                if old_size <= await asyncio.to_thread(self._size_of_the_log):
                    return None
                return _conflict(old_size, "which is more than the log had")
            proof = await asyncio.to_thread(self._proof, old_size, signed)
            match answer := await self._client.submit(Submission(old_size, proof, signed.note)):
                case OtherSize():
                    old_size = answer.size
                case Inconsistent() if old_size in (0, held.size):
                    # We hold its cosignature of a tree that the log extends, or it has seen none.
                    return NotCosigned("refused", "it rejected a sound consistency proof")
                case Inconsistent():
                    return _conflict(old_size, "which the log does not extend")
                case _:
                    return answer
        return NotCosigned("unreachable", "the size that it holds keeps changing")

    def _proof(self, old_size: int, signed: SignedCheckpoint) -> list[bytes]:
        with self._tree.at(signed.position) as view:
            return view.consistency_proof(old_size, signed.checkpoint.size) if old_size else []

    def _size_of_the_log(self) -> int:
        self._tree.grow(head := self._tree.casino.head())
        with self._tree.at(head) as view:
            return view.size

    def _extends(self, earlier: Checkpoint) -> bool:
        self._tree.grow(head := self._tree.casino.head())
        with self._tree.at(head) as view:
            return earlier.size <= view.size and view.root(0, earlier.size) == earlier.root


def _conflict(size: int, why: str) -> NotCosigned:
    return NotCosigned("conflict", f"it holds a checkpoint of {size} entries, {why}")
