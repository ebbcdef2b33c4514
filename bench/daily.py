"""Whether verifying one more day costs more in an old casino than in a young one. On SQLite."""

import shutil
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from statistics import median

import uvloop

from bench.filling import deal_waves, seat_players
from bench.large_casinos import filled
from bench.lines import Figure, Line, Lines
from bench.scale import MOST_MEGABYTES, ROUNDS_FOR_EACH_PLAYER
from bench.timing import Run, run
from infra.config.settings import Config
from infra.stores.casino import Casino
from projections.models.projector import Projector
from projections.processes.daily_check import STATE_FOLDER
from projections.storage.database import Database

DAYS = 3
PLAYERS = 250


def daily_lines(kept: Path, folder: Path, rounds: int) -> Lines:
    sizes, waves = (rounds, rounds // 10), max(rounds // 100 // PLAYERS, 1)
    casinos = []
    for size in sizes:
        original = filled(kept, size, size // ROUNDS_FOR_EACH_PLAYER)
        casinos.append(replace(original, data=shutil.copytree(original.data, folder / str(size))))
        _verify(casinos[-1])
    days: list[list[dict[str, Run]]] = [[], []]
    for _ in range(DAYS):
        for casino, runs in zip(casinos, days, strict=True):
            uvloop.run(deal_waves(casino, uvloop.run(seat_players(casino, PLAYERS)), waves))
            runs.append(_verify(casino))
    for what in days[0][0]:
        large, small = (Figure(median(day[what].seconds for day in own), "s") for own in days)
        title = f"{waves * PLAYERS:,} rounds after {sizes[0]:,} against {sizes[1]:,}"
        yield Line(f"{title}: {what}", large, small, most=1.5)
        peak = Figure(max(day[what].megabytes for day in days[0]), "MB")
        yield Line(f"after {sizes[0]:,} rounds: memory of {what}", peak, most=MOST_MEGABYTES)


def _verify(config: Config) -> dict[str, Run]:
    with (
        closing(Casino.open(config, create=False)) as casino,
        closing(Database(config)) as database,
    ):
        (projector := Projector(casino, database)).prepare()
        projector.catch_up()
    audit = config.data / "audit"
    audit.mkdir(exist_ok=True)
    last, new = audit / "last.jsonl", audit / "new.jsonl"
    runs = {
        "the daily verification": run(
            config, "verify", "--jobs", 1, "--state", config.data / STATE_FOLDER
        ),
        "`export --since`": run(
            config, "export", "--out", new, *(["--since", last] if last.exists() else [])
        ),
        "`verify --state` of that increment": run(config, "verify", new, "--state", audit),
    }
    new.replace(last)
    return runs
