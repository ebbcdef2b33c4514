import gc
import os
import signal

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("tests.support")

from infra.config.settings import Config, Settings  # noqa: E402
from tests.support.compiled_sql import share_compiled_statements  # noqa: E402
from tests.support.nginx import NO_NGINX, find_nginx  # noqa: E402
from tests.support.postgres import Postgres, find_binaries  # noqa: E402
from tests.support.promtool import NO_PROMTOOL, find_promtool  # noqa: E402
from tests.support.site import Site  # noqa: E402

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# Tests run side by side, where BLAS threads only get in one another's way.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# As in the `pitledger` command.
gc.set_threshold(20_000, 20, 20)
share_compiled_statements()

# A shell's background job ignores Ctrl-C, and so would every command that a test starts.
if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)

NO_POSTGRES = "PostgreSQL's initdb was not found, so nothing was tested on PostgreSQL"


def pytest_xdist_auto_num_workers():
    """More than there are cores, since tests often wait for a server or a browser."""
    return (os.cpu_count() or 1) + 2


def pytest_terminal_summary(terminalreporter):
    if find_binaries() is None:
        terminalreporter.write_sep("!", f"SKIPPED: {NO_POSTGRES}", yellow=True)
    if find_nginx() is None:
        terminalreporter.write_sep("!", f"SKIPPED: {NO_NGINX}", yellow=True)
    if find_promtool() is None:
        terminalreporter.write_sep("!", f"SKIPPED: {NO_PROMTOOL}", yellow=True)


@pytest.fixture(scope="session")
def postgres_binaries():
    if binaries := find_binaries():
        return binaries
    if os.environ.get("PITLEDGER_TEST_REQUIRE_POSTGRES"):
        pytest.fail(NO_POSTGRES)
    pytest.skip(NO_POSTGRES)


@pytest.fixture(scope="session")
def postgres(postgres_binaries):
    with Postgres(postgres_binaries) as server:
        # It would visit each of the hundreds of databases that tests leave, once a minute.
        server.ask("ALTER SYSTEM SET autovacuum = off")
        server.ask("SELECT pg_reload_conf()")
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def config(request, tmp_path):
    """A casino that does not exist yet, on each store."""
    on_postgres = request.param == "postgres"
    url = request.getfixturevalue("postgres").new_database() if on_postgres else None
    return Config(tmp_path / "data", Settings(), url)


@pytest.fixture
def site(config):
    with Site(config) as running:
        yield running


@pytest.fixture(scope="module")
def shared_site(tmp_path_factory):
    """For tests that do not depend on the store, and keep to their own players."""
    with Site(Config(tmp_path_factory.mktemp("data"), Settings())) as running:
        yield running
