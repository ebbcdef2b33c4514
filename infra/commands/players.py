"""Accounts and sessions."""

from domain.accounts import account, session
from domain.accounts.account import Account
from domain.accounts.session import Session, SessionLaunched, SessionOpened
from domain.accounts.texts import AccountTextKept
from domain.events import Change, Event
from domain.house.currencies import CURRENCIES, Currencies, adopt
from domain.house.house import House
from domain.protection import pace
from domain.protection.kept_texts import ADDRESS
from domain.refusals import BadInput, NotFound, NotNow
from domain.text import LONGEST_LABEL, check_external_id, check_text, quoted
from infra.commands import people
from infra.commands.dealing import new_seed
from infra.commands.names import (
    account_name,
    claim,
    index_earlier_names,
    look_alike_of,
    player_name,
)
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
    pit: Pit,
    call: Call,
    external_id: str,
    currency_code: str,
    *,
    test: bool = False,
    wallet: str | None = None,
    person: str | None = None,
) -> Outcome:
    check_external_id(external_id)
    if person is not None:
        people.check_person(person)
    if wallet is not None and wallet not in pit.wallets.settings:
        raise BadInput("wallet", f"{quoted(wallet)} is not a wallet in the settings")
    await index_earlier_names(pit)
    house = await pit.read_unconfirmed(Work.house)
    name = account_name(house, external_id, currency_code, wallet)
    player = name.stream

    async def decide(work: Work) -> None:
        existing, seed = await work.find(Account, player), await new_seed(pit, work)
        known = await work.find(Currencies, CURRENCIES) or Currencies()
        currency = currency_for_account(currency_code, known.exponents)
        # A wallet's ids are its own affair: two that look alike are two customers.
        is_new_name = existing is None and wallet is None
        if is_new_name and (other := await look_alike_of(work, name)):
            raise NotNow("player-exists", f"this external_id looks like that of player {other}")
        opening = account.register(existing, external_id, currency, test, seed, wallet)
        work.record(Change(player, opening))
        if is_new_name:
            work.record(claim(name))
        if existing is None:
            work.record(adopt(known, [currency]))
        if existing is None and wallet:
            await people.tie(work, people.customer_stream(house, wallet, external_id), player)
        if existing and person and existing.standing.person not in (None, person):
            raise NotNow("player-exists", "this external_id belongs to another person")
        if person:
            await people.name_person(work, await work.get(Account, player), person)
        if work.events and (person or wallet):
            await people.share_restraints(pit, work, player)

    terms = (external_id, currency_code, test, *([wallet, person] if wallet or person else []))
    return await pit.execute(call, Command("player.register", player, terms, player), decide)


async def admit_guest(
    pit: Pit, call: Call, play_money: int | None = None, address: str | None = None
) -> tuple[Outcome, str]:
    player, token = new_id(pit.clock()), new_secret(SESSION_TOKEN_PREFIX)

    async def decide(work: Work) -> None:
        opening = account.admit_guest(
            play_money or pit.settings.guest_balance, await new_seed(pit, work)
        )
        work.record(Change(player, opening), _new_session(pit, token, player, None))
        if address:
            work.keep_text(AccountTextKept, player, ADDRESS, address)

    return await pit.execute(call, Command("guest.admit", player, player=player), decide), token


async def open_session(
    pit: Pit,
    call: Call,
    player: str,
    channel: str | None = None,
    reference: str | None = None,
    address: str | None = None,
) -> tuple[Session, str]:
    """Opens a session. Its token is returned only here; the log keeps a hash."""
    if channel is not None:
        check_text("channel", channel, LONGEST_LABEL)
    token = new_secret(SESSION_TOKEN_PREFIX)

    async def decide(work: Work) -> None:
        signing_in = await work.get(Account, player)
        signing_in.standing.check_not_closed()
        visit = pace.sign_in(signing_in.activity, work.now_ms)
        launched: list[Event] = [SessionLaunched(reference)] if reference else []
        work.record(
            _new_session(pit, token, player, channel), Change(session_id_of(token), launched)
        )
        work.record(Change(player, visit))
        if address:
            work.keep_text(AccountTextKept, player, ADDRESS, address)

    outcome = await pit.execute(call, Command("session.open", player, player=player), decide)
    return outcome.state_of(Session), token


async def end_session(pit: Pit, call: Call, player: str, session_id: str) -> Session:
    async def decide(work: Work) -> None:
        await visible_account(work, call.caller, player)
        found = await work.get(Session, session_id)
        if found.player != player:
            raise NotFound("session")
        work.record(Change(session_id, session.end(found, work.now_ms)))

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
