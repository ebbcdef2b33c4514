"""Recognising a reason that is already kept beside the log, so that a repeat records nothing."""

import asyncio

from domain.accounts.account import Account
from infra.runner.pit import Pit


async def is_standing_reason(pit: Pit, account: Account, purpose: str, reason: str | None) -> bool:
    if reason is None or (digest := account.texts.reasons.get(purpose)) is None:
        return False
    return await asyncio.to_thread(pit.casino.read_texts, [digest]) == {digest: reason}
