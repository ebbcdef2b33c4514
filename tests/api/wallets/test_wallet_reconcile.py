"""`pitledger wallet reconcile`, on lists made from what a wallet really booked."""

import io
import json
import uuid
from datetime import date

import openpyxl
import pytest

from domain.accounts.transfers import rollback_id
from domain.text import Grounds
from infra.commands.deliveries import deliver_all
from infra.runner.callers import THE_CONSOLE, Call
from infra.spreadsheets.cells import SheetError
from projections.processes.restoring import restore
from projections.wallet_lists.listing import read_listing
from projections.wallet_lists.reconciling import compare
from tests.api.wallets.test_wallet_check import checked
from tests.support.client import ok
from tests.support.processes import pitledger, wait_until
from tests.support.wallet import LOSS, WIN, answers, settled, transfers

DAY = date(2026, 1, 1)
STRANGER = "f" * 32


def booked(wallet):
    return [
        {"id": f"w-{number}", "id_provider": each.id, "type": each.kind, "amount": each.amount}
        | {"account_id": each.account, "currency": "EUR", "round_id": each.round}
        for number, each in enumerate(wallet.ledger.bookings)
    ]


def without(rows, *columns):
    return [{name: row[name] for name in row if name not in columns} for row in rows]


def as_csv(rows):
    return "".join(";".join(map(str, cells)) + "\n" for cells in [rows[0], *map(dict.values, rows)])


def compared(site, rows, *, whole_day=True):
    listing = read_listing(io.BytesIO(as_csv(rows).encode()))
    days = (lambda today: (DAY, DAY)) if whole_day else None
    return compare(site.services.projector, "site", listing, days, site.clock())


def named(site, rows, **options):
    return [(each.kind, each.row) for each in compared(site, rows, **options).differences]


def play(site, wallet):
    """Books a bet, its win of twice as much, and a bet that loses."""
    player = wallet.new_player(site.admin)
    for ranks in (WIN, LOSS):
        settled(site, player, ranks)
        site.clock.advance(minutes=1)
    return player


def fail_a_bet(site, wallet, player, *, after_booking):
    wallet.fail(answers(500, after_booking=after_booking), "bet")
    assert player.bet(1000).status_code == 503
    wallet.mend()
    site.run(deliver_all(site.pit, player.id))
    return wallet.calls("bet")[-1]["transactions"][0]["id_provider"]


def test_each_difference_is_named(site, wallet, hasty_wallet):
    player = play(site, wallet)
    play(site, hasty_wallet)
    bet, win, lost = booked(wallet)
    for kind, change in {
        "other-amount": {"amount": "20,01"},
        "other-type": {"type": "bet"},
        "other-account": {"account_id": "007"},
        "other-currency": {"currency": "USD"},
    }.items():
        assert named(site, [bet, win | change, lost]) == [(kind, 3)]
    assert named(site, [bet, win, lost, win]) == [("listed-twice", 5)]
    assert named(site, [bet, win, lost, booked(hasty_wallet)[0]]) == [("only-in-wallet", 5)]
    assert named(site, [bet, lost]) == [("only-in-ours", None)]
    signed = [bet | {"amount": -10}, win, lost]
    assert named(site, without(signed, "type")) == [("other-type", 4)]
    undone = bet | {
        "id_provider": rollback_id(bet["id_provider"]),
        "type": "rollback",
        "amount": "",
    }
    assert named(site, [bet, win, lost, undone]) == [("only-in-wallet", 5)]

    fail_a_bet(site, wallet, player, after_booking=True)
    assert named(site, booked(wallet)[:-1]) == [("booked-but-rolled-back", 5)]
    wallet.fail(answers(400, b'{"meta": {"api_code": "100"}}', after_booking=True), "bet")
    assert player.bet(1000).status_code == 409
    wallet.mend()
    wallet.fail(answers(500, after_booking=True), "win")
    settled(site, player, WIN)
    assert named(site, booked(wallet)) == [("booked-but-refused", 7), ("booked-but-pending", 9)]


def test_what_is_no_difference(site, wallet):
    player = play(site, wallet)
    fail_a_bet(site, wallet, player, after_booking=True)
    unseen = fail_a_bet(site, wallet, player, after_booking=False)
    wallet.fail(answers(500), "win")
    settled(site, player, WIN)
    [owed] = site.admin.items("/v1/wallet-transfers", state="pending")
    assert named(site, booked(wallet)) == []
    ok(site.admin.post(f"/v1/wallet-transfers/{owed['id']}/settle", {"reason": "paid in cash"}))
    wallet.mend()
    rows = booked(wallet)
    *first, undone, rollback, last = rows
    checked(wallet)
    nothing = rollback | {"id_provider": rollback_id(unseen), "amount": ""}
    for same in (
        booked(wallet),
        [*rows, nothing, nothing | {"id_provider": STRANGER}, nothing | {"type": "finish"}],
        [*first, undone, rollback | {"amount": "", "id_provider": undone["id_provider"]}, last],
        [
            row | {"status": "Rolled back" if row is undone else "ok"}
            for row in (*first, undone, last)
        ],
        [row | {"id_provider": str(uuid.UUID(row["id_provider"])).upper()} for row in rows],
        [row | {"amount": -row["amount"]} if row["type"] == "bet" else row for row in rows],
        [*without(rows, "id", "type", "account_id", "currency"), {"": "Total", "amount": "70"}],
    ):
        comparison = compared(site, same)
        assert comparison.differences == []
        [totals] = comparison.totals
        assert totals.wallet == totals.ours
        assert (totals.ours.debits, totals.ours.credits, totals.ours.rollbacks) == (
            4000,
            2000,
            1000,
        )


def test_without_days_only_the_span_of_the_list_is_compared(site, wallet):
    play(site, wallet)
    play(site, wallet)
    rows = booked(wallet)
    middle = compared(site, rows[2:5], whole_day=False)
    assert (middle.differences, middle.not_compared) == ([], 3)
    assert named(site, [rows[2], rows[5]], whole_day=False) == [("only-in-ours", None)] * 2


def test_an_amount_in_doubt_and_our_own_report_are_refused(site, wallet):
    play(site, wallet)
    bet = booked(wallet)[0]
    for amount, cause in {"1,000": "ambiguous.*--decimal-mark", "10.0001": "decimals"}.items():
        with pytest.raises(SheetError, match=f"row 2, column 'amount': .*{cause}"):
            compared(site, [bet | {"amount": amount}])
    for form in ("csv", "xlsx"):
        report = site.admin.get("/v1/reports/wallet-transfers", period="ltd", format=form)
        with pytest.raises(SheetError, match="Pitledger's own"):
            read_listing(io.BytesIO(report.content))


def restored(site, wallet):
    """Two players whose open rounds a restore voids, so that their refunds are held."""
    players = [wallet.new_player(site.admin) for _ in range(2)]
    for player in players:
        site.deal(player, WIN)
    services = site.services
    call, why = Call(THE_CONSOLE), Grounds("a lost disk")
    site.run(restore(site.pit, call, services.signer, services.projector, why))
    return players


def test_a_held_transfer_is_safe_only_on_evidence(site, wallet):
    def safe(rows):
        held = {each.account: each.is_safe for each in compared(site, rows).held}
        return [held[player.external_id] for player in players]

    players = restored(site, wallet)
    first, second = booked(wallet)
    lost_win = first | {"id_provider": STRANGER, "type": "win"}
    elsewhere = [first, second, lost_win | {"round_id": "e" * 32}]
    assert safe([first, second]) == safe(elsewhere) == [True, True]
    assert safe([second]) == safe([first, second, lost_win]) == [False, True]
    assert safe([first | {"amount": 1}, second]) == [False, True]
    assert safe([first, second, lost_win | {"type": "rollback", "amount": ""}]) == [False, True]
    assert safe([first, second, lost_win | {"round_id": ""}]) == [False, True]
    assert safe(without(elsewhere, "round_id")) == [False, True]
    assert safe(without(elsewhere, "round_id", "account_id")) == [False, False]
    own_ids = [row | {"round_id": f"w{row['round_id']}"} for row in (first, second, lost_win)]
    assert safe(own_ids) == [False, True]


def test_the_command_releases_what_is_safe(site_on_each_store, wallet, tmp_path):
    def run(rows, *more):
        book = openpyxl.Workbook()
        for cells in [["Wallet export"], [], rows[0], *map(dict.values, rows)]:
            book.active.append(list(cells))
        book.save(file := tmp_path / "list.xlsx")
        return pitledger("wallet", "reconcile", "site", file, *more, config=site.config)

    site = site_on_each_store
    (site.config.data / "pitledger.toml").write_text(wallet.toml())
    paid, waiting = restored(site, wallet)
    rows = booked(wallet)
    rows.append(rows[0] | {"id_provider": "\u202elost", "type": "win"})

    dry = run(rows, "--dry-run")
    assert (dry.returncode, dry.stderr) == (1, "")
    assert "Would release: credit of 10.00 EUR" in dry.stdout and "\u202e" not in dry.stdout
    assert "row 6 is a transaction of its round" in dry.stdout
    assert transfers(site, waiting, state="held") == [("credit", "held", 1000)]

    held = json.loads(run(rows, "--json", "--from", DAY).stdout)["held"]
    assert {each["player"]: each["released"] for each in held} == {paid.id: False, waiting.id: True}
    wait_until(lambda: wallet.cents(waiting) == 100_000)
    assert transfers(site, paid, state="held") == [("credit", "held", 1000)]
