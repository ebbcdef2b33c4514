"""The faults. Each strikes while the clients rush, and returns once its cause is gone."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from bench.faults import outsiders, splits, wallet_faults
from bench.faults.books import Violation
from bench.faults.clocks import step_clock_back, step_clock_forward, step_clock_into_yesterday
from bench.faults.outages import freeze_server, pause_database, stall_connection, vacuum
from bench.faults.rig import SETUPS
from bench.faults.scene import Scene
from bench.faults.traffic import until
from infra.keys.master_keys import MASTER_KEY_FILE


async def kill_server(context: Scene) -> None:
    await context.rush()
    context.node.kill()
    context.traffic.rush.clear()
    await asyncio.to_thread(context.node.start)


async def kill_background(context: Scene) -> None:
    background = await asyncio.to_thread(context.node.background)
    await context.rush()
    context.node.kill_child(background)
    context.traffic.rush.clear()
    await asyncio.to_thread(context.node.background, instead_of=background)


async def kill_both(context: Scene) -> None:
    await asyncio.to_thread(context.node.background)
    await context.rush()
    context.node.kill_all()
    context.traffic.rush.clear()
    await asyncio.to_thread(context.node.start)


async def lose_commit(context: Scene) -> None:
    await context.rush()
    proxy, before = context.rig.proxy, context.rig.proxy.lost
    proxy.lose_a_commit()
    if not await until(lambda: proxy.lost > before):
        raise Violation("no commit came through the proxy")


async def lose_answer(context: Scene) -> None:
    await context.rush()
    traffic, before = context.traffic, context.traffic.books.replays
    traffic.answers_to_lose = 3
    if not await until(lambda: not traffic.answers_to_lose and traffic.books.replays > before):
        raise Violation("no answer was given again")


async def fill_disk(context: Scene) -> None:
    rig, traffic = context.rig, context.traffic
    processes = [context.node.process.pid, await asyncio.to_thread(context.node.background)]
    await context.rush()
    with rig.disk.full(processes):
        if rig.disk.is_mounted or rig.setup == "sqlite":
            # A database first uses up the room that its files already have.
            before = traffic.commands_put_off
            await until(lambda: traffic.commands_put_off > before, seconds=10)
        await asyncio.sleep(context.random.uniform(0.2, 0.8))
    if rig.setup != "sqlite":
        await asyncio.to_thread(rig.revive_postgres)


async def restart_postgres(context: Scene) -> None:
    await context.rush()
    await asyncio.to_thread(context.rig.primary.stop)
    await asyncio.to_thread(context.rig.primary.start)


async def fail_over(context: Scene) -> None:
    rig = context.rig
    await context.rush()
    await asyncio.to_thread(rig.promote_standby)
    context.traffic.rush.clear()
    await context.traffic.play_goes_on()
    await asyncio.to_thread(rig.add_standby)


async def exclude_player(context: Scene) -> None:
    traffic, player = context.traffic, await context.new_player()
    game = (await traffic.get("/v1/games/baccarat", player.token)).body
    for port in traffic.ports:
        player.book((await player.bet(game, port=port)).body)
    # Reading leaves the account in every cache as it is just before the exclusion.
    path = f"/v1/players/{player.id}"
    await asyncio.gather(*(traffic.get(path, player.token, port=port) for port in traffic.ports))
    await traffic.command(f"{path}/exclusions", {"days": 7}, player.token, port=context.node.port)
    for answer in await asyncio.gather(*(player.bet(game, [409], port) for port in traffic.ports)):
        if answer.body.get("code") != "excluded":
            raise Violation(f"an excluded player's bet was answered {answer}")


async def revoke_key(context: Scene) -> None:
    traffic, player = context.traffic, await context.new_player()
    wanted = {"role": "operator", "name": f"desk {player.id}"}
    made = (await traffic.ask("POST", "/v1/keys", wanted, traffic.admin_key)).body
    for port in traffic.ports:
        await player.pay(100, made["key"], port=port)
    path = f"/v1/keys/{made['id']}"
    await traffic.ask("DELETE", path, None, traffic.admin_key, [409], context.node.port)
    deposits = (player.pay(100, made["key"], [401], port) for port in traffic.ports)
    if any(await asyncio.gather(*deposits)):
        raise Violation("a revoked key made a deposit")


async def start_with_wrong_key(context: Scene) -> None:
    stranger = context.rig.new_node(f"stranger-{secrets.token_hex(4)}", keys_of=context.node)
    (stranger.config.data / MASTER_KEY_FILE).write_text(f"{secrets.token_hex(32)}\n")
    try:
        await asyncio.to_thread(stranger.start)
    except RuntimeError as exited:
        if stranger.process.returncode != 2 or "wrong master key" not in str(exited):
            raise Violation(f"a server with the wrong master key said: {exited}") from None
    else:
        raise Violation("a server with the wrong master key started")
    finally:
        stranger.kill_all()


class Kind(NamedTuple):
    """`weight` is how often it comes up. Those that are cheap, or suit few setups, weigh more."""

    strike: Callable[[Scene], Awaitable[None]]
    setups: tuple[str, ...] = SETUPS
    weight: int = 1


KINDS = {
    "kill-server": Kind(kill_server),
    "kill-background": Kind(kill_background),
    "kill-both": Kind(kill_both),
    "lost-commit": Kind(lose_commit, ("postgres",), weight=6),
    "lost-answer": Kind(lose_answer, weight=4),
    "full-disk": Kind(fill_disk, ("sqlite", "postgres"), weight=2),
    "clock-back": Kind(step_clock_back, weight=2),
    "clock-forward": Kind(step_clock_forward),
    "clock-into-yesterday": Kind(step_clock_into_yesterday),
    "postgres-restart": Kind(restart_postgres, ("postgres", "cluster"), weight=2),
    "failover": Kind(fail_over, ("cluster",), weight=2),
    "stalled-connection": Kind(stall_connection, ("postgres",), weight=2),
    "paused-database": Kind(pause_database, ("postgres", "cluster")),
    "frozen-server": Kind(freeze_server, ("cluster",)),
    "vacuum": Kind(vacuum, ("postgres", "cluster")),
    "exclusion": Kind(exclude_player, ("cluster",)),
    "revoked-key": Kind(revoke_key, ("cluster",)),
    "wrong-master-key": Kind(start_with_wrong_key, ("cluster",)),
    "split-server": Kind(splits.cut_off_a_server, ("cluster",)),
    "split-standby": Kind(splits.cut_off_the_standby, ("cluster",)),
    "split-primaries": Kind(splits.promote_across_a_split, ("cluster",)),
    "webhook": Kind(outsiders.spoil_webhook),
    "witness": Kind(outsiders.spoil_witness),
    "wallet-time-out": Kind(wallet_faults.time_out, weight=2),
    "wallet-5xx": Kind(wallet_faults.answer_5xx, weight=4),
    "wallet-garbled": Kind(wallet_faults.garble, weight=4),
    "wallet-decimals": Kind(wallet_faults.add_decimals, weight=2),
    "wallet-repeat": Kind(wallet_faults.repeat_calls, weight=4),
    "wallet-refusal": Kind(wallet_faults.refuse_wins),
    "wallet-down": Kind(wallet_faults.go_down),
    "wallet-void": Kind(wallet_faults.void_in_doubt, weight=2),
    "wallet-kill": Kind(wallet_faults.kill_at_a_step, weight=2),
}
