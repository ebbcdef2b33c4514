"""Play over HTTP on one store with everything on, and then rebuilding and verifying it."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from bench.features import everything_on
from bench.lines import Figure, Line, Lines
from bench.load import Tally
from bench.subjects import ready_to_play, stored_bytes, textbook_ready
from bench.timing import run
from infra.config.settings import Config

CONNECTIONS = 64
TURNS = 3
MOST_BYTES_ON_POSTGRES = {"baccarat": 3000, "blackjack": 4000}
MOST_BYTES = 6000

_GAMES = {"baccarat": "baccarat", "blackjack": "blackjack-six-deck"}


def rate_of(turns: list[Tally], of: str = "") -> Figure:
    return Figure(sum(t.rounds for t in turns) / sum(t.seconds for t in turns), "rounds/s", of)


def latency_of(turns: list[Tally], percent: int, of: str = "") -> Figure:
    together = Tally(latencies=[each for turn in turns for each in turn.latencies])
    return Figure(together.percentile_ms(percent), "ms", of)


def play_lines(
    store: str, new_casino: Callable[[], Config], seconds: float, textbook: Path
) -> Lines:
    def line(what: str, own: Figure, other: Figure | None = None, **bound: float) -> Line:
        return Line(f"{store}: {what}", own, other, **bound)

    for name, game in _GAMES.items():
        config = new_casino()
        with ExitStack() as stack:
            stack.enter_context(everything_on(config))
            ours = stack.enter_context(ready_to_play(config, game))
            theirs = stack.enter_context(textbook_ready(new_casino(), textbook))
            before = stored_bytes(config)
            # They take turns, so that a slow spell of the machine falls on both alike.
            own, plain = _in_turns(ours, theirs, CONNECTIONS, seconds / TURNS, seconds / TURNS / 2)
            rounds = sum(turn.rounds for turn in own)
            size = Figure((stored_bytes(config) - before) / rounds, "B")
            if name == "baccarat":
                alone, plain_alone = _in_turns(ours, theirs, 1, seconds / 30, seconds / 30)
                rounds += sum(turn.rounds for turn in alone)
        least = 6 if name == "baccarat" else 3
        yield line(name, rate_of(own), rate_of(plain, "textbook"), least=least)
        most = MOST_BYTES_ON_POSTGRES[name] if config.database_url else MOST_BYTES
        yield line(f"storage for a round of {name}", size, most=most)
        if name != "baccarat":
            continue
        slowest = latency_of(own, 99), latency_of(plain, 99, "textbook")
        yield line("baccarat's 99th percentile", *slowest, most=1)
        medians = latency_of(alone, 50), latency_of(plain_alone, 50, "textbook")
        yield line("one client's median", *medians, most=1)
        run(config, "export", "--out", export := config.data / "export.jsonl")
        for what, command in (
            ("`rebuild`", ["rebuild"]),
            ("`verify` of its export", ["verify", export]),
        ):
            speed = Figure(rounds / run(config, *command).seconds, "rounds/s")
            yield line(what, speed, rate_of(own, "live"), least=4)


def every_round_lines(store: str, new_casino: Callable[[], Config], seconds: float) -> Lines:
    """A webhook takes its notices one at a time, so it can fall behind play."""
    config = new_casino()
    with everything_on(config, notices=[]) as delivered, ready_to_play(config, "baccarat") as play:
        before, tally = delivered(), play(CONNECTIONS, seconds / 2)
        notices = Figure((delivered() - before) / tally.seconds, "notices/s")
    yield Line(f"{store}: a webhook that takes every round", notices, rate_of([tally], "play"))


def _in_turns(
    ours: Callable[[int, float], Tally],
    theirs: Callable[[int, float], Tally],
    connections: int,
    our_seconds: float,
    their_seconds: float,
) -> tuple[list[Tally], list[Tally]]:
    turns = [
        (theirs(connections, their_seconds), ours(connections, our_seconds)) for _ in range(TURNS)
    ]
    return [own for _, own in turns], [plain for plain, _ in turns]
