from tests.support.client import ok, refused
from tests.support.site import Site


def test_a_key_is_required_and_bounded(shared_site):
    player = shared_site.admin.new_player()
    refused(player.send("POST", "/v1/rounds", json={}), 400, "idempotency-key-missing")
    assert "Idempotency-Key" in refused(player.bet(key="k" * 256), 422)["detail"]
    ok(player.bet(key="k" * 255))


def test_the_first_success_is_given_again_after_the_world_has_moved_on(config):
    with Site(config) as site:
        player = site.admin.new_player()
        seed = site.seed_for(player, "234 789 234")
        bet = player.bet(key="bet", client_seed=seed)
        hit = player.act(ok(bet), "hit", key="hit")
        assert "Idempotent-Replayed" not in bet.headers
        player.finish(ok(hit))
        for _ in range(3):
            player.finish(ok(player.bet()))

    site.clock.advance(hours=24 * 400)
    with Site(config, site.clock, background=False) as site:
        player = site.admin.sign_in(player.id)
        events = len(site.log())
        for first, again in (
            (bet, player.bet(key="bet", client_seed=seed)),
            (hit, player.act(ok(bet), "hit", key="hit")),
        ):
            assert (again.status_code, again.content) == (first.status_code, first.content)
            assert again.headers["Idempotent-Replayed"] == "true"
        assert len(site.log()) == events


def test_another_request_under_the_same_key_is_refused(site):
    admin = site.admin
    player, other = admin.new_player(0), admin.new_player(0)
    ok(admin.pay(player.id, "deposits", 500, key="k", reference="r"))
    for who, direction, amount in (
        (player, "deposits", 501),
        (player, "withdrawals", 500),
        (other, "deposits", 500),
    ):
        reused = admin.pay(who.id, direction, amount, key="k", reference="r")
        refused(reused, 422, "idempotency-key-reused")
    assert (player.account()["balance"], other.account()["balance"]) == (500, 0)


def test_spelling_does_not_make_another_request(shared_site):
    admin = shared_site.admin
    path = f"/v1/players/{admin.new_player(0).id}/deposits"
    ok(admin.post(path, {"amount": 5, "reference": "r"}, key=path))
    again = admin.post(path, {"pending": False, "reference": "r", "amount": 5}, key=path)
    assert (again.status_code, again.headers["Idempotent-Replayed"]) == (201, "true")


def test_keys_are_scoped_to_their_caller(shared_site):
    one, other = shared_site.admin.new_player(), shared_site.admin.new_player()
    assert ok(one.bet(key="k"))["id"] != ok(other.bet(key="k"))["id"]


def test_a_refusal_does_not_use_up_its_key(shared_site):
    player = shared_site.admin.new_player(0)
    refused(player.bet(key="k"), 409, "insufficient-funds")
    ok(shared_site.admin.pay(player.id, "deposits", 1000))
    ok(player.bet(key="k"), 201)
