"""The time that a process goes by when it starts, above all on a machine that was rebooted."""

import pytest

from domain.house.clock import Reading, ServerClocks, time_at_start

HOUR = 3_600_000
NOON = 1000 * HOUR


def reading(wall, database=None, *, kept=None, boot="second", uptime=0):
    return Reading(wall if kept is None else kept, wall, uptime, boot, database)


def start(now, step=None, newest=NOON):
    return time_at_start(ServerClocks({"a": step} if step else {}), "a", now, newest)


AHEAD = reading(NOON + 50 * HOUR, kept=NOON, boot="first")
BEHIND = reading(NOON - 50 * HOUR, kept=NOON, boot="first")


@pytest.mark.parametrize(
    ("step", "now", "expected"),
    [
        (AHEAD, reading(NOON + 99 * HOUR, boot="first", uptime=HOUR), NOON + HOUR),
        (AHEAD, reading(NOON + 51 * HOUR), NOON + HOUR),
        (AHEAD, reading(NOON + 2 * HOUR), NOON + 2 * HOUR),
        (AHEAD, reading(0), NOON),
        (BEHIND, reading(NOON - 49 * HOUR), NOON),
        (BEHIND, reading(NOON + HOUR), NOON + HOUR),
    ],
)
def test_a_step_outlives_a_restart_and_the_time_errs_on_the_early_side(step, now, expected):
    assert start(now, step) == expected


def test_postgresql_is_a_witness_only_if_it_did_not_take_the_step_too():
    now = reading(NOON + 60 * HOUR, NOON + 60 * HOUR)
    apart = reading(NOON + 50 * HOUR, NOON, kept=NOON, boot="first")
    together = reading(NOON + 50 * HOUR, NOON + 50 * HOUR, kept=NOON, boot="first")
    assert start(now, apart) == NOON + 60 * HOUR
    assert start(now, together) == NOON + 10 * HOUR


def test_of_two_clocks_the_earlier_is_kept_unless_the_log_is_past_it():
    for one, other in ((NOON + HOUR, NOON + 9 * HOUR), (NOON + HOUR, NOON - 9 * HOUR)):
        assert start(reading(one, other)) == start(reading(other, one)) == NOON + HOUR
