import hashlib
from itertools import islice
from types import SimpleNamespace

from playwright.sync_api import expect

from domain.games.shuffle import commitment_to, shuffled_shoe
from tests.support.play_page import AN_OPEN_ROUND, AtPlay

FAIRNESS = "await import('/static/felt/fairness.js')"
ANOTHER_SEED = bytes(range(32))


def test_the_browser_shuffles_as_the_server_does(visit):
    page = visit("/play")
    for decks, client_seed in [(1, "abc"), (4, "a,B_2,c-3"), (6, "z" * 64), (8, "0")]:
        seed = hashlib.sha256(client_seed.encode()).digest()
        shoe = {"serverSeed": seed.hex(), "clientSeed": client_seed, "decks": decks}
        drawn = page.evaluate(
            f"async (shoe) => ({FAIRNESS}).drawCards(shoe)", shoe | {"count": 52 * decks}
        )
        assert drawn == list(shuffled_shoe(seed, client_seed, decks))

    # No seed that a test could find comes upon a word that has to be discarded.
    draw = f"async (words) => ({FAIRNESS}).uniform(words.values(), 52)"
    ceiling = 2**32 - 2**32 % 52
    assert page.evaluate(draw, [ceiling, 2**32 - 1, 7]) == 7
    assert page.evaluate(draw, [ceiling - 1, 7]) == 51


def test_each_bet_echoes_the_commitment_on_show_with_a_new_seed(visit, site):
    at = AtPlay(visit, site).choose("baccarat")
    seeds = set()
    for _ in range(2):
        at.bet(5, "Tie")
        commitment = at.player.account()["commitment"]
        expect(at.fairness).to_contain_text(commitment)
        at.press("Deal")
        fairness = at.expect_verified()["fairness"]
        assert fairness["commitment"] == commitment
        seeds.add(fairness["client_seed"])
    assert [len(seed) for seed in seeds] == [32, 32]


def test_a_seed_of_the_players_own_serves_one_round_alone_or_at_a_table(visit, site):
    at = AtPlay(visit, site).choose("baccarat")
    field = at.page.get_by_label("Client seed")
    at.press("Your seed")
    for refused in ("two words", "a,b", "é", "z" * 65):
        field.fill(refused)
        expect(at.button("Use for the next bet")).to_be_disabled()
    field.fill("z" * 64)
    at.press("Use for the next bet", "Bet on Tie", "Deal")
    assert at.expect_verified()["fairness"]["client_seed"] == "z" * 64
    expect(at.button("Your seed")).to_contain_text("random")

    at.page.get_by_role("link", name="Lobby").click()
    at.press("New private table")
    at.chip(5)
    at.press("Clear Bet", "Your seed")
    seed = site.seed_for(SimpleNamespace(id=at.player.account()["table"]), AN_OPEN_ROUND, decks=4)
    field.fill(seed)
    at.press("Use for the next bet")
    at.chip(5)
    at.press("Deal", "Stand")
    assert at.expect_verified()["fairness"]["client_seed"] == seed


def redeal(round_, server_seed, client_seed):
    """A baccarat round that agrees with itself in every way, under other seeds."""
    cards = list(islice(shuffled_shoe(server_seed, client_seed, 8), 4))
    round_["cards"] = cards
    round_["hands"][0]["cards"], round_["hands"][1]["cards"] = cards[::2], cards[1::2]
    round_["fairness"] |= {
        "server_seed": server_seed.hex(),
        "commitment": commitment_to(server_seed),
        "client_seed": client_seed,
    }


def with_another_server_seed(round_):
    redeal(round_, ANOTHER_SEED, round_["fairness"]["client_seed"])


def with_another_client_seed(round_):
    redeal(round_, bytes.fromhex(round_["fairness"]["server_seed"]), "the-houses-own")


def with_another_card_in_a_hand(round_):
    spare = next(rank + "s" for rank in "2345678" if rank + "s" not in round_["cards"])
    round_["hands"][0]["cards"][0] = spare


def with_no_seed(round_):
    round_["fairness"]["server_seed"] = None


def alter(page, path, change):
    def on_its_way(route):
        answer = route.fetch().json()
        change(answer)
        route.fulfill(json=answer)

    page.route(path, on_its_way, times=1)


def test_an_answer_that_was_altered_fails_the_check_loudly(visit, site):
    at = AtPlay(visit, site).choose("baccarat")
    for change, reason in [
        (with_another_server_seed, "not the one that the server committed to"),
        (with_another_client_seed, "but the seeds give"),
        (with_another_card_in_a_hand, "which was not drawn"),
        (with_no_seed, "did not reveal its seed"),
    ]:
        alter(at.page, "**/v1/rounds", change)
        at.bet(5, "Tie")
        at.press("Deal")
        expect(at.fairness).to_contain_text("Check failed")
        expect(at.page.get_by_role("alert")).to_contain_text(reason)
        at.press("Dismiss")


def test_a_card_that_changes_during_the_round_fails_it_for_good(visit, site):
    def with_a_two_first(round_):
        round_["cards"][0] = round_["hands"][0]["cards"][0] = "2c"

    at = AtPlay(visit, site)
    alter(at.page, "**/v1/rounds", with_a_two_first)
    at.start_blackjack()
    at.press("Stand")
    expect(at.page.get_by_role("alert")).to_contain_text("Card 1 changed after it was shown")
    at.page.reload()
    expect(at.page.get_by_role("alert")).to_contain_text("A round failed the fairness check")


def test_a_round_whose_bet_this_tab_did_not_see_is_not_called_verified(visit, site):
    player = site.admin.new_player()
    site.deal(player)
    at = AtPlay(visit, site, player)
    at.press("Stand")
    expect(at.fairness).to_contain_text("Not verified The cards follow from the seeds, but")


def test_a_browser_without_a_secure_context_says_that_it_cannot_check(visit, site):
    at = AtPlay(visit, site).choose("baccarat")
    at.page.evaluate("delete Crypto.prototype.subtle")
    at.bet(5, "Tie")
    at.press("Deal")
    expect(at.fairness).to_contain_text("Not verified This browser can check a round only over")
