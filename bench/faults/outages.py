"""The faults in which nothing dies: a connection, a database or a server only stops answering."""

import asyncio
import time

import psycopg

from bench.faults.books import Violation
from bench.faults.clients import Player
from bench.faults.node import Node
from bench.faults.proxy import STALLS
from bench.faults.rig import Rig
from bench.faults.scene import Scene
from bench.faults.traffic import Traffic, until
from infra.stores.postgres_sql import holder_of, lock_key

ANSWER_SECONDS = 15
TAKEOVER_SECONDS = 30

_VACUUM_MS = 2000
_VACUUMING = "SELECT FROM pg_stat_progress_vacuum WHERE relid = 'events'::regclass"


async def stall_connection(context: Scene) -> None:
    await context.rush()
    proxy, traffic = context.rig.proxy, context.traffic
    before = proxy.stalled
    with proxy.stalling_an_append(context.random.choice(STALLS)):
        if not await until(lambda: proxy.stalled > before):
            raise Violation("no append came through the proxy")
        await all_are_answered(traffic, "the last answer, with a stalled connection")
        await traffic.play_goes_on()


async def pause_database(context: Scene) -> None:
    await context.rush()
    traffic = context.traffic
    with context.rig.primary.paused():
        await asyncio.sleep(0.5)
        await all_are_answered(traffic, "the last answer, with a paused database")
        for answer in await asyncio.gather(*map(traffic.readiness, traffic.ports)):
            if answer != 503:
                raise Violation(f"/readyz was answered {answer} while the database was paused")


async def freeze_server(context: Scene) -> None:
    """The holder of the lease is frozen, and another server must run a table's clocks."""
    rig, traffic, player = context.rig, context.traffic, await context.new_player()
    await until(lambda: _lease_holder(rig))
    frozen = _lease_holder(rig) or context.node
    other = context.random.choice([node for node in rig.nodes if node is not frozen])
    await context.rush()
    with frozen.frozen():
        traffic.rush.clear()
        began = time.monotonic()
        try:
            async with asyncio.timeout(TAKEOVER_SECONDS):
                round_id = await _dealt_by_the_clock(traffic, player, other.port)
        except TimeoutError:
            raise Violation(f"no table's clock fired within {TAKEOVER_SECONDS} s") from None
        traffic.books.waits["a table's clock, with a frozen server"] += [time.monotonic() - began]
    path = f"/v1/rounds/{round_id}"
    while (round_ := await traffic.get(path, player.token)).body["status"] == "open":  # noqa: ASYNC110
        await asyncio.sleep(0.2)
    player.book(round_.body)


async def vacuum(context: Scene) -> None:
    """A deposit must begin and end within a vacuum. A slow machine may need a longer one."""
    rig, player = context.rig, await context.new_player()
    await context.rush()
    for slowness in (1, 3, 9):
        vacuuming = asyncio.create_task(asyncio.to_thread(_vacuum, rig, _VACUUM_MS * slowness))
        await until(lambda: vacuuming.done() or rig.primary.ask(_VACUUMING))  # noqa: B023
        await player.pay(100)
        was_beside = rig.primary.ask(_VACUUMING)
        await vacuuming
        if was_beside:
            return
    raise Violation("no deposit was made during a vacuum")


def _vacuum(rig: Rig, milliseconds: int) -> None:
    with psycopg.connect(rig.primary.url("postgres"), autocommit=True) as connection:
        [(pages,)] = connection.execute("SELECT pg_relation_size('events') / 8192")
        # At this limit it sleeps after each page, for one to four times the delay.
        connection.execute("SET vacuum_cost_limit = 1")
        connection.execute(f"SET vacuum_cost_delay = {min(100, milliseconds / pages / 4)}")
        connection.execute("VACUUM (FREEZE, ANALYZE, DISABLE_PAGE_SKIPPING) events")


async def all_are_answered(traffic: Traffic, what: str, more_seconds: float = 0) -> None:
    waiting, longest = dict(traffic.unanswered), 0.0
    while waiting := {each: at for each, at in waiting.items() if each in traffic.unanswered}:
        oldest = min(waiting, key=waiting.__getitem__)
        longest = max(longest, time.monotonic() - waiting[oldest])
        if longest > (allowed := ANSWER_SECONDS + more_seconds):
            traffic.books.violations.append(f"{what}: {oldest[0]} took over {allowed} s")
            break
        await asyncio.sleep(0.02)
    traffic.books.waits[what].append(longest)


def _lease_holder(rig: Rig) -> Node | None:
    holder = f"SELECT FROM pg_stat_activity WHERE pid IN ({holder_of(lock_key('lease'))})"
    for node in rig.nodes:
        if rig.primary.ask(f"{holder} AND application_name = '{node.config.data.name}'"):
            return node
    return None


async def _dealt_by_the_clock(traffic: Traffic, player: Player, port: int) -> str:
    games = (await traffic.get("/v1/games", player.token, port=port)).body["items"]
    game = next(game for game in games if game["shared_tables"])
    table = await traffic.command("/v1/tables", {"game": game["id"]}, player.token, port=port)
    path, bet = f"/v1/tables/{table.body['id']}", {"amount": player.stake(game), "client_seed": "s"}
    table = await traffic.command(f"{path}/bet", bet, player.token, port=port)
    while not table.body["round"]:
        await asyncio.sleep(0.2)
        table = await traffic.get(path, player.token, port=port)
    return str(table.body["round"]["id"])
