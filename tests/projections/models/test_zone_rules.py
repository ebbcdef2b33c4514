"""Governments change a zone's rules, and machines learn of it at different times."""

import zoneinfo
from importlib.resources import files

import pytest
from msgspec.structs import replace

from domain.house import calendar
from infra.config.settings import Config, Settings
from tests.support.client import GAME, ok
from tests.support.forged_log import ForgedLog, examined, leaves_of
from tests.support.proof import export, verdict_on
from tests.support.site import Clock, Site

ZONE = "America/Seaside"
# In December their days begin at 08:00 and at 07:00 UTC.
OLD_RULES, NEW_RULES = "America/Los_Angeles", "America/Phoenix"


@pytest.fixture
def use_rules(tmp_path):
    path = tmp_path / "zones" / ZONE
    path.parent.mkdir(parents=True)

    def forget():
        zoneinfo.ZoneInfo.clear_cache()
        calendar._cutoff_ms.cache_clear()

    def use(rules):
        path.unlink(missing_ok=True)
        if rules:
            path.write_bytes(files("tzdata.zoneinfo").joinpath(rules).read_bytes())
        forget()

    zoneinfo.reset_tzpath([tmp_path / "zones"])
    use(OLD_RULES)
    yield use
    zoneinfo.reset_tzpath()
    forget()


@pytest.fixture
def seaside(config, use_rules):
    in_zone = Config(config.data, Settings(time_zone=ZONE), config.database_url)
    with Site(in_zone, Clock("2026-12-01T07:30Z"), background=False) as site:
        yield site


def play_at(site, player, moment):
    site.clock.set(f"2026-12-{moment}Z")
    player = site.admin.sign_in(player.id)
    player.finish(ok(player.bet()))
    site.run_timers()


def rounds_by_day(site):
    rows = site.report("revenue")["rows"]
    return {row["day"][5:]: row["rounds"] for row in rows if row["game"] == GAME}


@pytest.mark.parametrize("later_rules", [NEW_RULES, None])
def test_other_rules_move_no_round_and_fail_no_export(seaside, use_rules, tmp_path, later_rules):
    player = seaside.admin.new_player()
    for moment in ("01T07:30", "02T07:30", "02T08:30", "03T07:30", "03T20:00"):
        play_at(seaside, player, moment)
    booked = {"11-30": 1, "12-01": 1, "12-02": 2, "12-03": 1}
    assert rounds_by_day(seaside) == booked
    file = export(seaside.config, tmp_path / "export")
    assert verdict_on(file).examination.notes == []

    use_rules(later_rules)
    for subject in (file, seaside.config):
        verdict = verdict_on(subject)
        assert verdict.failures == []
        assert ZONE in verdict.examination.notes[0]
    seaside.services.projector.rebuild()
    assert rounds_by_day(seaside) == booked

    play_at(seaside, player, "04T07:30")
    play_at(seaside, player, "05T20:00")
    assert rounds_by_day(seaside)["12-03"] == (1 if later_rules else 2)
    days = seaside.admin.items("/v1/days")
    assert [day["starts_at"] for day in days[:-1]] == [day["ends_at"] for day in days[1:]]
    use_rules(OLD_RULES)
    assert verdict_on(seaside.config).failures == []


def test_new_rules_that_end_the_open_day_sooner_leave_its_totals_true(seaside, use_rules):
    player = seaside.admin.new_player()
    play_at(seaside, player, "01T20:00")
    play_at(seaside, player, "02T07:30")
    use_rules(NEW_RULES)
    play_at(seaside, player, "02T07:40")
    assert rounds_by_day(seaside) == {"12-01": 1, "12-02": 2}
    assert len(seaside.admin.items("/v1/days")) == 2
    assert verdict_on(seaside.config).failures == []


def test_a_bound_that_no_rules_could_give_is_a_failure(seaside):
    play_at(seaside, seaside.admin.new_player(), "04T20:00")
    log = ForgedLog(leaves_of(seaside.pit.casino))
    index = log.find("day.cut")
    log.entries[index] = replace(
        log.entries[index], event=replace(log[index], ends_at_ms=log[index].ends_at_ms + 60_000)
    )
    assert "cut wrongly" in examined(log.leaves()).failures[0].reason
