"""The manual's tables of settings, commands and metrics list exactly what the code has."""

import re
import tomllib
from pathlib import Path

import msgspec
import pytest
from typer.main import get_command

from api.cli.common import DEFAULT_DATA
from api.cli.main import app_for
from domain.games.catalogue import CATALOGUE
from domain.games.rule_set import FAMILIES, RuleSet
from domain.house.desk_rules import ApprovalRules, DeskRules
from domain.house.policy import DutyRate
from infra.config.settings import Settings
from infra.config.tax import RateSection, TaxSection
from infra.config.wallets import WalletSettings
from infra.config.webhooks import WebhookSettings
from infra.config.witnesses import WitnessSettings

ROOT = Path(__file__).parents[2]
SETTINGS = "operate/settings.md"


def rows(page, heading):
    """Each name in the first column of the page's tables with this heading, and its second cell."""
    text = (ROOT / "docs" / page).read_text()
    found = []
    for table in re.findall(rf"^\| {re.escape(heading)} \|.*\n.*\n((?:\|.*\n)+)", text, re.M):
        for line in table.splitlines():
            names, second = line.removesuffix(" |").split(" | ")[:2]
            found += [(name, second.strip("`")) for name in re.findall("`(.*?)`", names)]
    assert found and len(found) == len(dict(found))
    return dict(found)


def flattened(table, prefix=""):
    for name, value in table.items():
        if isinstance(value, dict) and value:
            yield from flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def defaults():
    """Every setting by its dotted key. One that the operator must fill in has no default."""
    settings = Settings()
    tables = msgspec.json.decode(msgspec.json.encode(settings))
    tables |= msgspec.json.decode(msgspec.json.encode(settings.policy()))
    rules = DeskRules(approvals=ApprovalRules())
    tables |= msgspec.json.decode(msgspec.json.encode(rules))
    tables["thresholds"]["large_wager"] = tables.pop("large_wagers")["amount"]
    tables["tax"] = msgspec.to_builtins(TaxSection())
    tables["exchange_rates"] = dict.fromkeys(RateSection.__struct_encode_fields__)
    tables["limits"] = msgspec.to_builtins(settings.rule_sets()["baccarat"].limits)
    tables["duty"] = dict.fromkeys(DutyRate.__struct_encode_fields__)
    game = dict.fromkeys({*RuleSet.__struct_fields__, "based_on"} - {"game"})
    tables["games"] = {"ID": game | {"currency_limits": {}}}
    peers = {"wallets": WalletSettings, "webhooks": WebhookSettings, "witnesses": WitnessSettings}
    for name, section in peers.items():
        fields = {
            f.name: None if f.required else f.default for f in msgspec.structs.fields(section)
        }
        tables[name] = {"NAME": msgspec.json.decode(msgspec.json.encode(fields))}
    return dict((f"{k}.CODE", None) if v == {} else (k, v) for k, v in flattened(tables))


def test_every_setting_is_listed_with_its_default():
    listed = {
        key: None if cell == "none" else tomllib.loads(f"value = {cell}")["value"]
        for key, cell in rows(SETTINGS, "key").items()
    }
    assert listed == defaults()


@pytest.mark.parametrize("family", FAMILIES)
def test_every_rule_of_a_game_is_listed(family):
    rules = [each.rules for each in CATALOGUE.values() if each.rules.family == family]
    keys = {key for each in rules for key, _ in flattened(msgspec.to_builtins(each))}
    tag = FAMILIES[family].__struct_config__.tag_field
    assert set(rows("integrate/variants.md", f"{family} `rules`")) == keys - {tag}


def test_every_environment_variable_is_listed_with_its_default():
    packages = ("api", "domain", "infra", "projections")
    source = "".join(file.read_text() for name in packages for file in ROOT.glob(f"{name}/**/*.py"))
    read = re.findall(
        r'(?:environ\.\w+\(|environ\[|getenv\(|envvar=|\n[A-Z]+_VARIABLE =)\s*"(\w+)"', source
    )
    listed = rows(SETTINGS, "variable")
    assert set(listed) == set(read)
    assert Path(listed["PITLEDGER_DATA"]) == Path(DEFAULT_DATA)
    assert f'"OPENBLAS_NUM_THREADS", "{listed["OPENBLAS_NUM_THREADS"]}"' in source


def commands(group, path=()):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*path, name))
        else:
            yield " ".join((*path, name)), command


def test_every_command_is_listed_with_options_that_it_has():
    real, listed = dict(commands(get_command(app_for([])))), []
    for usage in rows("operate/running.md", "command"):
        (name,) = (name for name in real if f"{usage} ".startswith(f"{name} "))
        options = {option for parameter in real[name].params for option in parameter.opts}
        assert set(re.findall(r"--[\w-]+", usage)) <= options, usage
        listed.append(name)
    assert sorted(listed) == sorted(real)


def test_every_metric_is_listed(shared_site):
    scraped = shared_site.admin.http.get("/metrics").text
    types = re.findall(r"^# TYPE pitledger_(\w+)", scraped, re.M)
    assert set(rows("operate/monitoring.md", "`pitledger_…`")) == set(types)
