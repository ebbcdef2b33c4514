"""Refusing a filter's value that nothing could match, since an empty list would read as "none"."""

from sqlalchemy import select

from api.http.ask import Ask
from domain.accounts.transfers import OWN_WALLET
from domain.money import PLAY_MONEY
from domain.refusals import BadInput
from domain.text import quoted
from infra.config.currencies import currency_named
from infra.runner.work import Work
from projections.reading.wallet_filter import unknown_wallet
from projections.storage.schema import currencies, players


async def check_game(ask: Ask, game: str | None, field: str = "game") -> None:
    """Accepts any game that was ever published, since a withdrawn one still has rounds."""

    async def look(work: Work) -> None:
        if game not in (await work.house()).versions:
            raise BadInput(field, f"{quoted(game or '')} is no game's id: /v1/games lists them")

    if game is not None:
        await ask.pit.read_unconfirmed(look)


async def check_currency(ask: Ask, code: str | None) -> None:
    """Accepts ISO 4217 codes, and dropped codes in which accounts were opened."""
    if code is None or code == PLAY_MONEY.code:
        return
    try:
        currency_named(code)
    except BadInput:
        await ask.services.queries.wait_for_head()
        if not await ask.services.queries.fetch(select(currencies).where(currencies.c.id == code)):
            raise


async def check_wallet(ask: Ask, wallet: str | None) -> None:
    """Accepts the wallets in the settings, and any that has left them but still has accounts."""
    if wallet not in (None, OWN_WALLET, *ask.pit.wallets.settings):
        await ask.services.queries.wait_for_head()
        accounts = select(players.c.id).where(players.c.wallet == wallet).limit(1)
        if not await ask.services.queries.fetch(accounts):
            raise unknown_wallet(wallet or "")
