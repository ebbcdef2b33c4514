"""Tells every server, through the log, that a signer has stopped or is signing again."""

from collections.abc import Callable, Collection

from domain.events import Change, Event
from domain.house import logbook
from domain.house.house import House
from domain.house.logbook import LOGBOOK, Logbook
from domain.text import Grounds
from infra.runner.callers import THE_HOUSE, Call
from infra.runner.pit import Command, Pit
from infra.runner.work import Outcome, Work


async def house_and_logbook(work: Work) -> tuple[House, Logbook]:
    return await work.house(), await work.find(Logbook, LOGBOOK) or Logbook()


async def raise_alarm(pit: Pit, signer: str, reason: str) -> None:
    command = Command("log.alarm", LOGBOOK)
    await _record_in_logbook(
        pit, Call(THE_HOUSE), command, lambda book: logbook.stop(book, signer, reason)
    )


async def clear_alarms(pit: Pit, signers: Collection[str]) -> None:
    command = Command("log.clear_alarm", LOGBOOK)
    await _record_in_logbook(
        pit, Call(THE_HOUSE), command, lambda book: logbook.resume(book, signers)
    )


async def dismiss_alarms(pit: Pit, call: Call, grounds: Grounds) -> Outcome:
    """Clears the alarms of a server that is gone. A signer that is still stopped raises its own."""
    grounds.check()
    command = Command("log.dismiss_alarms", LOGBOOK, grounds)
    return await _record_in_logbook(pit, call, command, lambda book: logbook.dismiss(book, grounds))


async def _record_in_logbook(
    pit: Pit, call: Call, command: Command, decision: Callable[[Logbook], list[Event]]
) -> Outcome:
    async def decide(work: Work) -> None:
        work.record(Change(LOGBOOK, decision(await work.find(Logbook, LOGBOOK) or Logbook())))

    return await pit.execute(call, command, decide)
