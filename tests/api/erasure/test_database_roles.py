"""Which of PostgreSQL's roles may make, write and read the table of texts."""

import psycopg
import pytest

from infra.stores.postgres import PostgresStore
from infra.system.errors import SetupError
from tests.infra.deploy.test_deploy import RELEASED_GRANTS, cluster, roles, run  # noqa: F401
from tests.support.client import ok
from tests.support.paths import ROOT
from tests.support.proof import reasons
from tests.support.site import Site, sql
from tests.support.texts import erase, limit, told


def test_a_format_1_database_needs_init_database_and_then_shuts_auditors_out(cluster, tmp_path):  # noqa: F811
    cluster.psql(ROOT / "tests" / "formats" / "roles-1.sql")
    owner, server, auditor = roles(cluster, tmp_path / "data")
    PostgresStore(owner.database_url).close()
    sql(owner, "DROP TABLE kept_texts", RELEASED_GRANTS)
    with pytest.raises(SetupError, match=r"kept_texts is missing.*init-database"), Site(server):
        pass
    assert sql(owner, "SELECT count(*) FROM events") == [(0,)]

    run(owner, "init-database")
    with Site(server) as site:
        kept, erased = site.admin.new_player(), site.admin.new_player()
        ok(limit(kept, "private"))
        assert ok(erase(site.admin, erased))["erased"] == 1 and told(site, kept) == ["private"]
    assert reasons(server) == []
    for role, statement in ((auditor, "TABLE kept_texts"), (server, "DROP TABLE kept_texts")):
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            sql(role, statement)
