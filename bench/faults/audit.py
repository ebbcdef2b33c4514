"""Holds the store to the clients' books, once play has ended. Each check yields its violations."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from typing import Any

import httpx

from bench.faults.books import Books
from bench.faults.node import Node
from bench.faults.outsiders import check_webhook, check_witness
from bench.faults.rig import Rig
from bench.faults.traffic import KEY_PREFIX
from bench.faults.wallet_audit import check_wallet
from domain.command import CommandRecorded
from domain.events import Event
from domain.house.logbook import AlarmRaised, LogVerified
from domain.proof.leaves import read_leaf
from domain.proof.merkle import Frontier, leaf_hash
from infra.keys.checkpoints import Checkpoint
from infra.stores.casino import Casino
from tests.support.client import Staff
from tests.support.processes import wait_until

# A signer that cannot write its file says so, and goes on when it can. The log is not in doubt.
_NO_ROOM = ("No space left on device", "File too large")
_WALLET_STEPS = ("wallet.intend", "wallet.refuse", "wallet.roll_back", "wallet.deliver")


def audit(rig: Rig, books: Books) -> list[str]:
    return [*check_books(rig, books), *check_store(rig.nodes[0])]


def check_books(rig: Rig, books: Books) -> Iterator[str]:
    alarms = set(books.alarms)
    for node in rig.nodes:
        yield from _ask(node, rig.admin_key, books)
        for line in _logged(node):
            if line.get("status") == 500:
                yield f"{node.log.name} has a 500: {line}"
            elif line.get("event") == "the signer has stopped":
                alarms.add(str(line["cause"]))
    yield from check_wallet(rig.wallet, books)
    staff = Staff.at(rig.nodes[0].url, rig.admin_key)
    with staff.http:
        yield from check_webhook(rig.receiver, staff)
        yield from check_witness(rig.witness, staff, books)
    leaves = _leaves(rig.nodes[0])
    events = [read_leaf(leaf).event for leaf in leaves]
    yield from _check_commands(events, books)
    yield from _check_checkpoints(leaves, books.checkpoints)
    for event in events:
        if isinstance(event, AlarmRaised):
            alarms.add(event.reason)
        elif isinstance(event, LogVerified) and event.failures:
            yield f"a daily verification failed: {event.first_failure}"
    for alarm in alarms:
        if not (rig.disk.was_full and alarm.endswith(_NO_ROOM)):
            yield f"a signer's alarm: {alarm}"


def check_store(node: Node) -> Iterator[str]:
    if (verified := node.run("verify", "--jobs", "1")).returncode:
        yield f"verify failed: {verified.stdout}{verified.stderr}"
    made = node.run("report", "reconciliation", "--from", node.first_day, "--format", "json")
    if made.returncode or {row["result"] for row in json.loads(made.stdout)["rows"]} != {"ok"}:
        yield f"the reconciliation failed: {made.stdout}{made.stderr}"


def _ask(node: Node, admin_key: str, books: Books) -> Iterator[str]:
    headers = {"Authorization": f"Bearer {admin_key}"}
    with httpx.Client(base_url=node.url, headers=headers, trust_env=False, timeout=90) as http:

        def read(path: str) -> Any:
            return wait_until(
                lambda: (answer := http.get(path)).status_code != 503 and answer
            ).json()

        try:
            wait_until(lambda: not read("/v1/wallet-transfers?state=pending")["items"])
        except TimeoutError:
            yield "some transfers never reached the wallet"
        for player, own in books.balances.items():
            if (found := read(f"/v1/players/{player}").get("balance")) != own:
                yield f"player {player} has a balance of {found}, and counted {own}"
        if alarm := read("/v1/log")["alarm"]:
            yield f"a signer is still stopped: {alarm}"


def _logged(node: Node) -> Iterator[dict[str, object]]:
    for line in node.log.read_text(errors="replace").splitlines():
        # A line may have been cut short by a kill.
        with suppress(ValueError):
            yield dict(json.loads(line))


def _leaves(node: Node) -> list[bytes]:
    leaves, position = [], 0
    with closing(Casino.open(node.config, create=False)) as casino:
        while page := casino.read_leaves(position, 10_000):
            leaves += [leaf for _, leaf in page]
            position = page[-1][0]
    return leaves


def _check_commands(events: Iterable[Event], books: Books) -> Iterator[str]:
    logged = Counter(
        event.request_id
        for event in events
        if isinstance(event, CommandRecorded) and event.request_id.startswith(KEY_PREFIX)
        # Each try of a request records its calls to the wallet under the request's id.
        if event.name not in _WALLET_STEPS
    )
    for key in books.acknowledged:
        if logged[key] != 1:
            yield f"{key} was acknowledged, and is in the log {logged[key]} times"
    for key in logged.keys() - books.acknowledged:
        yield f"{key} is in the log, and was {'refused' if key in books.refused else 'unanswered'}"


def _check_checkpoints(leaves: Sequence[bytes], notes: Iterable[str]) -> Iterator[str]:
    tree = Frontier()
    for _, size, root in sorted(map(Checkpoint.read, notes), key=lambda seen: seen.size):
        for leaf in leaves[tree.size : size]:
            tree.add(leaf_hash(leaf))
        if (tree.size, tree.root()) != (size, root):
            yield f"the log does not extend the checkpoint of {size} entries"
