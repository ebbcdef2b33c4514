"""The wallet's faults. Each spoils a few calls of the kinds that the seed chooses."""

import asyncio
import json
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from bench.faults.books import Violation
from bench.faults.rig import WALLET_TIMEOUT_SECONDS
from bench.faults.scene import Scene
from bench.faults.traffic import until
from tests.support.wallet import answers, hangs_up, is_slow

Book = Callable[[], tuple[int, bytes]]
Fault = Callable[[Book], tuple[int, bytes] | None]

STEPS = ("bet", "win", "rollback", "finish")
LATE_SECONDS = WALLET_TIMEOUT_SECONDS + 0.3
# How soon a bet must be refused, once its server has found the wallet to be down.
QUICK_SECONDS = 3.0
LISTING_SECONDS = 20
MOST_TRIES_TO_REFUSE = 3


async def time_out(context: Scene) -> None:
    await _spoil(context, is_slow(LATE_SECONDS, books_first=context.toss()))


async def answer_5xx(context: Scene) -> None:
    status = context.random.choice((500, 502, 503))
    await _spoil(context, answers(status, b"{}", after_booking=context.toss()))


async def garble(context: Scene) -> None:
    def cut_short(book: Book) -> tuple[int, bytes]:
        status, body = book()
        return status, body[: len(body) // 2]

    booked = context.toss()
    faults = [
        cut_short,
        hangs_up(after_booking=booked),
        answers(200, b"<html>Welcome</html>", after_booking=booked),
        answers(200, b'{"transactions":[]}', after_booking=booked),
        answers(400, b"Bad Request", after_booking=booked),
    ]
    await _spoil(context, context.random.choice(faults))


async def add_decimals(context: Scene) -> None:
    def restated(book: Book) -> tuple[int, bytes]:
        status, body = book()
        answer = json.loads(body)
        answer["balance"] += "99999999999999"
        return status, json.dumps(answer).encode()

    await _spoil(context, restated)


async def repeat_calls(context: Scene) -> None:
    """The call arrives again later, which for a bet in doubt is after its rollback."""
    timers = []

    def twice(book: Book) -> tuple[int, bytes] | None:
        timers.append(timer := threading.Timer(0.4, book))
        timer.start()
        return book() if is_answered else None

    is_answered = context.toss()
    await _spoil(context, twice)
    for timer in timers:
        await asyncio.to_thread(timer.join)


async def kill_at_a_step(context: Scene) -> None:
    """A server dies while a call is at the wallet, just before or just after it is booked."""
    books_first, node = context.toss(), context.node
    kill = node.kill_all if context.toss() else node.kill

    def kills(book: Book) -> tuple[int, bytes] | None:
        answer = book() if books_first else None
        kill()
        return answer

    await _spoil(context, kills, calls=1, steps=[context.random.choice(STEPS)])
    context.traffic.rush.clear()
    await asyncio.to_thread(node.start)


async def refuse_wins(context: Scene) -> None:
    """The wins must stay owed until an admin has them sent again."""
    no, traffic = b'{"meta":{"api_code":"110","api_message":"disabled"}}', context.traffic
    # The refused call may be a repeat of one that was delivered, which leaves nothing to retry.
    for _ in range(MOST_TRIES_TO_REFUSE):
        await _spoil(context, answers(400, no), calls=1, steps=["win"])
        if stuck := await _refused_wins(context):
            break
    else:
        raise Violation("a refused win is not listed")
    for each in stuck:
        retry = f"/v1/wallet-transfers/{each['id']}/retry"
        await traffic.command(retry, {"reason": "a drill"}, traffic.admin_key)


async def _refused_wins(context: Scene) -> list[dict[str, Any]]:
    traffic, path = context.traffic, "/v1/wallet-transfers?state=refused&kind=credit"
    deadline = time.monotonic() + LISTING_SECONDS
    while time.monotonic() < deadline:
        if stuck := (await traffic.get(path, traffic.admin_key)).body["items"]:
            return list(stuck)
        await asyncio.sleep(0.1)
    return []


async def go_down(context: Scene) -> None:
    """Its own players get a quick 503, and the others play on."""
    traffic, wallet, port = context.traffic, context.rig.wallet, context.node.port
    own, stranded = await context.new_player(), await context.new_player(wallet)
    game = (await traffic.get("/v1/games/baccarat", own.token)).body
    slip = {"game": "baccarat", "bets": [{"spot": "tie", "amount": 100}], "client_seed": "s"}
    await context.rush()
    traffic.rush.clear()
    silent = answers(503) if context.toss() else lambda book: time.sleep(LATE_SECONDS)
    with _failing(context, dict.fromkeys((*STEPS, "balance"), silent)):
        for attempt in range(3):
            began = time.monotonic()
            answer = await traffic.once(port, "/v1/rounds", slip, stranded.token)
            if not answer or answer.body.get("code") != "wallet-unavailable":
                raise Violation(f"a bet on a wallet that is down was answered {answer}")
            if attempt == 2:
                traffic.books.waits["a 503, with the wallet down"].append(time.monotonic() - began)
                if time.monotonic() - began > QUICK_SECONDS:
                    raise Violation("a bet on a wallet that is down was not refused quickly")
        own.book((await own.bet(game, port=port)).body)
    await context.wallet_play_goes_on()


async def void_in_doubt(context: Scene) -> None:
    """A round is voided while its win may be owed, and the void's own transfer is lost too."""
    traffic, player = context.traffic, await context.new_player(context.rig.wallet)
    game = (await traffic.get("/v1/games/baccarat", player.token)).body
    lost = hangs_up(after_booking=context.toss())
    with _failing(context, {"win": lost}):
        round_ = (await player.bet(game)).body
    with _failing(context, {"win": lost, "bet": lost}):
        why = {"reason": "a drill"}
        await traffic.command(f"/v1/rounds/{round_['id']}/void", why, traffic.admin_key)
    await context.wallet_play_goes_on()


async def _spoil(
    context: Scene, fault: Fault, calls: int | None = None, steps: list[str] | None = None
) -> None:
    random, struck, lock = context.random, [], threading.Lock()
    calls, steps = (
        calls or random.randint(1, 4),
        steps or random.sample(STEPS, random.randint(1, 4)),
    )
    ended = threading.Semaphore(0)

    def strike(book: Book) -> tuple[int, bytes] | None:
        with lock:
            struck.append(is_due := len(struck) < calls)
        try:
            return fault(book) if is_due else book()
        finally:
            if is_due:
                ended.release()

    faults: dict[str, Any] = dict.fromkeys(steps, strike)
    if steps == ["rollback"]:
        # Rollbacks are rare unless bets go wrong, so some of those do too.
        faults["bet"] = lambda book: book() if struck or random.random() < 0.7 else None
    await context.rush()
    with _failing(context, faults):
        if not await until(lambda: len(struck) >= calls):
            raise Violation(f"the wallet got no call among {steps}")
    for _ in range(calls):
        await asyncio.to_thread(ended.acquire)


@contextmanager
def _failing(context: Scene, faults: dict[str, Any]) -> Iterator[None]:
    context.rig.wallet.faults = faults
    try:
        yield
    finally:
        context.rig.wallet.mend()
