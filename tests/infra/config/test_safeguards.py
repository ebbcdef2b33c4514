import re

import pytest

from domain.protection.safeguards import Limit, Safeguards
from infra.config.settings import SETTINGS_FILE, read_settings
from infra.system.errors import SetupError
from tests.support.paths import ROOT


def read(tmp_path, text):
    (tmp_path / SETTINGS_FILE).write_text(text)
    return read_settings(tmp_path).policy().protection


def test_the_manuals_example_overrides_one_value_of_a_preset(tmp_path):
    page = (ROOT / "docs/comply/protection.md").read_text()
    limits = (Limit("deposit", "day", 50_000), Limit("loss", "month", 200_000))
    assert read(tmp_path, re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1]) == Safeguards(
        seconds_between_rounds=5, reality_check_minutes=30, limits={"GBP": limits}
    )


@pytest.mark.parametrize(
    "line",
    [
        "jurisdiction = 'atlantis'",
        "protection.reality_check = 5",
        "protection.seconds_between_rounds = -1",
        "protection.limits = 5",
        "protection.limits.XYZ = {}",
        "protection.limits.EUR.wager = {}",
        "protection.limits.EUR.loss = 5",
        "protection.limits.EUR.loss.year = 5",
        "protection.limits.EUR.loss.day = 1.5",
    ],
)
def test_a_mistake_is_reported_with_its_key(tmp_path, line):
    with pytest.raises(SetupError, match=f"toml: {line.split()[0]}: "):
        read(tmp_path, line)
