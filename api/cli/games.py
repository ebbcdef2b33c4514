from collections.abc import Mapping
from pathlib import Path

from domain.games.rule_set import RuleSet
from infra.settings import read_settings


def games_for(data: Path) -> Mapping[str, RuleSet]:
    """The games that a server started on this folder would deal. It needs no store."""
    return read_settings(data).rule_sets()
