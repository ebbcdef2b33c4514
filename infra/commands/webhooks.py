"""Records where each webhook's deliveries go on from."""

from domain.events import Change
from domain.house.webhook import WebhookAdded, WebhookAdvanced, WebhookMark, WebhookRestarted
from domain.text import Grounds
from infra.runner.callers import THE_HOUSE, Call
from infra.runner.pit import Command, Pit
from infra.runner.work import Outcome, Work
from infra.system.ids import derived_id, new_id


def webhook_stream(name: str) -> str:
    return derived_id("webhook", name)


async def add_webhook(pit: Pit, name: str, cursor: str) -> None:
    """Changes nothing if the log knows the name already."""
    stream = webhook_stream(name)

    async def decide(work: Work) -> None:
        if await work.find(WebhookMark, stream) is None:
            work.record(Change(stream, [WebhookAdded(name, new_id(work.now_ms), cursor)]))

    await pit.execute(Call(THE_HOUSE), Command("webhook.add", stream), decide)


async def advance_webhook(pit: Pit, name: str, run: str, cursor: str) -> None:
    """Changes nothing if an admin has restarted the deliveries meanwhile."""
    stream = webhook_stream(name)

    async def decide(work: Work) -> None:
        if (mark := await work.find(WebhookMark, stream)) and mark.run == run:
            work.record(Change(stream, [WebhookAdvanced(name, run, cursor)]))

    await pit.execute(Call(THE_HOUSE), Command("webhook.advance", stream), decide)


async def restart_webhook(
    pit: Pit, call: Call, name: str, cursor: str, grounds: Grounds, asked: str | None
) -> Outcome:
    """`asked` is the point as the caller gave it. Its cursor may differ when they repeat it."""
    grounds.check()
    stream = webhook_stream(name)

    async def decide(work: Work) -> None:
        await work.find(WebhookMark, stream)
        work.record(Change(stream, [WebhookRestarted(name, new_id(work.now_ms), cursor, grounds)]))

    command = Command("webhook.restart", stream, (name, asked, grounds))
    return await pit.execute(call, command, decide)
