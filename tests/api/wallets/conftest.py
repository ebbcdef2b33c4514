from dataclasses import replace

import pytest

from infra.config.settings import Config, Settings
from tests.support.proof import reasons
from tests.support.site import Site
from tests.support.wallet import Wallet


@pytest.fixture
def wallet():
    with Wallet() as running:
        yield running


@pytest.fixture
def hasty_wallet():
    with Wallet("hasty", timeout_seconds=0.4) as running:
        yield running


def checked_site(config, *wallets):
    """Whatever a test did, the log must verify afterwards and the books must reconcile."""
    sections = {name: each for wallet in wallets for name, each in wallet.settings().items()}
    config = replace(config, settings=Settings(wallets=sections))
    with Site(config) as site:
        yield site
        for wallet in (None, "own", *sections):
            rows = site.report("reconciliation", **{"wallet": wallet} if wallet else {})["rows"]
            assert [row for row in rows if row["result"] != "ok"] == []
    assert reasons(config) == []


@pytest.fixture
def site(tmp_path, wallet, hasty_wallet):
    yield from checked_site(Config(tmp_path / "data", Settings()), wallet, hasty_wallet)


@pytest.fixture
def site_on_each_store(config, wallet, hasty_wallet):
    yield from checked_site(config, wallet, hasty_wallet)
