"""`pitledger simulate` on one core, beside cardsharp."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from bench.lines import Figure, Line, Lines
from tests.support.processes import pitledger

TURNS = 5

_WHAT = "`simulate`, six-deck blackjack, one core"
_REQUIREMENT = "cardsharp>=0.5,<0.6"
_CARDSHARP = (
    "-m cardsharp.blackjack.blackjack --simulate --single_cpu --num_decks 6 --strat basic"
    " --num_games 50000"
)


def find_cardsharp(folder: Path) -> Path | None:
    """Installs it in the folder, once. It needs Python 3.12 or newer."""
    place = folder.absolute() / "cardsharp"
    for python in filter(None, map(shutil.which, ("python3.12", "python3.13", "python3.14"))):
        steps = ([python, "-m", "venv", place], [place / "bin/pip", "install", _REQUIREMENT])
        if all(subprocess.run(step, capture_output=True).returncode == 0 for step in steps):
            return place / "bin/python"
    print("cardsharp needs Python 3.12 or newer, so `simulate` has no baseline.", file=sys.stderr)
    return None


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
        command = [python.absolute(), *_CARDSHARP.split()]
        said = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    return float(re.findall(r"per second: ([\d,.]+)", said.stdout)[0].replace(",", ""))
