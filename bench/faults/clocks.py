"""Faults of the machines' clocks."""

import asyncio
import time
from datetime import UTC, datetime

from bench.faults.books import Violation
from bench.faults.scene import Scene
from bench.faults.traffic import PATIENCE_SECONDS

DAY_SECONDS = 86_400

_MIDNIGHT = {"reason": "the trial moves on to midnight"}


async def step_clock_forward(context: Scene) -> None:
    """One clock jumps ahead, and half the time its server is killed and started again."""
    rig, traffic, node = context.rig, context.traffic, context.node
    await context.rush()
    node.set_clock(rig.clock_ahead_seconds + context.random.choice([1, 2, 55]) * DAY_SECONDS)
    traffic.rush.clear()
    await _until_alert(context, is_raised=True)
    if context.random.random() < 0.5:
        node.kill_all()
        await asyncio.to_thread(node.start)
    await traffic.play_goes_on()
    await asyncio.sleep(1)
    await _until_alert(context, is_raised=True)
    node.set_clock(rig.clock_ahead_seconds)
    await _until_alert(context, is_raised=False)

    days = (await traffic.get("/v1/days?limit=1", traffic.admin_key)).body["items"]
    rounds = (await traffic.get("/v1/rounds?limit=200", traffic.admin_key)).body["items"]
    moments = [day["ends_at"] for day in days] + [each["opened_at"] for each in rounds]
    now = time.time() + rig.clock_ahead_seconds
    if ahead := [each for each in moments if datetime.fromisoformat(each).timestamp() > now + 1]:
        raise Violation(f"after a step of the clock, a day ended or a round opened at {ahead[0]}")


async def step_clock_back(context: Scene) -> None:
    await _play_behind_time(context, context.random.choice([0.05, 2, 90, 3600]))


async def step_clock_into_yesterday(context: Scene) -> None:
    """Every clock moves on to midnight, and is accepted. Then one goes back into the closed day."""
    rig, traffic = context.rig, context.traffic
    now = time.time() + rig.clock_ahead_seconds
    rig.clock_ahead_seconds += DAY_SECONDS - now % DAY_SECONDS
    for node in rig.nodes:
        node.set_clock(rig.clock_ahead_seconds)
    day = datetime.fromtimestamp(now, UTC).date().isoformat()
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (await traffic.get(f"/v1/days/{day}", traffic.admin_key, may=[404])).ok:
        if time.monotonic() > deadline:
            raise Violation(f"the gaming day {day} was never closed")
        await traffic.command("/v1/clock/accept", _MIDNIGHT, traffic.admin_key, may=[409])
        await asyncio.sleep(0.2)
    await _until_alert(context, is_raised=False, accepting=True)
    await _play_behind_time(context, 600)


async def _play_behind_time(context: Scene, seconds: float) -> None:
    await context.rush()
    context.node.set_clock(context.rig.clock_ahead_seconds - seconds)
    await asyncio.sleep(0.3)
    await context.traffic.play_goes_on()
    context.traffic.rush.clear()
    context.node.set_clock(context.rig.clock_ahead_seconds)
    await _until_alert(context, is_raised=False)


async def _until_alert(context: Scene, *, is_raised: bool, accepting: bool = False) -> None:
    """Every server is asked, which also makes each look at its own clock."""
    traffic, deadline = context.traffic, time.monotonic() + PATIENCE_SECONDS
    for port in traffic.ports:
        while True:
            alerts = (await traffic.get("/v1/alerts?limit=1000", traffic.admin_key, port=port)).body
            if any(alert["kind"] == "clock-step" for alert in alerts["items"]) == is_raised:
                break
            if time.monotonic() > deadline:
                raise Violation(f"the clock's alert was never {'raised' if is_raised else 'ended'}")
            if accepting:
                await traffic.command("/v1/clock/accept", _MIDNIGHT, traffic.admin_key, may=[409])
            await asyncio.sleep(0.2)
