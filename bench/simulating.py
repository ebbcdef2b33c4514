"""`pitledger simulate` on one core, beside cardsharp."""

import json
import re
import subprocess
import tempfile
from pathlib import Path

from bench.lines import Figure, Line, Lines
from tests.support.processes import pitledger

_CARDSHARP = (
    "-m cardsharp.blackjack.blackjack --simulate --single_cpu --num_decks 6 --strat basic"
    " --num_games 100000"
)


def simulation_lines(cardsharp_python: Path | None) -> Lines:
    arguments = ("blackjack-six-deck", "--rounds", 400_000, "--jobs", 1, "--json")
    own = json.loads(pitledger("simulate", *arguments, check=True).stdout)["rounds_per_second"]
    line = Line("`simulate`, six-deck blackjack, one core", Figure(own, "rounds/s"))
    if cardsharp_python:
        with tempfile.TemporaryDirectory() as folder:
            command = [cardsharp_python, *_CARDSHARP.split()]
            said = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
        theirs = float(re.findall(r"per second: ([\d,.]+)", said.stdout)[0].replace(",", ""))
        line = line._replace(against=Figure(theirs, "rounds/s", "cardsharp"), least=2)
    yield line
