import io

from pypdf import PdfReader

from tests.support.client import ok, refused
from tests.support.desk import LOSS, OPEN, cases_of, played
from tests.support.site import forge


def file_of(site, player, **query):
    answer = site.admin.get(
        "/v1/reports/player-file", player=player.id, to="today", format="pdf", **query
    )
    assert answer.status_code == 200, answer.text
    return " ".join(
        " ".join(page.extract_text().split())
        for page in PdfReader(io.BytesIO(answer.content)).pages
    )


def test_the_file_shows_a_player_whole_and_nobody_else(site):
    admin = site.admin
    player, neighbour, twin = admin.new_player(300_000), admin.new_player(), admin.new_player()
    table = ok(neighbour.post("/v1/tables", {"game": "blackjack-four-deck", "kind": "public"}))
    path = f"/v1/tables/{table['id']}"
    ok(player.post(f"{path}/join"))
    for each, amount in ((neighbour, 7700), (player, 1200)):
        ok(each.post(f"{path}/bet", {"amount": amount, "client_seed": f"seed-{amount}"}))
    site.clock.advance(minutes=1)
    for _ in range(5):
        site.run_timers()
        site.clock.advance(seconds=31)
    [shared] = admin.items("/v1/rounds", player=player.id)
    lost = played(site, player, LOSS)
    own = f"/v1/players/{player.id}"
    ok(player.send("PUT", f"{own}/limits", json={"kind": "loss", "period": "day", "amount": 5000}))
    for each in (player, twin):
        ok(admin.send("PUT", f"/v1/players/{each.id}/person", json={"person": "p"}))
    ok(admin.post(f"/v1/players/{twin.id}/exclusions", {"days": 30, "reason": "laundering"}))
    cases = cases_of(site, player)
    assert any(each["kind"].startswith("aml.") for each in cases)

    text = file_of(site, player)
    for wanted in (
        "loss limit for a day none 50.00 EUR",
        "as on another account",
        "Lost 10.00 EUR",
    ):
        assert wanted in text
    assert text.count("Verdict: VERIFIED") == 2 and shared["id"] in text
    cards = [card for hand in lost["hands"] for card in hand["cards"]]
    assert all(card in text.partition(f"round {lost['id']}")[2] for card in cards)
    for secret in (
        neighbour.id,
        twin.id,
        *(each["id"] for each in cases),
        "aml",
        "launder",
        "77.00",
        "seed-77",
        "hand 1",
    ):
        assert secret not in text.partition(f"round {lost['id']}")[0]
    assert file_of(site, player, rounds=lost["id"].upper()).count("Verdict") == 1

    theirs = played(site, neighbour, LOSS)["id"]
    for whose, round_ in (
        (player, theirs),
        (player, "x"),
        (neighbour, site.deal(neighbour, OPEN)["id"]),
    ):
        refused(admin.get("/v1/reports/player-file", player=whose.id, rounds=round_), 422)
    refused(admin.with_role("support").get("/v1/reports/player-file", player=player.id), 403)


def test_a_round_that_was_changed_is_not_verified(site):
    player = site.admin.new_player()
    round_ = played(site, player, LOSS)
    site.report("revenue")
    card = round_["hands"][0]["cards"][0]
    forge(site.config, round_["id"], 4, lambda state: state.replace(card, "2c"))
    assert "Verdict: NOT VERIFIED" in file_of(site, player)
