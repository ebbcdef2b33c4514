"""Play over HTTP on one store, and then rebuilding and verifying what was played."""

from collections.abc import Callable
from pathlib import Path

from bench.lines import Figure, Line, Lines
from bench.load import Tally
from bench.subjects import measure_pitledger, measure_textbook
from bench.timing import run
from infra.config.settings import Config

CONNECTIONS = 64
TURNS = 3


def play_lines(
    store: str, new_casino: Callable[[], Config], seconds: float, textbook: Path | None
) -> Lines:
    def line(what: str, own: Figure, other: Figure | None, **target: float) -> Line:
        return Line(f"{store}: {what}", own, other, **target if other else {})

    def by_the_book(connections: int, seconds: float) -> Tally | None:
        return textbook and measure_textbook(new_casino(), textbook, connections, seconds)

    def rate(tally: Tally, of: str = "") -> Figure:
        return Figure(tally.rounds / tally.seconds, "rounds/s", of)

    def latency(tally: Tally, percent: int, of: str = "") -> Figure:
        return Figure(tally.percentile_ms(percent), "ms", of)

    plain, played = by_the_book(CONNECTIONS, seconds / 2), new_casino()
    busy = measure_pitledger(played, "baccarat", CONNECTIONS, seconds)
    yield line("baccarat", rate(busy), plain and rate(plain, "textbook"), least=3)
    yield line(
        "its 99th percentile", latency(busy, 99), plain and latency(plain, 99, "textbook"), most=1
    )

    export = played.data / "export.jsonl"
    run(played, "export", "--out", export)
    for what, command in (
        ("`rebuild`", ["rebuild"]),
        ("`verify` of its export", ["verify", export]),
    ):
        speed = Figure(busy.rounds / run(played, *command).seconds, "rounds/s")
        yield line(what, speed, rate(busy, "live"), least=2)

    # They take turns, so that a slow spell of the machine falls on both alike.
    alone, plain = Tally(), textbook and Tally()
    for _ in range(TURNS):
        alone.latencies += measure_pitledger(new_casino(), "baccarat", 1, seconds / 10).latencies
        if plain and (turn := by_the_book(1, seconds / 10)):
            plain.latencies += turn.latencies
    yield line(
        "one client's median", latency(alone, 50), plain and latency(plain, 50, "textbook"), most=1
    )

    blackjack = measure_pitledger(new_casino(), "blackjack-six-deck", CONNECTIONS, seconds)
    yield Line(f"{store}: six-deck blackjack", rate(blackjack))
    for game, tally in (("baccarat", busy), ("blackjack", blackjack)):
        size = Figure(tally.stored_bytes / tally.rounds, "B")
        yield Line(f"{store}: storage for a round of {game}", size, most=6000)
