import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from tests.support.paths import ROOT

OWN = ("api", "compat", "domain", "infra", "projections")


def test_every_library_that_the_product_imports_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = {re.match(r"[\w-]+", each)[0] for each in project["dependencies"]}
    sources = "".join(path.read_text() for own in OWN for path in (ROOT / own).rglob("*.py"))
    imports = re.findall(
        r"^ *(?:from (\w+)[\w.]* import |import (\w+)[\w.]*(?: as \w+)?$)", sources, re.M
    )
    libraries = {"".join(names) for names in imports} - sys.stdlib_module_names - set(OWN)
    providers = packages_distributions()
    needed = {providers[name][0].lower().replace("_", "-") for name in libraries}
    assert "starlette" in needed and needed <= declared
