"""The casino's webhook receiver and its witness: their faults, and what they must end up with."""

import asyncio
import json
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from standardwebhooks import Webhook

from bench.faults.books import Books, Violation
from bench.faults.traffic import until
from infra.keys.checkpoints import Checkpoint
from tests.support.client import Staff, ok
from tests.support.notices import notices_of
from tests.support.processes import wait_until
from tests.support.receiver import Receiver
from tests.support.witnesses import OutsideWitness

if TYPE_CHECKING:
    from bench.faults.scene import Scene


class AnyTimeReceiver(Receiver):
    """It checks each signature but not its age, because the servers' clocks are moved."""

    def verified(self, body: bytes, headers: dict[str, str]) -> Any:
        at = datetime.fromtimestamp(int(headers["webhook-timestamp"]), UTC)
        due = Webhook(self.secret).sign(headers["webhook-id"], at, body.decode())
        if due not in headers["webhook-signature"].split():
            raise Violation("a notice has a wrong signature")
        return json.loads(body)


async def spoil_webhook(context: "Scene") -> None:
    """The receiver refuses a few notices, or holds one while the sender's process is killed."""
    receiver, node = context.rig.receiver, context.node
    await context.rush()
    if context.toss():
        refusals = context.random.choices((500, 503, 429, 400), k=context.random.randint(1, 2))
        receiver.answers += [(status, {}, b"") for status in refusals]
        context.traffic.rush.clear()
        if not await until(lambda: not receiver.answers):
            raise Violation("the webhook was sent nothing")
        return
    background, tries = await asyncio.to_thread(node.background), len(receiver.tries)
    receiver.may_answer.clear()
    try:
        if not await until(lambda: len(receiver.tries) > tries):
            raise Violation("the webhook was sent nothing")
        context.traffic.rush.clear()
        node.kill_child(background)
    finally:
        receiver.may_answer.set()
    await asyncio.to_thread(node.background, instead_of=background)


async def spoil_witness(context: "Scene") -> None:
    """The witness fails, talks nonsense or keeps silent. Play must not wait for it."""
    witness, asked = context.rig.witness, len(context.rig.witness.requests)
    witness.answer = context.random.choice([(500, ""), (200, "no signature\n"), None])
    if witness.answer is None:
        witness.may_answer.clear()
    try:
        if not await until(lambda: len(witness.requests) > asked):
            raise Violation("the witness was offered nothing")
        await context.rush()
    finally:
        witness.answer = None
        witness.may_answer.set()


def check_webhook(receiver: Receiver, staff: Staff) -> Iterator[str]:
    """Apart from repeats, it must have been sent the feed of notices, in the feed's order."""
    due = notices_of(staff, limit=1000)
    try:
        wait_until(lambda: any(each["id"] == due[-1]["id"] for each in reversed(receiver.taken)))
    except TimeoutError:
        yield "the webhook never got the last notice"
    got = receiver.distinct()
    # Notices from before the webhook was added are not sent.
    first = next((at for at, each in enumerate(due) if got and each["id"] == got[0]["id"]), 0)
    if any(each["type"].startswith(("round.", "payment.")) for each in due[:first]):
        yield "the webhook was not sent the first notices"
    for wanted, sent in zip(due[first:], got, strict=False):
        if wanted != sent:
            yield f"the webhook was sent {sent} where {wanted} was due"
            return


def check_witness(witness: OutsideWitness, staff: Staff, books: Books) -> Iterator[str]:
    """It must cosign the whole log. All that it was offered joins the checkpoints to be checked."""
    size = ok(staff.get("/v1/log"))["size"]

    def has_cosigned() -> bool:
        answer = staff.get("/v1/log/checkpoint", cosigned="true")
        return answer.status_code == 200 and Checkpoint.read(answer.text).size >= size

    try:
        wait_until(has_cosigned)
    except TimeoutError:
        yield "the witness never cosigned the end of the log"
    books.checkpoints |= {request.partition("\n\n")[2] for request in list(witness.requests)}
