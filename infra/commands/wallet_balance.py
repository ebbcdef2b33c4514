"""Asks an operator's wallet for a player's balance. Nothing is recorded."""

from domain.accounts.account import Account
from domain.accounts.session import Session
from infra.outbound.client import NoAnswer
from infra.runner.callers import Caller
from infra.runner.pit import Pit
from infra.runner.work import Work
from infra.system.errors import Unavailable
from infra.wallets.port import Refused


async def ask_balance(pit: Pit, caller: Caller, account: Account) -> int | None:
    """None if the account has no wallet, or the wallet does not say."""
    if (link := account.wallet) is None:
        return None

    async def look(work: Work) -> tuple[str, str | None]:
        session = await work.find(Session, caller.session) if caller.session else None
        # A wallet wants a game with every call, even before the player has played one.
        game = link.round.game if link.round else next(iter((await work.house()).versions))
        return game, session.reference if session else None

    try:
        wallet = pit.wallets.to(link.name)
    except Unavailable:
        return None
    game, session = await pit.read_unconfirmed(look)

    async def ask() -> int | None:
        try:
            return await wallet.balance(account, game, session)
        except (Refused, NoAnswer):
            return None

    return await wallet.briefly_if_down(ask())


async def with_present_balance(pit: Pit, caller: Caller, account: Account) -> tuple[Account, bool]:
    """Returns the account to show, and whether its balance is the present one."""
    balance = await ask_balance(pit, caller, account)
    if balance is None:
        return account, account.wallet is None
    return account.with_wallet_balance(balance), True
