import pytest

from tests.support.client import ok, refused


def money(player):
    account = player.account()
    return account["balance"], account["pending_deposits"], account["pending_withdrawals"]


@pytest.mark.parametrize(
    ("direction", "ending", "while_pending", "afterwards"),
    [
        ("deposits", "confirm", (1000, 300, 0), (1300, 0, 0)),
        ("deposits", "cancel", (1000, 300, 0), (1000, 0, 0)),
        ("withdrawals", "confirm", (700, 0, 300), (700, 0, 0)),
        ("withdrawals", "cancel", (700, 0, 300), (1000, 0, 0)),
    ],
)
def test_a_pending_payment_ends_once(shared_site, direction, ending, while_pending, afterwards):
    admin = shared_site.admin
    player = admin.new_player(1000)
    pending = ok(admin.pay(player.id, direction, 300, pending=True), 201)
    assert (pending["status"], money(player)) == ("pending", while_pending)

    ended = ok(admin.post(f"/v1/payments/{pending['id']}/{ending}"), 200)
    assert ended["status"] == {"confirm": "confirmed", "cancel": "cancelled"}[ending]
    for again in ("confirm", "cancel"):
        refused(admin.post(f"/v1/payments/{pending['id']}/{again}"), 409, "payment-ended")
    assert money(player) == afterwards
    assert ok(player.get(f"/v1/payments/{pending['id']}")) == ended
    assert player.items("/v1/payments")[0] | {"balance": afterwards[0]} == ended


def test_held_or_staked_money_cannot_be_spent_again(shared_site):
    admin = shared_site.admin
    player = admin.new_player(2000)
    ok(admin.pay(player.id, "withdrawals", 1000, pending=True))
    refused(player.bet(1100), 409, "insufficient-funds")
    shared_site.deal(player)
    refused(admin.pay(player.id, "withdrawals", 1), 409, "insufficient-funds")


def test_a_reference_moves_money_once_for_each_player_and_direction(site):
    admin = site.admin
    player, other = admin.new_player(0), admin.new_player(0)
    first = ok(admin.pay(player.id, "deposits", 500, reference="r"), 201)
    assert ok(admin.pay(player.id, "deposits", 500, reference="r"), 200) == first
    refused(admin.pay(player.id, "deposits", 501, reference="r"), 409, "reference-used")
    ok(admin.pay(player.id, "withdrawals", 200, reference="r"), 201)
    ok(admin.pay(other.id, "deposits", 500, reference="r"), 201)
    assert (money(player)[0], money(other)[0]) == (300, 500)


def test_a_refused_payment_does_not_use_up_its_reference(shared_site):
    player = shared_site.admin.new_player(100)
    refused(shared_site.admin.pay(player.id, "withdrawals", 200, reference="r"), 409)
    ok(shared_site.admin.pay(player.id, "withdrawals", 100, reference="r"), 201)


def test_a_reference_stays_text(site):
    player, reference = site.admin.new_player(0), "=1+1 <b>'\"; --%_\\N \\ 払込 🂡"
    ok(site.admin.pay(player.id, "deposits", 1, reference=reference))
    assert [p["reference"] for p in player.items("/v1/payments", reference=reference)] == [
        reference
    ]
