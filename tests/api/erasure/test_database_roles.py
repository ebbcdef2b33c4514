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


def keep_and_erase(server, auditor):
    with Site(server) as site:
        kept, erased = site.admin.new_player(), site.admin.new_player()
        ok(limit(kept, "private"))
        assert ok(erase(site.admin, erased))["erased"] == 1 and told(site, kept) == ["private"]
    # This also finds any earlier text that has gone missing.
    assert reasons(server) == []
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        sql(auditor, "TABLE kept_texts")


@pytest.mark.parametrize("serves_first", [True, False])
def test_a_format_1_database_keeps_texts_from_auditors(cluster, tmp_path, serves_first):  # noqa: F811
    cluster.psql(ROOT / "tests" / "formats" / "roles-1.sql")
    owner, server, auditor = roles(cluster, tmp_path / "data")
    PostgresStore(owner.database_url).close()
    sql(owner, "DROP TABLE kept_texts", RELEASED_GRANTS)
    if serves_first:
        keep_and_erase(server, auditor)
    run(owner, "init-database")
    keep_and_erase(server, auditor)
    if not serves_first:
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            sql(server, "DROP TABLE kept_texts")
        sql(owner, "DROP TABLE kept_texts")
        with pytest.raises(SetupError, match=r"kept_texts is missing.*init-database"), Site(server):
            pass
