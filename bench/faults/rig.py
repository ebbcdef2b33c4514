"""The three setups: what runs, and how it is put back on its feet. Every method blocks."""

import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

from bench.faults.disk import Disk
from bench.faults.node import Node
from bench.faults.outsiders import AnyTimeReceiver
from bench.faults.proxy import Proxy
from bench.features import key_of_the_log, outsiders_settings
from infra.config.settings import Config, Settings
from tests.support.postgres import Postgres, find_binaries
from tests.support.processes import wait_until
from tests.support.wallet import Wallet
from tests.support.witnesses import OutsideWitness

SETUPS = ("sqlite", "postgres", "cluster")
WALLET_TIMEOUT_SECONDS = 1.5


class Rig:
    primary: Postgres
    standby: Postgres
    proxy: Proxy

    def __init__(self, setup: str, logs: Path, stack: ExitStack, may_mount: bool) -> None:
        self.setup = setup
        self.clock_ahead_seconds = 0.0
        self.disk = stack.enter_context(Disk(may_mount))
        self.wallet = stack.enter_context(Wallet(timeout_seconds=WALLET_TIMEOUT_SECONDS))
        self.receiver = stack.enter_context(AnyTimeReceiver())
        self.witness = stack.enter_context(OutsideWitness("outside"))
        # In the cluster: each server's way to each database, and the way to each from its standby.
        self.links: dict[tuple[Node, Postgres], Proxy] = {}
        self.replication: dict[Postgres, Proxy] = {}
        self._logs, self._stack = logs, stack
        self._url = None if setup == "sqlite" else self._start_postgres(stack)
        first = self.new_node("1")
        made = first.run("keys", "create", "--role", "admin", "--name", "faults")
        if made.returncode:
            raise RuntimeError(made.stderr)
        self.admin_key = made.stdout.strip()
        self.witness.trust(key_of_the_log(first.config))
        self.nodes = [first]
        if setup == "cluster":
            self.nodes += [self.new_node(name, keys_of=first) for name in "23"]
        stack.callback(self._kill_servers)
        with ThreadPoolExecutor() as pool:
            list(pool.map(Node.start, self.nodes))

    def new_node(self, name: str, keys_of: Node | None = None) -> Node:
        url, links = self._url, {}
        if self.setup == "cluster":
            links = {each: self._stack.enter_context(Proxy(each.port)) for each in self.replication}
            hosts = ",".join(f"127.0.0.1:{link.port}" for link in links.values())
            options = f"target_session_attrs=read-write&application_name=server-{name}"
            url = f"postgresql://pit@{hosts}/postgres?{options}"
        config = Config(self.disk.path / f"server-{name}", Settings(), url)
        settings = self.wallet.toml() + outsiders_settings(self.receiver.url, [], self.witness)
        node = Node(config, self._logs / f"{self.setup}-{name}.log", settings)
        self.links |= {(node, database): link for database, link in links.items()}
        for key in keys_of.config.data.glob("*.key") if keys_of else ():
            shutil.copy(key, config.data)
        return node

    def links_of(self, node: Node) -> list[Proxy]:
        return [self.links[node, database] for database in self.replication]

    @contextmanager
    def split(self, *links: Proxy) -> Iterator[None]:
        for link in links:
            link.is_whole.clear()
        try:
            yield
        finally:
            for link in links:
                link.is_whole.set()

    def add_standby(self) -> None:
        self.standby.follow(self.primary, self.replication[self.primary].port)

    def promote_standby(self) -> None:
        self.primary.stop()
        self.standby.promote()
        self.primary, self.standby = self.standby, self.primary

    def revive_postgres(self) -> None:
        """PostgreSQL gives up when there is no room for its write-ahead log."""

        def is_back() -> bool:
            if not self.primary.is_running():
                self.primary.start()
            return self.primary.answers()

        wait_until(is_back)

    def _start_postgres(self, stack: ExitStack) -> str | None:
        """Returns the URL, unless each server has its own."""
        self.primary = stack.enter_context(Postgres(find_binaries(), self.disk.path))
        if self.setup == "postgres":
            self.proxy = stack.enter_context(Proxy(self.primary.port))
            return f"postgresql://pit@127.0.0.1:{self.proxy.port}/postgres"
        self.standby = Postgres(find_binaries(), self.disk.path)
        stack.callback(self.standby.remove)
        for each in (self.primary, self.standby):
            self.replication[each] = stack.enter_context(Proxy(each.port))
        self.add_standby()
        return None

    def _kill_servers(self) -> None:
        for node in self.nodes:
            if hasattr(node, "process"):
                node.kill_all()
