"""Large casinos to measure: real bets through the real commands, but with no HTTP in between."""

import asyncio
import gc
import secrets
from dataclasses import replace
from itertools import count

import psycopg

from api.bootstrap import open_services, prepare
from domain.accounts.account import Account
from domain.accounts.payment import PaymentOrder
from domain.games.engine import Bet
from domain.house.logbook import LogVerified
from domain.rounds.play import BetSlip
from infra.commands import payments, players, rounds
from infra.commands.custody import enter_in_logbook
from infra.commands.days import cut_days
from infra.config.settings import Config, Settings
from infra.runner.callers import THE_CONSOLE, Call, Caller
from infra.runner.pit import Pit
from infra.system.ids import system_clock
from projections.processes.case_filing import file_findings
from projections.processes.day_closing import close_days_that_are_over

DAYS = 30
AT_ONCE = 250

_DAY_MS = 86_400_000


def external_id(number: int) -> str:
    return f"customer-{number}"


async def fill(config: Config, round_count: int, player_count: int) -> None:
    """Baccarat, spread evenly over the 30 days up to now, in sittings of up to 25 rounds."""
    began_ms, played = system_clock() - DAYS * _DAY_MS, 0

    def clock() -> int:
        return began_ms + DAYS * _DAY_MS * played // round_count

    gc.set_threshold(20_000, 20, 20)
    # This clock can leap hours between a player's bets.
    config = replace(config, settings=Settings(session_idle_seconds=DAYS * 86_400))
    async with open_services(config, clock) as services:
        await prepare(services)
        pit, group = services.pit, min(AT_ONCE, player_count)
        ids: list[str] = []
        # Enough for their bets, and too little to open a case.
        deposit = 20_000 + 10 * round_count // player_count
        while len(ids) < player_count:
            numbers = range(len(ids), min(len(ids) + group, player_count))
            ids += await asyncio.gather(*(_register(pit, number, deposit) for number in numbers))
        for turn in count():
            seated = [ids[(turn * group + place) % player_count] for place in range(group)]
            callers = await asyncio.gather(*(_sign_in(pit, player) for player in seated))
            for _ in range(min(25, round_count // player_count)):
                await asyncio.gather(*(_bet(pit, each) for each in callers[: round_count - played]))
                played = min(played + group, round_count)
            await asyncio.gather(*(_sign_out(pit, caller) for caller in callers))
            await cut_days(pit)
            if played == round_count:
                return


async def seat_players(config: Config, player_count: int) -> list[Caller]:
    async with open_services(config) as services:
        await prepare(services)
        pit = services.pit
        return [await _sign_in(pit, await _register(pit, number)) for number in range(player_count)]


async def deal_waves(config: Config, callers: list[Caller], waves: int) -> list[int]:
    """Everyone bets once in each wave. Returns the log's position before them and after each."""
    async with open_services(config) as services:
        positions = [services.pit.casino.head()]
        for _ in range(waves):
            await asyncio.gather(*(_bet(services.pit, caller) for caller in callers))
            positions.append(services.pit.casino.head())
        return positions


async def _register(pit: Pit, number: int, deposit: int = 10**9) -> str:
    call = Call(THE_CONSOLE)
    player = (await players.register(pit, call, external_id(number), "EUR")).state_of(Account).id
    await payments.request_payment(pit, call, PaymentOrder(player, "deposit", deposit, "first"))
    return player


async def _sign_in(pit: Pit, player: str) -> Caller:
    session, _ = await players.open_session(pit, Call(THE_CONSOLE), player)
    return Caller("player", player, session.id)


async def _sign_out(pit: Pit, caller: Caller) -> None:
    await players.end_session(pit, Call(caller), caller.as_player(), caller.session or "")


async def _bet(pit: Pit, caller: Caller) -> None:
    slip = BetSlip("baccarat", (Bet("banker", 100),), secrets.token_hex(8))
    await rounds.place_bet(pit, Call(caller, idempotency_key=secrets.token_hex(16)), slip)


async def settle(config: Config, round_count: int) -> None:
    """Closes the days and marks the daily check done, or a new server would be busy with both."""
    async with open_services(config) as services:
        pit, projector = services.pit, services.projector
        await prepare(services)
        for _ in range(3):
            await asyncio.to_thread(projector.catch_up)
            await close_days_that_are_over(pit, projector.database)
        while await file_findings(pit, services.queries):
            await asyncio.to_thread(projector.catch_up)
        if config.database_url:
            # As autovacuum would have done long ago, in a casino that grew at its own pace.
            with psycopg.connect(config.database_url, autocommit=True) as connection:
                connection.execute("VACUUM (ANALYZE)")
        size = (await asyncio.to_thread(services.signer.sign)).checkpoint.size
        await enter_in_logbook(pit, LogVerified(size, round_count, 0, None))
