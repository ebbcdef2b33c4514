import pytest

from infra.config.settings import Config, Settings
from tests.support.witnesses import OutsideWitness


@pytest.fixture
def first():
    with OutsideWitness("first") as witness:
        yield witness


@pytest.fixture
def second():
    with OutsideWitness("second") as witness:
        yield witness


@pytest.fixture
def on_sqlite(tmp_path):
    """For tests that do not depend on the store."""
    return Config(tmp_path / "data", Settings())
