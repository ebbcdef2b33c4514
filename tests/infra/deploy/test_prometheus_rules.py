import os
import re
import subprocess

import pytest

from tests.api.test_reference_tables import rows
from tests.support.paths import ROOT
from tests.support.promtool import NO_PROMTOOL, find_promtool

RULES = ROOT / "infra/deploy/prometheus-rules.yaml"
TESTS = RULES.with_name("prometheus-rules.test.yaml")


def named_metrics():
    names = re.findall(r"pitledger_(\w+)", RULES.read_text())
    return {re.sub("_seconds_(count|bucket)$", "_seconds", name) for name in names}


def test_promtool_passes_the_rules_and_their_tests():
    if (promtool := find_promtool()) is None:
        required = os.environ.get("PITLEDGER_TEST_REQUIRE_PROMTOOL")
        (pytest.fail if required else pytest.skip)(NO_PROMTOOL)
    for arguments in (("check", "rules", RULES), ("test", "rules", TESTS)):
        done = subprocess.run([promtool, *arguments], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


def test_every_rule_is_tested():
    tested = set(re.findall(r"- alertname: (\w+)", TESTS.read_text()))
    assert set(re.findall(r"- alert: (\w+)", RULES.read_text())) == tested


def test_the_rules_name_only_metrics_that_exist(shared_site):
    scraped = shared_site.admin.http.get("/metrics").text
    assert named_metrics() <= set(re.findall(r"^# TYPE pitledger_(\w+)", scraped, re.M))


def test_every_row_of_the_manual_has_a_rule():
    meanings = rows("operate/monitoring.md", "`pitledger_…`")
    assert {meanings[name] for name in named_metrics()} == set(meanings.values())
