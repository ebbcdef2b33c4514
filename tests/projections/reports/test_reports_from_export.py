import io
import json
import zipfile

import pytest
import typer

from api.cli.books import report
from api.cli.sources import Source
from api.formats import FORMATS
from api.report_files import ReportWriter
from domain.refusals import BadInput
from infra.config.settings import Config, Settings
from infra.keys.signed_notes import VerifierKey
from projections.crosscheck import check_derived
from projections.models import projector
from projections.reports.catalogue import REPORTS, use_of_player
from tests.support.busy_day import busy_day
from tests.support.processes import pitledger
from tests.support.site import Site, sql

DAYS = {"since": None, "until": None, "period": "ltd"}


def export(config, path):
    assert pitledger("export", "--out", path, config=config).returncode == 0
    return path


def papers(desk, player):
    """Every report, less the time of its making, and a filing."""
    made = {}
    for name in REPORTS:
        whose = player if use_of_player(name) == "required" else None
        desk.write_report(file := io.BytesIO(), name, "json", player=whose, **DAYS)
        made[name] = json.loads(file.getvalue()) | {"made_at": None}
        # This casino has no wallet. The wallets' own tests make that report from an export.
        assert bool(made[name]["rows"]) == (name != "wallet-transfers")
    desk.write_filing(file := io.BytesIO(), "dk", "2026-01-01")
    with zipfile.ZipFile(file) as archive:
        return made | {name: archive.read(name) for name in archive.namelist()}


def test_every_paper_of_a_busy_casino_is_made_again_from_its_export(config, tmp_path, monkeypatch):
    def live():
        follower.catch_up()
        return papers(ReportWriter(follower, site.clock(), 0), player)

    def exported(at):
        with Source(tmp_path / "nothing", log, [], at).open_report_writer() as writer:
            return papers(writer, player)

    settings = Settings(licence="12345", website="casino.example")
    with Site(Config(config.data, settings, config.database_url), background=False) as site:
        follower = site.services.projector
        if config.database_url:
            # As an append that was rolled back does.
            sql(config, "SELECT nextval('events_notification_id_seq') FROM generate_series(1, 9)")
        with monkeypatch.context() as patch:
            patch.setattr(projector, "EVENTS_IN_A_BATCH", 40)
            day = busy_day(site)
        assert check_derived(site.pit.casino, follower.database) == []
        player, position = day.players[0].id, site.pit.casino.head()
        filed = live()
        site.admin.new_player(4321)
        latest = live()
    log = export(config, tmp_path / "log")
    assert filed["liability"]["provisional"] and filed["liability"] != latest["liability"]
    for made in (filed, latest):
        # This reason lies beside the log, so no export holds it.
        (row,) = (r for r in made["significant-events"]["rows"] if r["reason"] == "asked by phone")
        row["reason"] = "(not available)"
    assert exported(position) == filed
    assert exported(None) == latest


@pytest.fixture(scope="module")
def handed_over(shared_site, tmp_path_factory):
    """An export whose last day is 1 January 2026, and the key that signed it."""
    shared_site.admin.new_player(777)
    shared_site.services.projector.catch_up()
    log = export(shared_site.config, tmp_path_factory.mktemp("auditor") / "log")
    return log, shared_site.admin.get("/v1/log/key").text.strip()


def test_an_auditor_needs_only_the_file_and_today_is_the_exports(handed_over):
    log, key = handed_over
    asked = ("report", "liability", "--export", log, "--to", "today", "--json")
    doubted, confirmed = (pitledger(*asked, *more, cwd=log.parent) for more in ((), ("--key", key)))
    (row,) = json.loads(confirmed.stdout)["rows"]
    assert (row["day"], row["closing"]) == ("2026-01-01", 777)
    assert (confirmed.returncode, confirmed.stderr) == (0, "")
    assert doubted.stdout == confirmed.stdout and "signer is unconfirmed" in doubted.stderr
    assert list(log.parent.iterdir()) == [log]


def test_an_export_that_was_changed_exits_1_with_no_report(handed_over, tmp_path):
    forged, out = tmp_path / "forged", tmp_path / "report.csv"
    forged.write_bytes(handed_over[0].read_bytes().replace(b",777", b",999"))
    done = pitledger("report", "liability", "--export", forged, "--out", out)
    assert (done.returncode, done.stdout, out.exists()) == (1, "", False)
    assert "is not as it was signed" in done.stderr and done.stderr.count("\n") == 1


def test_a_cut_tail_or_another_signer_gives_no_report(handed_over, tmp_path, capsys):
    log, key = handed_over
    cut, stranger = tmp_path / "cut", VerifierKey.read(key)._replace(public=bytes(range(32)))
    cut.write_bytes(b"".join(log.read_bytes().splitlines(keepends=True)[:-1]))
    for file, given, told in ((cut, key, "missing"), (log, stranger, "the key that you gave")):
        with (
            pytest.raises(typer.Exit),
            Source(tmp_path, file, [str(given)], None).open_report_writer(),
        ):
            pass
        assert told in capsys.readouterr().err


def test_options_that_cannot_be_met_are_refused(handed_over, tmp_path):
    log, key = handed_over
    for options, told in (
        ({"export": log, "at": 10**30}, "beyond the export"),
        ({"export": log, "at": 1}, "where a command ends"),
        ({"export": log, "out": log}, "overwrite the export"),
        ({"at": 5}, "only with --export"),
        ({"keys": [key]}, "only with --export"),
    ):
        with pytest.raises(BadInput, match=told):
            report("revenue", data=tmp_path, **options)


def test_every_format_is_written_from_an_export(handed_over, tmp_path):
    for form in FORMATS:
        report("journal", until="today", form=form, out=tmp_path / form, export=handed_over[0])
    assert (
        b"7.77" in (tmp_path / "table").read_bytes() and b"777" in (tmp_path / "json").read_bytes()
    )
    assert (tmp_path / "pdf").read_bytes().startswith(b"%PDF") and zipfile.is_zipfile(
        tmp_path / "xlsx"
    )
    assert b"deposit" in (tmp_path / "csv").read_bytes()
