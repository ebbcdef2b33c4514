"""What one log can take: appends alone, the append lock under play, and more workers or servers."""

import statistics
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import psycopg
import uvloop

from bench.filling import deal_waves, seat_players
from bench.lines import Figure, Line, Lines
from bench.play import CONNECTIONS, TURNS, rate_of
from bench.subjects import PLAYERS, ready_to_play
from domain.house.house import HOUSE
from infra.config.settings import Config, scratch_config
from infra.stores.casino import Casino
from infra.stores.postgres_sql import APPEND_KEY, holder_of
from projections.storage.transactions import Transaction, read_transactions

# Commands in an append, and how many such appends are timed.
_BATCHES = {1: 512, 32: 128, 256: 32}
_LOOKS_A_SECOND = 100
_LOOK_AT_THE_LOCK = f"""
    CREATE FUNCTION pg_temp.is_held() RETURNS bigint VOLATILE LANGUAGE plpgsql AS $$ BEGIN
        PERFORM pg_sleep(2 * random() / {_LOOKS_A_SECOND});
        RETURN (SELECT count(*) FROM ({holder_of(APPEND_KEY)}) AS holders);
    END $$"""


def append_lines(store: str, new_casino: Callable[[], Config]) -> Lines:
    """Baccarat is dealt beforehand, so nothing else runs. Each time includes the durable commit."""
    rounds = sum(size * times for size, times in _BATCHES.items())
    with scratch_config() as dealt:
        callers = uvloop.run(seat_players(dealt, PLAYERS))
        seated_at, *_ = uvloop.run(deal_waves(dealt, callers, -(-rounds // PLAYERS)))
        with closing(Casino.open(dealt, create=False)) as source:
            commands, _ = read_transactions(source, 0, source.head()) or ([], None)
    bets = iter([each for each in commands if each.position > seated_at])
    with closing(Casino.open(new_casino(), create=True)) as casino:
        versions: dict[str, int] = {}
        _append(casino, [each for each in commands if each.position <= seated_at], versions)
        for size, times in _BATCHES.items():
            took = [
                _append(casino, [next(bets) for _ in range(size)], versions) for _ in range(times)
            ]
            yield Line(
                f"{store}: an append of {size}", Figure(statistics.median(took) * 1000, "ms")
            )
            yield Line(f"{store}: such appends alone", Figure(size * times / sum(took), "bets/s"))


def _append(casino: Casino, commands: Sequence[Transaction], versions: dict[str, int]) -> float:
    """It checks the same versions as a server would. Returns the seconds that it took."""
    events = [entry.recorded for each in commands for entry in (each.record, *each.entries)]
    read = {HOUSE, *(each.command.session for each in commands if each.command.session)}
    expected = {each: versions.get(each, 0) for each in read | {each.stream for each in events}}
    versions.update((each.stream, each.version) for each in events)
    casino.head()
    began = time.perf_counter()
    casino.append(events, expected, casino.store.epoch)
    return time.perf_counter() - began


def spread_lines(new_casino: Callable[[], Config], seconds: float) -> Lines:
    """On PostgreSQL. Each way of spreading the work takes turns with one plain server."""
    plain = new_casino()
    with ready_to_play(plain, "baccarat") as alone:
        with ThreadPoolExecutor(1) as thread:
            share = thread.submit(_share_of_time_locked, plain, seconds / TURNS * 0.8)
            tally = alone(CONNECTIONS, seconds / TURNS)
        held = Figure(100 * share.result(), "% of the time")
        yield Line(f"PostgreSQL: the lock is held, at {rate_of([tally])}", held)
        each = Figure(1000 * share.result() * tally.seconds / tally.appends, "ms")
        yield Line(f"PostgreSQL: for each append, of {tally.rounds / tally.appends:.0f} bets", each)

        apart = replace(new_casino(), projections_url=new_casino().database_url)
        for what, config, options in (
            ("two workers", new_casino(), {"workers": 2}),
            ("two servers", new_casino(), {"servers": 2}),
            ("two servers, each player kept to one", new_casino(), {"servers": 2, "sticky": True}),
            ("projections in their own database", apart, {}),
        ):
            with ready_to_play(config, "baccarat", **options) as spread:
                turns = [
                    [play(CONNECTIONS, seconds / 10) for play in (spread, alone)]
                    for _ in range(TURNS)
                ]
            own, one = map(list, zip(*turns, strict=True))
            yield Line(f"PostgreSQL: {what}", rate_of(own), rate_of(one, "one"))


def _share_of_time_locked(config: Config, seconds: float) -> float:
    with psycopg.connect(config.database_url or "", autocommit=True) as connection:
        connection.execute(_LOOK_AT_THE_LOCK)
        looks = (
            f"SELECT avg(pg_temp.is_held()) FROM generate_series(1, {seconds * _LOOKS_A_SECOND})"
        )
        return float(connection.execute(looks).fetchall()[0][0])
