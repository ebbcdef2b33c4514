"""Keeps the witnesses up with the log, and gives an export a checkpoint that they cosigned."""

import asyncio
from contextlib import aclosing, suppress
from typing import NamedTuple

import structlog

from infra.system.errors import SetupError, Unavailable, first_line
from infra.system.ids import Clock, system_clock
from projections.processes.witness_submission import WitnessSubmission
from projections.tree.cosigned import best_covering
from projections.tree.reading import latest_signed
from projections.tree.signer import Signer, SignerStopped
from projections.tree.signer_state import Alarm, SignedCheckpoint

# With the pause between offers, this keeps a slow witness from delaying another by 10 seconds.
PATIENCE_SECONDS = 5
EXPORT_WAIT_SECONDS = 30
EXPORT_PAUSE_SECONDS = 0.25

log = structlog.get_logger()


class Witnessing:
    """Offers every witness the same checkpoint, since a quorum counts only on one checkpoint."""

    def __init__(self, signer: Signer, clock: Clock) -> None:
        self._signer = signer
        self.submissions = [WitnessSubmission(w, signer, clock) for w in signer.records.witnesses]
        self._running: dict[WitnessSubmission, asyncio.Task[None]] = {}

    async def offer_the_latest(self) -> None:
        """Returns when those in good standing have answered, or after PATIENCE_SECONDS."""
        if (offer := await asyncio.to_thread(self._offer)) is None:
            return
        signed, is_disputed = offer
        self._running = {each: task for each, task in self._running.items() if not task.done()}
        awaited = []
        for each in self.submissions:
            if each not in self._running and each.is_due(signed, even_if_cosigned=is_disputed):
                self._running[each] = asyncio.create_task(_submit(each, signed))
                if not each.failure:
                    awaited.append(self._running[each])
        if awaited:
            await asyncio.wait(awaited, timeout=PATIENCE_SECONDS)

    async def aclose(self) -> None:
        for task in self._running.values():
            task.cancel()
        await asyncio.gather(*self._running.values(), return_exceptions=True)
        await asyncio.gather(*(each.close() for each in self.submissions))

    def _offer(self) -> tuple[SignedCheckpoint, bool] | None:
        """The checkpoint to offer, and whether a witness's objection has stopped the signer."""
        try:
            return self._signer.sign(), False
        except SetupError:
            return None  # The signer raises its own alarm over this.
        except SignerStopped as stopped:
            # Only a cosignature ends an objection, so the last checkpoint is still offered.
            last = self._signer.state_file.read().signed
            objection = last and self._signer.records.objection(last.checkpoint.origin)
            return (last, True) if last and objection == stopped.alarm.reason else None


async def _submit(submission: WitnessSubmission, signed: SignedCheckpoint) -> None:
    try:
        await submission.submit(signed)
    except Exception as error:
        cause = first_line(error.__cause__ or error)
        log.error("a checkpoint could not be sent", witness=submission.witness.name, cause=cause)


class ExportCheckpoint(NamedTuple):
    """`alarm` is why the signer has stopped. `warning` says who has not cosigned the checkpoint."""

    signed: SignedCheckpoint
    alarm: Alarm | None
    cosigned_by: tuple[str, ...] = ()
    warning: str | None = None


async def checkpoint_for_export(
    signer: Signer, clock: Clock = system_clock, wait_seconds: float = EXPORT_WAIT_SECONDS
) -> ExportCheckpoint:
    """A checkpoint of all that is acknowledged now, with the lines of the witnesses that cosign.

    It asks them itself, so it needs no running server. It stops waiting once each has cosigned or
    refused, and never waits where the settings name no witness.
    """
    signed, alarm = await asyncio.to_thread(latest_signed, signer)
    if alarm or not signer.records.witnesses:
        return ExportCheckpoint(signed, alarm)

    def best() -> ExportCheckpoint:
        latest, alarm = latest_signed(signer)
        with suppress(Unavailable):
            if not alarm and (found := best_covering(signer, latest, signed.position)):
                return ExportCheckpoint(found.signed, None, tuple(sorted(found.witnesses)))
        return ExportCheckpoint(latest, alarm)

    async with aclosing(Witnessing(signer, clock)) as witnessing:
        with suppress(TimeoutError):
            async with asyncio.timeout(wait_seconds):
                # Stored cosignatures would not show that the folder has been rolled back.
                await witnessing.offer_the_latest()
                while _is_worth_waiting(witnessing, await asyncio.to_thread(best)):
                    pause = asyncio.sleep(EXPORT_PAUSE_SECONDS)
                    await asyncio.gather(witnessing.offer_the_latest(), pause)
    chosen = await asyncio.to_thread(best)
    missing = [
        f"{each.witness.name} ({each.failure.cause if each.failure else 'no answer in time'})"
        for each in _lacking(witnessing, chosen)
    ]
    warning = f"the checkpoint lacks the cosignature of the witness {', and of '.join(missing)}"
    return chosen._replace(warning=warning if missing else None)


def _lacking(witnessing: Witnessing, chosen: ExportCheckpoint) -> list[WitnessSubmission]:
    return [each for each in witnessing.submissions if each.witness.name not in chosen.cosigned_by]


def _is_worth_waiting(witnessing: Witnessing, chosen: ExportCheckpoint) -> bool:
    failures = [each.failure for each in _lacking(witnessing, chosen)]
    return not chosen.alarm and any(not f or f.trouble == "unreachable" for f in failures)
