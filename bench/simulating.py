"""`pitledger simulate` on one core, beside cardsharp."""

import json
import re
import subprocess
import tempfile
from pathlib import Path
from statistics import median

from bench.lines import Figure, Line, Lines
from tests.support.processes import pitledger

TURNS = 5

_WHAT = "`simulate`, six-deck blackjack, one core"
_CARDSHARP = (
    "-m cardsharp.blackjack.blackjack --simulate --single_cpu --num_decks 6 --strat basic"
    " --num_games 50000"
)


def simulation_lines(cardsharp_python: Path | None) -> Lines:
    """They take turns, so that a slow spell of the machine falls on both alike."""
    own, theirs = [], []
    for _ in range(TURNS):
        own.append(_own_rate())
        if cardsharp_python:
            theirs.append(_cardsharps_rate(cardsharp_python))
    line = Line(_WHAT, Figure(median(own), "rounds/s"))
    if theirs:
        line = line._replace(against=Figure(median(theirs), "rounds/s", "cardsharp"), least=2)
    yield line


def _own_rate() -> float:
    arguments = ("blackjack-six-deck", "--rounds", 120_000, "--jobs", 1, "--json")
    said = pitledger("simulate", *arguments, check=True)
    return float(json.loads(said.stdout)["rounds_per_second"])


def _cardsharps_rate(python: Path) -> float:
    with tempfile.TemporaryDirectory() as folder:
        command = [python, *_CARDSHARP.split()]
        said = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    return float(re.findall(r"per second: ([\d,.]+)", said.stdout)[0].replace(",", ""))
