"""Recording staff's sign-ins, their sign-outs, and the attempts that failed."""

from contextlib import suppress

from domain.events import Change
from domain.house.sign_in import SignedIn, SignedOut, SignInsFailed, SignInTextKept
from domain.protection.kept_texts import ADDRESS
from domain.refusals import Unauthenticated
from infra.runner.callers import THE_HOUSE, Call, Caller, live_sign_in
from infra.runner.pit import Command, Pit
from infra.runner.work import Work
from infra.system.errors import Unavailable


async def open_sign_in(
    pit: Pit, call: Call, sign_in_id: str, master_key_id: str, address: str | None = None
) -> None:
    async def decide(work: Work) -> None:
        if (await work.house()).key_id != master_key_id:
            raise Unavailable("contended", "the master key was replaced during the sign-in")
        expires_at_ms = work.now_ms + pit.settings.sign_in_seconds * 1000
        opened = SignedIn(call.caller.id or "", master_key_id, expires_at_ms)
        work.record(Change(sign_in_id, [opened]))
        if address:
            work.keep_text(SignInTextKept, sign_in_id, ADDRESS, address)

    await pit.execute(call, Command("sign_in.open", sign_in_id), decide)


async def end_sign_in(pit: Pit, request_id: str, sign_in_id: str) -> None:
    """Records a sign-out, unless the sign-in has already ended or its key has been revoked."""

    async def holder(work: Work) -> Caller:
        key_id = (await live_sign_in(work, sign_in_id)).key_id
        return Caller((await work.house()).keys[key_id].role, key_id, sign_in=sign_in_id)

    async def decide(work: Work) -> None:
        work.record(Change(sign_in_id, [SignedOut()]))

    with suppress(Unauthenticated):
        call = Call(await pit.read_unconfirmed(holder), request_id)
        await pit.execute(call, Command("sign_in.end", sign_in_id), decide)


async def record_failures(pit: Pit, stream_id: str, failed: SignInsFailed) -> None:
    """Records failed sign-ins once, so it is safe to repeat after an unknown outcome."""

    async def decide(work: Work) -> None:
        if await work.find(SignInsFailed, stream_id) is None:
            work.record(Change(stream_id, [failed]))

    await pit.execute(Call(THE_HOUSE), Command("sign_in.count_failures", stream_id), decide)
