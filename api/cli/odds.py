"""`pitledger odds`: a game's par sheet."""

import os
from itertools import pairwise
from typing import Annotated, Any

import typer
from msgspec.structs import replace

from api.cli.charts import print_chart
from api.cli.common import DEFAULT_DATA, AsJson, Data, console, print_json
from api.cli.games import GameId, game_named
from domain.games.rule_set import RuleSet, digest_of
from domain.odds.par_sheet import Chart, ParSheet
from infra.system.version import SOFTWARE_VERSION


def odds(
    game: GameId,
    no_cache: Annotated[
        bool, typer.Option("--no-cache", help="Work it out again, and replace the cached sheet.")
    ] = False,
    as_json: AsJson = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Print a game's par sheet: the house edge, how it is known, and the play that it assumes."""
    rule_set = game_named(game, data)
    sheet = wait_for_sheet(rule_set, recompute=no_cache)
    if as_json:
        print_json(_sheet_view(rule_set, sheet))
    else:
        _print_sheet(rule_set, sheet)


def wait_for_sheet(rule_set: RuleSet, *, recompute: bool = False) -> ParSheet:
    # The analysers bring numpy, which other commands should not wait for. Their matrices are
    # small, and on a busy machine its threads would spend most of the time waiting for each other.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from infra.odds.par_sheets import par_sheet_for

    with console(stderr=True).status("Working out the par sheet. It is cached for next time."):
        return par_sheet_for(rule_set, recompute=recompute)


def _sheet_view(rule_set: RuleSet, sheet: ParSheet) -> dict[str, Any]:
    return {
        "game": rule_set.game,
        "title": rule_set.title,
        "edge_percent": sheet.edge_percent,
        "return_percent": {spot: 100 - edge for spot, edge in sheet.edge_percent.items()},
        "standard_error_percent": sheet.standard_error_percent,
        "basis": sheet.basis,
        "method": sheet.method,
        "rules": rule_set.rules,
        "rules_digest": digest_of(rule_set.text()),
        "software_version": SOFTWARE_VERSION,
        "charts": sheet.charts,
    }


def _print_sheet(rule_set: RuleSet, sheet: ParSheet) -> None:
    out = console()
    out.print(f"{rule_set.title} ({rule_set.game}), Pitledger {SOFTWARE_VERSION}", style="bold")
    out.print(f"Rules digest {digest_of(rule_set.text())}")
    charts = [_edges_chart(sheet), *sheet.charts]
    # Charts that share a legend get it once, under the last of them.
    for chart, following in pairwise(charts):
        print_chart(out, replace(chart, note="") if chart.note == following.note else chart)
    print_chart(out, charts[-1])


def _edges_chart(sheet: ParSheet) -> Chart:
    basis: str = sheet.basis
    if sheet.standard_error_percent is not None:
        basis += f", standard error {sheet.standard_error_percent:.4f}"
    return Chart(
        "House edge, in percent of the opening bet",
        ["Spot", "Edge %", "Return %", "Basis"],
        [[spot, edge, 100 - edge, basis] for spot, edge in sheet.edge_percent.items()],
        sheet.method,
    )
