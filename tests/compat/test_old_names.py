"""How an old name behaves. That every released one is there is held in tests/formats."""

import re
import subprocess
import sys
from importlib import import_module

import pytest

from api.http.rate_limit import RateLimit
from compat.moved import MEMBERS, MODULES, NAMES, NOW_PACKAGES
from infra.runner.work import Work
from infra.system.errors import TooManyRequests
from tests.support.paths import ROOT


def run(program, warnings="always"):
    command = [sys.executable, "-W", f"{warnings}::DeprecationWarning", "-c", program]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, cwd=ROOT)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("import infra.pit; was = infra.pit", "import infra.runner.pit as now"),
        ("from domain import account as was", "from domain.accounts import account as now"),
        ("import domain; was = domain.cards", "from domain.games import cards as now"),
        ("from domain.house import House as was", "from domain.house.house import House as now"),
        (
            "from domain.house import *; was = evolve",
            "from domain.house.house import evolve as now",
        ),
        (
            "from infra.edges import *; was = edges_for",
            "from infra.odds.house_edges import house_edges_for as now",
        ),
        (
            "from infra.callers import admit as was",
            "from infra.runner.callers import check_credential as now",
        ),
    ],
)
def test_an_old_name_is_the_same_object_and_warns_at_the_line_that_used_it(old, new):
    done = run(f"{new}\n{old}\nassert was is now")
    assert done.returncode == 0, done.stderr
    assert "<string>:2: DeprecationWarning" in done.stderr
    assert "is an old Pitledger name: use" in done.stderr


def test_an_old_method_or_attribute_stands_for_the_new_one(shared_site):
    pit, signer = shared_site.pit, shared_site.services.signer
    with pytest.warns(DeprecationWarning, match="Pit.glance .* use Pit.read_unconfirmed"):
        house = shared_site.run(pit.glance(look=Work.house))
    assert house.key_id == shared_site.run(pit.read_unconfirmed(Work.house)).key_id
    with pytest.warns(DeprecationWarning, match="Signer.keeper") as caught:
        assert signer.keeper is signer.state_file
    assert caught[0].filename == __file__


def test_pitledger_calls_an_override_that_has_the_old_name():
    class Counting(RateLimit):
        calls = 0

        def pass_one(self, now_ms):
            self.calls += 1
            super().pass_one(now_ms)

    limit = Counting(1)
    with pytest.warns(DeprecationWarning, match="pass_one"), pytest.raises(TooManyRequests):
        limit.admit_one(0)
        limit.admit_one(1)
    assert limit.calls == 2


def test_the_manuals_names_exist_and_its_example_runs():
    page = (ROOT / "docs/develop/python-names.md").read_text()
    rows = re.findall(r"\| `([\w.]+)` \| (.*) \|$", page, re.MULTILINE)
    assert len(rows) > 15
    for module, names in rows:
        assert set(re.findall(r"`(\w+)`", names)) <= vars(import_module(module)).keys()
    done = run(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], warnings="error")
    assert "result='win', staked=1000, paid=2000" in done.stdout, done.stderr


def test_a_name_that_never_existed_is_still_an_error():
    assert "cannot import name 'Cellar'" in run("from domain.house import Cellar").stderr
    assert "No module named 'infra.cellar'" in run("import infra.cellar").stderr


def test_nothing_in_the_project_or_its_manual_uses_an_old_name():
    """mypy refuses them in the source, and pytest fails on each warning. This finds the rest."""
    modules = MODULES.keys() - NOW_PACKAGES.keys()
    words = {*modules, *(f"{module.replace('.', '/')}.py" for module in MODULES)}
    words |= {f"`{name}`" for names in NAMES.values() for name in names if name[0].isupper()}
    assert MEMBERS and len(words) > 100
    old = re.compile(rf"(?<![\w.])(?:{'|'.join(map(re.escape, words))})(?!\w)")
    places = ("api", "bench", "docs", "domain", "infra", "projections", "tests")
    files = [*ROOT.glob("*.md"), *(f for place in places for f in (ROOT / place).rglob("*"))]
    found = {
        str(file.relative_to(ROOT)): names
        for file in files
        if file.suffix in (".py", ".md")
        and file.parent.name != "compat"
        and (names := old.findall(file.read_text()))
    }
    assert found == {}
