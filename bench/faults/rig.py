"""The three setups: what runs, and how it is put back on its feet. Every method blocks."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from bench.faults.disk import Disk
from bench.faults.node import Node
from bench.faults.proxy import Proxy
from infra.config.settings import Config, Settings
from tests.support.postgres import Postgres, find_binaries
from tests.support.processes import wait_until
from tests.support.wallet import Wallet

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
        self._logs = logs
        self._url = None if setup == "sqlite" else self._start_postgres(stack)
        first = self.new_node("1")
        made = first.run("keys", "create", "--role", "admin", "--name", "faults")
        if made.returncode:
            raise RuntimeError(made.stderr)
        self.admin_key = made.stdout.strip()
        self.nodes = [first]
        if setup == "cluster":
            self.nodes += [self.new_node(name, keys_of=first) for name in "23"]
        stack.callback(self._kill_servers)
        with ThreadPoolExecutor() as pool:
            list(pool.map(Node.start, self.nodes))

    def new_node(self, name: str, keys_of: Node | None = None) -> Node:
        url = (
            f"{self._url}&application_name=server-{name}" if self.setup == "cluster" else self._url
        )
        config = Config(self.disk.path / f"server-{name}", Settings(), url)
        node = Node(config, self._logs / f"{self.setup}-{name}.log", self.wallet.toml())
        for key in keys_of.config.data.glob("*.key") if keys_of else ():
            shutil.copy(key, config.data)
        return node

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

    def _start_postgres(self, stack: ExitStack) -> str:
        self.primary = stack.enter_context(Postgres(find_binaries(), self.disk.path))
        if self.setup == "postgres":
            self.proxy = stack.enter_context(Proxy(self.primary.port))
            return f"postgresql://pit@127.0.0.1:{self.proxy.port}/postgres"
        self.standby = Postgres(find_binaries(), self.disk.path)
        stack.callback(self.standby.remove)
        self.standby.follow(self.primary)
        hosts = f"127.0.0.1:{self.primary.port},127.0.0.1:{self.standby.port}"
        return f"postgresql://pit@{hosts}/postgres?target_session_attrs=read-write"

    def _kill_servers(self) -> None:
        for node in self.nodes:
            if hasattr(node, "process"):
                node.kill_all()
