"""Narrowing the books to one wallet, so that each operator can be billed."""

import json

from projections.reports.catalogue import REPORTS
from projections.storage.schema import wallet_transfers
from tests.support.client import ok, refused
from tests.support.processes import pitledger
from tests.support.proof import reasons
from tests.support.wallet import LOSS, WIN, settled


def test_each_wallet_has_its_own_rounds_reports_and_figures(
    site_on_each_store, wallet, hasty_wallet, tmp_path
):
    site = site_on_each_store
    players = {
        "site": wallet.new_player(site.admin),
        "hasty": hasty_wallet.new_player(site.admin),
        "own": site.admin.new_player(),
    }
    revenue = {"site": -1000, "hasty": 2000, "own": 4000}
    for name, ggr in revenue.items():
        settled(site, players[name], LOSS if ggr > 0 else WIN, abs(ggr))

    for name, ggr in revenue.items():
        player = players[name].id
        for report in ("revenue", "game-performance", "player-summary"):
            assert [row["ggr"] for row in site.report(report, wallet=name)["rows"]] == [ggr]
        assert [each["player"] for each in site.admin.items("/v1/rounds", wallet=name)] == [player]
        assert [each["id"] for each in site.admin.items("/v1/players", wallet=name)] == [player]
        figures = ok(site.admin.get("/v1/figures", currency="EUR", wallet=name))["totals"]
        assert (figures["ggr"], figures["players"]) == (ggr, 1)
        assert figures["liability"] == (96_000 if name == "own" else 0)
        leaders = ok(site.admin.get("/v1/figures/players", currency="EUR", wallet=name))
        assert [each["player"] for each in leaders["winners"] + leaders["losers"]] == [player]
        for report in REPORTS.keys() - {"statement", "player-file"}:
            rows = site.report(report, wallet=name)["rows"]
            assert {row.get("player", player) for row in rows} <= {player}, report
    assert [row["ggr"] for row in site.report("revenue")["rows"]] == [5000]
    assert ok(site.admin.get("/v1/figures", currency="EUR"))["totals"]["players"] == 3

    books = {
        r["account"]: r["closing"] for r in site.report("trial-balance", wallet="hasty")["rows"]
    }
    assert (books["wallets"], books["total"], "cash" in books) == (2000, 0, False)
    [day] = site.report("liability", wallet="site")["rows"]
    assert (day["from_wallet"], day["to_wallet"], day["closing"]) == (1000, 2000, 0)
    rows = site.report("wallet-transfers", wallet="site")["rows"]
    assert [row["transfer"] for row in rows] == [each.id for each in wallet.ledger.bookings]
    lines = site.report("statement", player=players["site"].id)["rows"]
    assert [line["kind"] for line in lines] == ["from-wallet", "stake", "payout", "to-wallet"]
    assert ok(site.admin.get("/v1/reconciliation"))["reconciled"]

    for path in ("/v1/rounds", "/v1/players", "/v1/reports/revenue", "/v1/wallet-transfers"):
        refused(site.admin.get(path, wallet="sight"), 422)
    days = ("--from", "2026-01-01", "--to", "2026-01-01")
    printed = pitledger("report", "revenue", "--wallet", "hasty", *days, config=site.config)
    assert "GGR 20.00 EUR" in printed.stdout and "wallet hasty" in printed.stdout
    pitledger("export", "--out", export := tmp_path / "log.jsonl", config=site.config, check=True)
    asked = ("wallet-transfers", "--wallet", "site", "--json", "--export", export, *days)
    assert json.loads(pitledger("report", *asked).stdout)["rows"] == rows


def test_verify_finds_a_transfer_that_was_edited_in_the_projections(site, wallet):
    settled(site, wallet.new_player(site.admin), WIN)
    site.services.projector.catch_up()
    with site.services.projector.database.writing() as connection:
        connection.execute(wallet_transfers.update().values(game="another"))
    assert {reason.partition(":")[0] for reason in reasons(site.config)} == {wallet_transfers.name}
    site.services.projector.rebuild()
