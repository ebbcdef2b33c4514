"""Baccarat with the case rules on, against baccarat with all of them off."""

import json
from collections.abc import Callable

from bench.lines import Line, Lines
from bench.load import Tally
from bench.play import CONNECTIONS, TURNS
from bench.subjects import measure_pitledger
from bench.wallets import rate_of
from domain.house.desk_rules import RULE_KINDS
from infra.config.settings import SETTINGS_FILE, Config

_ON = "[approvals]\nadjustment_over = 100_000\n"
_OFF = f"[cases]\noff = {json.dumps(RULE_KINDS)}\n"


def case_rule_lines(store: str, new_casino: Callable[[], Config], seconds: float) -> Lines:
    turns: dict[str, list[Tally]] = {_ON: [], _OFF: []}
    # They take turns, and change places, so that a slow spell of the machine falls on both alike.
    for turn in range(2 * TURNS):
        for settings in (_ON, _OFF) if turn % 2 else (_OFF, _ON):
            (config := new_casino()).data.joinpath(SETTINGS_FILE).write_text(settings)
            tally = measure_pitledger(config, "baccarat", CONNECTIONS, seconds / TURNS)
            turns[settings].append(tally)
    what = f"{store}: baccarat with the case rules"
    yield Line(what, rate_of(turns[_ON]), rate_of(turns[_OFF], "without"), least=0.95)
