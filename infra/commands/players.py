"""Accounts and sessions."""

from domain.accounts import account, session
from domain.accounts.account import Account
from domain.accounts.session import Session, SessionEnded, SessionOpened
from domain.events import Change
from domain.house.currencies import CURRENCIES, Currencies, adopt
from domain.house.house import House
from domain.protection import pace
from domain.refusals import NotFound, NotNow
from domain.text import LONGEST_LABEL, check_external_id, check_text
from infra.commands.dealing import new_seed
from infra.commands.names import claim, index_earlier_names, look_alike_of, player_name
from infra.config.currencies import currency_for_account
from infra.runner.callers import THE_HOUSE, Call, Caller, session_id_of
from infra.runner.pit import Command, Pit
from infra.runner.work import Outcome, Work
from infra.system.ids import SESSION_TOKEN_PREFIX, new_id, new_secret


def player_id_of(house: House, external_id: str) -> str:
    return player_name(house, external_id).stream


async def visible_account(work: Work, caller: Caller, player: str) -> Account:
    if not caller.may_see(player):
        raise NotFound("player")
    return await work.get(Account, player)


async def register(
    pit: Pit, call: Call, external_id: str, currency_code: str, *, test: bool = False
) -> Outcome:
    check_external_id(external_id)
    await index_earlier_names(pit)
    name = player_name(await pit.read_unconfirmed(Work.house), external_id)
    player = name.stream

    async def decide(work: Work) -> None:
        existing, seed = await work.find(Account, player), await new_seed(pit, work)
        known = await work.find(Currencies, CURRENCIES) or Currencies()
        currency = currency_for_account(currency_code, known.exponents)
        if existing is None and (other := await look_alike_of(work, name)):
            raise NotNow("player-exists", f"this external_id looks like that of player {other}")
        work.record(Change(player, account.register(existing, external_id, currency, test, seed)))
        if existing is None:
            work.record(claim(name), adopt(known, [currency]))

    terms = (external_id, currency_code, test)
    return await pit.execute(call, Command("player.register", player, terms, player), decide)


async def admit_guest(pit: Pit, call: Call) -> tuple[Outcome, str]:
    player, token = new_id(pit.clock()), new_secret(SESSION_TOKEN_PREFIX)

    async def decide(work: Work) -> None:
        opening = account.admit_guest(pit.settings.guest_balance, await new_seed(pit, work))
        work.record(Change(player, opening), _new_session(pit, token, player, None))

    return await pit.execute(call, Command("guest.admit", player, player=player), decide), token


async def open_session(
    pit: Pit, call: Call, player: str, channel: str | None = None
) -> tuple[Session, str]:
    """Opens a session. Its token is returned only here; the log keeps a hash."""
    if channel is not None:
        check_text("channel", channel, LONGEST_LABEL)
    token = new_secret(SESSION_TOKEN_PREFIX)

    async def decide(work: Work) -> None:
        visit = pace.sign_in((await work.get(Account, player)).activity, work.now_ms)
        work.record(_new_session(pit, token, player, channel), Change(player, visit))

    outcome = await pit.execute(call, Command("session.open", player, player=player), decide)
    return outcome.state_of(Session), token


async def end_session(pit: Pit, call: Call, player: str, session_id: str) -> Session:
    async def decide(work: Work) -> None:
        await visible_account(work, call.caller, player)
        found = await work.get(Session, session_id)
        if found.player != player:
            raise NotFound("session")
        ending = session.end_if_idle(found, work.now_ms) or [SessionEnded("signed-out")]
        work.record(Change(session_id, [] if found.ended else ending))

    outcome = await pit.execute(call, Command("session.end", player, player=player), decide)
    return outcome.state_of(Session)


async def end_idle_session(pit: Pit, player: str, session_id: str) -> None:
    async def decide(work: Work) -> None:
        found = await work.get(Session, session_id)
        work.record(Change(session_id, session.end_if_idle(found, work.now_ms)))

    await pit.execute(Call(THE_HOUSE), Command("session.time_out", player, player=player), decide)


def _new_session(pit: Pit, token: str, player: str, channel: str | None) -> Change:
    idle_limit_ms = pit.settings.session_idle_seconds * 1000
    return Change(session_id_of(token), [SessionOpened(player, channel, idle_limit_ms)])
