from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from domain.desk import approval
from infra.config.settings import Config, Settings
from tests.support.client import Staff, ok, refused
from tests.support.desk import LOSS, WHY, WIN, played, second_admin
from tests.support.metrics import scrape
from tests.support.proof import reasons
from tests.support.site import Site
from tests.support.wallet import Wallet

APPROVALS = {"adjustment_over": 100_000}


@pytest.fixture
def site(config):
    with Site(replace(config, settings=Settings(approvals=APPROVALS))) as running:
        yield running


def asked(response):
    return f"/v1/approvals/{ok(response, 202)['approval']['id']}"


def adjust(staff, player, amount, key=None):
    return staff.post(f"/v1/players/{player.id}/adjustments", WHY | {"amount": amount}, key)


def test_a_large_adjustment_moves_once_and_only_when_a_second_person_approves(site):
    admin, other, player = site.admin, second_admin(site), site.admin.new_player(0)
    path = asked(adjust(admin, player, 100_001, "once"))
    assert asked(adjust(admin, player, 100_001, "once")) == path
    refused(admin.post(f"{path}/approve"), 403, "own-request")
    assert player.account()["balance"] == 0
    [waiting] = admin.items("/v1/approvals", status="pending")
    assert (waiting["kind"], waiting["amount"], waiting["currency"]) == (
        "adjustment",
        100_001,
        "EUR",
    )

    with ThreadPoolExecutor(4) as pool:
        answers = pool.map(lambda _: other.post(f"{path}/approve").status_code, range(4))
    assert sorted(answers) == [200, 409, 409, 409] and player.account()["balance"] == 100_001
    [done] = admin.items("/v1/audit", command="account.adjust")
    assert [each["kind"] for each in done["changes"]] == ["approval-granted", "adjustment"]
    assert reasons(site.config) == []


def test_split_adjustments_count_together_across_a_persons_accounts(site):
    admin, (first, second) = site.admin, [site.admin.new_player() for _ in range(2)]
    for each in (first, second):
        ok(admin.send("PUT", f"/v1/players/{each.id}/person", json={"person": "p"}))
    ok(adjust(admin, first, 60_000), 201)
    ok(adjust(second_admin(site), second, -40_000), 201)
    asked(adjust(admin, first, 1))
    ok(adjust(admin, admin.new_player(), 100_000), 201)
    site.clock.advance(hours=24)
    ok(adjust(admin, first, 100_000), 201)


def test_a_command_is_checked_when_it_is_asked_for_and_again_when_it_is_approved(site):
    admin, other, player = site.admin, second_admin(site), site.admin.new_player(150_000)
    refused(adjust(admin, player, -150_001), 409, "insufficient-funds")
    path = asked(adjust(admin, player, -150_000))
    ok(admin.pay(player.id, "withdrawals", 1))
    refused(other.post(f"{path}/approve"), 409, "insufficient-funds")
    assert ok(admin.post(f"{path}/reject", WHY))["status"] == "rejected"
    refused(other.post(f"{path}/approve"), 409, "approval-ended")

    path = asked(adjust(other, player, 200_000))
    ok(admin.send("DELETE", f"/v1/keys/{ok(other.get('/v1/me'))['id']}"))
    refused(admin.post(f"{path}/approve"), 409, "key-revoked")


def test_keys_with_a_common_maker_are_one_person(site):
    root, other, player = site.admin, second_admin(site), site.admin.new_player()

    def made_by(maker):
        response = maker.post("/v1/keys", {"role": "admin", "name": "made"})
        made = Staff(root.http, response.json()["key"])
        refused(made.get("/v1/me"), 401)
        ok(other.post(f"{asked(response)}/approve"))
        return made

    child, sibling = made_by(root), made_by(root)
    grandchild = made_by(child)
    path = asked(adjust(grandchild, player, 200_000))
    for same in (root, child, sibling, grandchild):
        refused(same.post(f"{path}/approve"), 403, "own-request")
    ok(other.post(f"{path}/approve"))
    ok(root.post("/v1/keys", {"role": "support", "name": "needs none"}), 201)
    assert reasons(site.config) == []


def test_voids_write_offs_exclusions_and_transfers_wait_too(tmp_path):
    with (
        Wallet() as wallet,
        Site(Config(tmp_path, Settings(approvals=APPROVALS, wallets=wallet.settings()))) as site,
    ):
        admin, other, player = site.admin, second_admin(site), site.admin.new_player(1000)
        own = f"/v1/players/{player.id}"

        def changes_when_approved(path, look, body=WHY):
            before = look()
            waiting = asked(admin.post(path, body))
            assert look() == before
            ok(other.post(f"{waiting}/approve"))
            assert look() != before

        won = played(site, player, WIN)
        played(site, player, LOSS, 2000)
        changes_when_approved(f"/v1/rounds/{won['id']}/void", player.account)
        changes_when_approved(
            f"{own}/debt", player.account, WHY | {"how": "write-off", "amount": 1}
        )
        for verb, hours in (("withdraw", 0), ("end", 185 * 24)):
            ok(admin.post(f"{own}/exclusions", {"indefinite": True}))
            site.clock.advance(hours=hours)
            changes_when_approved(
                f"{own}/exclusions/{verb}", lambda: admin.items(f"{own}/exclusions")
            )

        customer = wallet.new_player(admin)
        dealt = site.deal(customer, WIN)
        wallet.ledger.blocked.add(customer.external_id)
        customer.finish(dealt)
        [stuck] = admin.items("/v1/wallet-transfers", stuck=True)
        changes_when_approved(f"/v1/wallet-transfers/{stuck['id']}/settle", customer.account)
        assert reasons(site.config) == []


def test_the_verifier_finds_a_request_that_its_own_maker_approved(site, monkeypatch):
    path = asked(adjust(site.admin, site.admin.new_player(), 200_000))
    monkeypatch.setattr(approval, "grant", lambda _, by, *__: [approval.ApprovalGranted(by, None)])
    ok(site.admin.post(f"{path}/approve"))
    assert reasons(site.config) == ["the request was approved by the person who made it"]


def test_an_approvers_reason_is_recorded(site):
    path = asked(adjust(site.admin, site.admin.new_player(), 200_000))
    done = ok(second_admin(site).post(f"{path}/approve", {"reason": "Seen the ticket"}))
    [told] = site.admin.items("/v1/significant-events", kind="approval-granted")
    assert done["approval_reason"] == told["reason"] == "Seen the ticket"


def test_the_metrics_say_what_waits_and_for_how_long(site):
    player = site.admin.new_player()
    ended, _ = (asked(adjust(site.admin, player, 200_000)) for _ in range(2))
    ok(site.admin.post(f"{ended}/reject"))
    for kind in ("note", "aml.suspicion"):
        site.clock.advance(minutes=1)
        ok(site.admin.post("/v1/cases", {"player": player.id, "kind": kind}), 201)
    site.services.projector.catch_up()
    found = scrape(site.admin.http)
    names = ("approvals_pending", "approvals_lag_seconds", "cases_open", "cases_lag_seconds")
    assert [found[name,] for name in names] == [1, 120, 2, 60]
