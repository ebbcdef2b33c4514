"""Networks that split. What is sent across a split is held, and arrives when it has healed."""

import asyncio
import time

from bench.faults.books import Violation
from bench.faults.outages import all_are_answered
from bench.faults.scene import Scene

# A new connection waits this long for each host that is silent, and the limit allows for one.
SECOND_HOST_SECONDS = 5


async def cut_off_a_server(context: Scene) -> None:
    """One server cannot reach any database. It must say so, and the others must play on."""
    rig, node, player = context.rig, context.node, await context.new_player()
    other = context.random.choice([each for each in rig.nodes if each is not node])
    await context.rush()
    with rig.split(*rig.links_of(node)):
        context.traffic.rush.clear()
        began = time.monotonic()
        await player.pay(100, port=other.port)
        context.traffic.books.waits["a deposit, with another server cut off"].append(
            time.monotonic() - began
        )
        await _must_refuse(
            context, node.port, player.id, "a server that is cut off", SECOND_HOST_SECONDS
        )


async def cut_off_the_standby(context: Scene) -> None:
    """No commit can reach the standby, so none may be acknowledged."""
    rig, player = context.rig, await context.new_player()
    await context.rush()
    with rig.split(rig.replication[rig.primary]):
        context.traffic.rush.clear()
        await _must_refuse(context, context.node.port, player.id, "a primary without its standby")


async def promote_across_a_split(context: Scene) -> None:
    """The old primary runs on with one server, while the clients and two others use the new."""
    rig, node, player = context.rig, context.node, await context.new_player()
    old, new, others = rig.primary, rig.standby, [each for each in rig.nodes if each is not node]
    across = [
        rig.replication[old],
        rig.links[node, new],
        *(rig.links[each, old] for each in others),
    ]
    await context.rush()
    with rig.split(*across):
        context.traffic.rush.clear()
        context.traffic.out_of_reach = node.port
        await asyncio.to_thread(new.promote)
        began = time.monotonic()

        async def play_on() -> None:
            await player.pay(100, port=context.random.choice(others).port)
            context.traffic.books.waits["a deposit, after a promotion across a split"].append(
                time.monotonic() - began
            )

        await asyncio.gather(
            play_on(), _must_refuse(context, node.port, player.id, "the old primary")
        )
        # As the manual says, the old primary is stopped before anyone can reach it again.
        await asyncio.to_thread(old.stop)
        rig.primary, rig.standby = new, old
    context.traffic.out_of_reach = 0
    await context.traffic.play_goes_on()
    await asyncio.to_thread(rig.add_standby)


async def _must_refuse(
    context: Scene, port: int, player: str, who: str, more_seconds: float = 0
) -> None:
    """The command is sent again after the split, since a 503 leaves open whether it was stored."""
    traffic, body = context.traffic, {"amount": 1, "reference": f"split {time.monotonic_ns()}"}
    path, key = f"/v1/players/{player}/deposits", traffic.new_key()
    trying = asyncio.create_task(traffic.once(port, path, body, traffic.admin_key, key))
    await asyncio.sleep(0)
    await all_are_answered(traffic, f"the last answer, with {who}", more_seconds)
    if (answer := await trying) is None or answer.status != 503:
        raise Violation(f"a deposit through {who} was answered {answer}")

    async def send_again() -> None:
        await traffic.command(path, body, traffic.admin_key, key=key)
        traffic.books.balances[player] += 1

    context.afterwards.append(send_again)
