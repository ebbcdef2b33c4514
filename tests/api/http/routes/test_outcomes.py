"""One account of a round, the same in its view, story, list, statement and replay."""

from tests.api.http.routes.test_tables import Table
from tests.support.client import ok, refused
from tests.support.processes import pitledger


def outcome(site, round_, player):
    """As the player is told it, after checking that staff and the list are told the same."""
    path = f"/v1/rounds/{round_['id']}"
    told = ok(player.get(path))["outcome"]
    assert told == ok(site.admin.get(f"{path}/story", player=player.id))["outcome"]
    site.services.projector.catch_up()
    [listed] = [each for each in player.items("/v1/rounds") if each["id"] == round_["id"]]
    assert listed["outcome_text"].endswith(told["lines"][-1].split(": ")[-1])
    return told


def statement(site, player):
    rows = site.report("statement", player=player.id)["rows"]
    return [(row["kind"], row["outcome"]) for row in rows if row["kind"] != "deposit"]


def test_a_time_out_and_a_departure_read_differently_everywhere(site):
    slow, leaver, stayer = (site.admin.new_player() for _ in range(3))
    table = Table(site, slow, leaver, stayer)
    round_ = table.deal(slow, leaver, stayer)
    assert round_["outcome"] is None
    ok(table.post(leaver, "leave"))
    table.wait(31)
    round_ = table.look(stayer)["round"]
    ended = ok(stayer.act(round_, "stand", key="last"))
    assert ok(stayer.act(round_, "stand", key="last")) == ended

    timed_out = outcome(site, round_, slow)
    assert timed_out == table.look(slow)["round"]["outcome"]
    assert timed_out["lines"][1:] == ["Timed out (30 seconds allowed): the house chose to stand"]
    assert outcome(site, round_, leaver)["lines"][1:] == [
        "Left the table: the house chose to stand"
    ]
    assert outcome(site, round_, stayer) == ended["outcome"]
    assert [line[:5] for line in ended["outcome"]["lines"]] == ["Box 3"]
    seats = ok(stayer.get(f"/v1/rounds/{round_['id']}/story"))["seats"]
    assert [seat["outcome"] for seat in seats] == [None, None, ended["outcome"]]

    ok(table.post(leaver, "join"))
    ok(table.post(slow, "leave"))
    ok(table.post(onlooker := site.admin.new_player(), "join"))
    assert table.look(onlooker)["round"]["outcome"]["headline"] == "Sat this round out"
    printed = pitledger("replay", round_["id"], config=site.config, check=True).stdout
    assert f"Seat 1: {timed_out['headline']}" in printed and "Left the table" in printed


def test_at_a_private_table_a_departure_is_not_an_abandoned_round(site):
    leaver, sleeper, alone = (site.admin.new_player() for _ in range(3))
    tables = [Table(site, player, kind="private") for player in (leaver, sleeper)]
    left, slept, solo = tables[0].deal(leaver), tables[1].deal(sleeper), site.deal(alone)
    ok(tables[0].post(leaver, "leave"))
    tables[1].wait(site.config.settings.round_timeout_seconds)
    leaver, sleeper, alone = (site.admin.sign_in(each.id) for each in (leaver, sleeper, alone))
    ok(tables[1].post(sleeper, "leave"))
    assert outcome(site, left, leaver)["lines"][1].startswith("Left the table")
    for round_, player in ((slept, sleeper), (solo, alone)):
        assert outcome(site, round_, player)["lines"][1].startswith("Abandoned (no move for ")


def test_a_void_does_what_its_preview_said_and_the_statement_keeps_the_play(site):
    player = site.admin.new_player(3000)
    player.finish(site.deal(player, "T T 8 T"))
    won = site.deal(player, "A 9 T 9")
    ok(site.admin.pay(player.id, "withdrawals", 3100))
    path = f"/v1/rounds/{won['id']}/void"
    refused(player.get(path), 403)
    [effect] = ok(site.admin.get(path))["players"]
    figures = [effect[name] for name in ("returned", "taken_back", "debt", "balance")]
    assert figures == [1000, 2500, 1100, 0] and player.account()["balance"] == 400

    voided = ok(site.admin.post(path, {"reason": "not for the player"}, key="void"))
    assert (player.account()["debt"], voided["balance"]) == (1100, 0)
    assert voided["outcome"] == outcome(site, won, player)
    assert voided["outcome"]["lines"][-1].endswith("left a debt of 11.00 EUR")
    refused(site.admin.get(path), 409, "round-voided")

    ok(site.admin.pay(player.id, "deposits", 5000))
    assert ok(site.admin.post(path, {"reason": "not for the player"}, key="void")) == voided
    ok(site.admin.post(f"/v1/rounds/{site.deal(player)['id']}/void", {"reason": "stuck"}))
    assert statement(site, player) == [
        ("stake", "Box 1 lost: 18 against the dealer's 20"),
        ("stake", None),
        ("payout", "Box 1 won: blackjack, 3:2"),
        ("withdrawal-requested", None),
        ("correction", ". ".join(["Voided", *voided["outcome"]["lines"]])),
        ("stake", None),
        ("void", "Voided. The stake of 10.00 EUR was returned"),
    ]
    printed = pitledger("replay", won["id"], config=site.config, check=True).stdout
    for words in (voided["outcome"]["headline"], *voided["outcome"]["lines"]):
        assert words in " ".join(printed.split())
