"""`pitledger simulate`: a game's edge as measured on the real engine, beside its par sheet's."""

import sys
import time
from collections.abc import Mapping
from math import hypot
from typing import Annotated, TypedDict

import typer

from api.cli.charts import print_chart
from api.cli.common import DEFAULT_DATA, AsJson, Data, console, print_json
from api.cli.games import GameId, game_named
from api.cli.odds import wait_for_sheet
from api.cli.progress import progress_bar
from api.cli.seeds import Seed, given_or_random
from domain.games.baccarat import BANKER
from domain.games.rule_set import digest_of
from domain.odds.par_sheet import Chart, ParSheet
from domain.refusals import BadInput
from domain.text import quoted
from domain.trials.simulation import Tally

MOST_ROUNDS = 10**10
MOST_JOBS = 256


class _Comparison(TypedDict):
    edge_percent: float
    standard_error_percent: float
    standard_deviation: float
    theoretical_edge_percent: float
    standard_errors_from_theory: float | None


def simulate(
    game: GameId,
    rounds: Annotated[
        int, typer.Option(min=1, max=MOST_ROUNDS, metavar="N", help="How many to play.")
    ],
    seed: Seed = None,
    jobs: Annotated[
        int | None,
        typer.Option(min=1, max=MOST_JOBS, metavar="N", help="Processes. One a core if omitted."),
    ] = None,
    spot: Annotated[
        str | None,
        typer.Option(
            "--spot", metavar="SPOT", help="A spot of the par sheet. If omitted: banker, 1 or ante."
        ),
    ] = None,
    as_json: AsJson = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Play a game with the real engine and shuffle, and compare the edge with its par sheet."""
    rule_set, seed = game_named(game, data), given_or_random(seed)
    sheet = wait_for_sheet(rule_set)
    spots = [each for each in rule_set.rules.spots() if each in sheet.edge_percent]
    spot = _chosen_spot(spot, spots)

    # The strategies bring numpy, which other commands should not wait for.
    from infra.odds import simulator

    plan = simulator.Plan(rule_set, sheet, spots, seed)

    started = time.perf_counter()
    try:
        with progress_bar("Playing") as report:
            tallies = simulator.run(plan, rounds, jobs or simulator.usable_cores(), report)
    except KeyboardInterrupt:
        print(f"pitledger: interrupted; the seed was {seed}", file=sys.stderr)
        raise typer.Exit(130) from None
    speed = rounds / (time.perf_counter() - started)

    by_spot = {each: _compare(tallies[each], sheet, each) for each in spots}
    if as_json:
        print_json(
            {
                "game": game,
                "rules_digest": digest_of(rule_set.text()),
                "seed": seed,
                "rounds": rounds,
                "spot": spot,
                **by_spot[spot],
                "theoretical_basis": sheet.basis,
                "rounds_per_second": speed,
                "spots": by_spot,
            }
        )
        return
    out = console()
    out.print(f"{rule_set.title} ({game}), seed {seed}", style="bold")
    out.print(f"Rounds played: {rounds:,}, at {speed:,.0f} a second.")
    print_chart(out, _comparison_chart({spot: by_spot[spot]} | by_spot, sheet))


def _chosen_spot(typed: str | None, spots: list[str]) -> str:
    if typed is None:
        return BANKER if BANKER in spots else spots[0]
    if typed.lower() not in spots:
        raise BadInput(
            "--spot", f"{quoted(typed)} is not on the par sheet: choose from {', '.join(spots)}"
        )
    return typed.lower()


def _compare(tally: Tally, sheet: ParSheet, spot: str) -> _Comparison:
    edge, error = tally.edge_percent(), tally.standard_error_percent()
    theory = sheet.edge_percent[spot]
    # A sheet that was itself simulated has an error of its own.
    both_errors = hypot(error, sheet.standard_error_percent or 0)
    return {
        "edge_percent": edge,
        "standard_error_percent": error,
        "standard_deviation": tally.standard_deviation(),
        "theoretical_edge_percent": theory,
        "standard_errors_from_theory": (edge - theory) / both_errors if error else None,
    }


def _comparison_chart(by_spot: Mapping[str, _Comparison], sheet: ParSheet) -> Chart:
    return Chart(
        "House edge, in percent of the opening bet",
        ["Spot", "Measured %", "Standard error", f"Theory % ({sheet.basis})", "Distance"],
        [
            [
                spot,
                found["edge_percent"],
                found["standard_error_percent"],
                found["theoretical_edge_percent"],
                "-" if (distance := found["standard_errors_from_theory"]) is None else distance,
            ]
            for spot, found in by_spot.items()
        ],
        "The distance from theory is in standard errors. In a long run, chance alone takes it"
        " beyond 3, either way, about once in 370 times.",
    )
