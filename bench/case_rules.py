"""Baccarat with the case rules on, against baccarat with all of them off."""

import json
from collections.abc import Callable
from contextlib import ExitStack

from bench.lines import Line, Lines
from bench.load import Tally
from bench.play import CONNECTIONS, rate_of
from bench.subjects import ready_to_play
from domain.house.desk_rules import RULE_KINDS
from infra.config.settings import SETTINGS_FILE, Config

_TURN_SECONDS = 1.0
_ON = "[approvals]\nadjustment_over = 100_000\n"
_OFF = f"[cases]\noff = {json.dumps(RULE_KINDS)}\n"


def case_rule_lines(store: str, new_casino: Callable[[], Config], seconds: float) -> Lines:
    turns: dict[str, list[Tally]] = {_ON: [], _OFF: []}
    with ExitStack() as stack:
        play = {}
        for settings in turns:
            (config := new_casino()).data.joinpath(SETTINGS_FILE).write_text(settings)
            play[settings] = stack.enter_context(ready_to_play(config, "baccarat"))
            play[settings](CONNECTIONS, _TURN_SECONDS)
        # Turns are short, and change places, so that a slow spell of the machine falls on both.
        for turn in range(max(1, round(seconds / _TURN_SECONDS))):
            for settings in (_ON, _OFF) if turn % 2 else (_OFF, _ON):
                turns[settings].append(play[settings](CONNECTIONS, _TURN_SECONDS))
    what = f"{store}: baccarat with the case rules"
    yield Line(what, rate_of(turns[_ON]), rate_of(turns[_OFF], "without"), least=0.95)
