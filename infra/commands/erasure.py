"""Erasing the text that lies beside the log."""

import asyncio
from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple

from domain.accounts import texts
from domain.accounts.account import Account
from domain.accounts.texts import AccountTextsErased
from domain.desk.case import Case, CaseTextsErased, is_confidential
from domain.house.sign_in import SignInTextsErased
from domain.protection.kept_texts import TextsErased
from domain.text import check_reason
from infra.commands.cases import docket_of, erase_texts_of
from infra.commands.people import tied_accounts
from infra.runner.callers import Call
from infra.runner.pit import Command, Pit
from infra.runner.work import Outcome, Work

_MOST_STREAMS_AT_ONCE = 200
_NOT_RESTORED = "the log was restored from a file that holds no text"


class Erasure(NamedTuple):
    """`others` are the person's other accounts. `overwritten` is about the database's files.

    `open_cases` counts the cases that keep their text because they are open.
    """

    account: Account
    erased: int
    others: list[Account]
    overwritten: bool
    open_cases: int


async def erase_player(pit: Pit, call: Call, player: str, reason: str) -> Erasure:
    """Leaves the person's other accounts alone: a link can be a mistake, and this is for good."""
    check_reason(reason)

    def is_concerned(case: Case) -> bool:
        # A site's key acts for the customer, who may neither wipe nor learn of a laundering case.
        return call.caller.role == "admin" or not is_confidential(case.opening.kind)

    async def decide(work: Work) -> None:
        account, *_ = await tied_accounts(work, player)
        if erased := texts.erase(account.texts, reason):
            work.erase_texts(player, erased)
        for case_id in (await docket_of(work, player)).cases:
            if (case := await work.get(Case, case_id)).closing and is_concerned(case):
                erase_texts_of(work, case, reason)

    outcome = await pit.execute(call, Command("player.erase", player, player, player), decide)
    # A repeat does this too, since the first request may have ended before it.
    overwritten = await asyncio.to_thread(pit.casino.overwrite_erased_texts)
    account = outcome.state_of(Account, player)
    states = [stream.state for stream in outcome.streams() if stream.id != player]
    others = [state for state in states if isinstance(state, Account)]
    count = (account.texts.last_erased or 0) if outcome.changed(player) else 0
    cases = [state for state in states if isinstance(state, Case) and is_concerned(state)]
    count += sum(case.last_erased for case in cases if outcome.changed(case.id))
    open_cases = sum(1 for case in cases if case.texts_kept)
    return Erasure(account, count, others, overwritten, open_cases)


async def erase_case(pit: Pit, call: Call, case_id: str, reason: str) -> Outcome:
    check_reason(reason)

    async def decide(work: Work) -> None:
        erase_texts_of(work, await work.get(Case, case_id), reason)

    outcome = await pit.execute(call, Command("case.erase", case_id, case_id), decide)
    await asyncio.to_thread(pit.casino.overwrite_erased_texts)
    return outcome


async def record_lost_texts(pit: Pit, call: Call, counts: Mapping[str, int]) -> None:
    """Records as erased the texts, counted by stream, that a restore could not bring back."""
    streams = iter(counts)
    while some := list(islice(streams, _MOST_STREAMS_AT_ONCE)):
        await _record_lost(pit, call, {stream: counts[stream] for stream in some})


async def _record_lost(pit: Pit, call: Call, counts: Mapping[str, int]) -> None:
    async def decide(work: Work) -> None:
        for stream, count in counts.items():
            kind: type[TextsErased] = SignInTextsErased
            if await work.find(Account, stream):
                kind = AccountTextsErased
            elif await work.find(Case, stream):
                kind = CaseTextsErased
            work.erase_texts(stream, [kind(count, _NOT_RESTORED)])

    await pit.execute(call, Command("log.lose_texts", ""), decide)
