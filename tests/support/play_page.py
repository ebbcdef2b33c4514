"""A player at /play, who uses only what is on the page."""

import re
from itertools import count, islice

from playwright.sync_api import expect

from domain.games.catalogue import CATALOGUE
from domain.games.shuffle import shuffled_shoe
from tests.support.client import ok

RANKS = "ace two three four five six seven eight nine ten jack queen king"
RANK_NAMES = dict(zip("A23456789TJQK", RANKS.split(), strict=True))
SUIT_NAMES = {"c": "clubs", "d": "diamonds", "h": "hearts", "s": "spades"}

# 17 to 19 against 17 to 19: a round that waits for the player.
AN_OPEN_ROUND = "T 789 789 T"

_NEXT_RANDOM_BYTES = """(bytes) => {
  crypto.getRandomValues = (array) => (delete crypto.getRandomValues, array.set(bytes), array);
}"""


def card_name(card):
    return f"{RANK_NAMES[card[0]]} of {SUIT_NAMES[card[1]]}" if card else "face-down card"


def euros(amount):
    return f"{'-' if amount < 0 else ''}€{abs(amount) // 100:,}.{abs(amount) % 100:02}"


def outcome_on_the_page(round_):
    told = " ".join([round_["outcome"]["headline"], *round_["outcome"]["lines"]])
    return re.sub(r"([\d,.]+) EUR", r"€\1", told)


def begins_with(ranks):
    """Each group lists the ranks that its card may have; T is any ten, and ? is anything."""
    groups = [{"T": "TJQK", "?": "".join(RANK_NAMES)}.get(group, group) for group in ranks.split()]
    return lambda shoe: all(card[0] in group for group, card in zip(groups, shoe, strict=False))


class AtPlay:
    def __init__(self, visit, site, player=None, link=None, **options):
        self.site, self.player = site, player or site.admin.new_player()
        self.page = visit(link or f"/play#token={self.player.secret}", **options)
        self.page.set_default_timeout(30_000)
        self.controls = self.page.get_by_role("region", name="Controls")
        self.fairness = self.page.get_by_role("group", name="Fairness")

    def choose(self, game):
        self.game = CATALOGUE[game]
        self.page.get_by_role("link", name=self.game.title).click()
        return self

    def group(self, name):
        return self.page.get_by_role("group", name=name, exact=True)

    def button(self, name):
        return self.page.get_by_role("button", name=name)

    def press(self, *names):
        for name in names:
            self.button(name).click()

    def chip(self, value):
        self.page.get_by_role("button", name=f"€{value}.00 chip", exact=True).click()

    def bet(self, value, *spots):
        self.chip(value)
        self.press(*(f"Bet on {spot}" for spot in spots))

    def be_lucky(self, wanted, sealed=None, before=""):
        """Makes the browser's next seed one that gives such a shoe, which takes the master key."""
        wanted = begins_with(wanted) if isinstance(wanted, str) else wanted
        server_seed, decks = self.site.next_seed(sealed or self.player), self.game.rules.decks

        def shoe(seed):
            return shuffled_shoe(server_seed, before + seed.hex(), decks)

        seeds = (attempt.to_bytes(16) for attempt in count())
        seed = next(seed for seed in seeds if wanted(shoe(seed)))
        self.page.evaluate(_NEXT_RANDOM_BYTES, list(seed))
        return list(islice(shoe(seed), 16))

    def deal(self, wanted=AN_OPEN_ROUND):
        shoe = self.be_lucky(wanted)
        self.page.get_by_role("button", name=re.compile(r"^Deal\b")).click()
        return shoe

    def start_blackjack(self, wanted=AN_OPEN_ROUND):
        self.choose("blackjack-six-deck").bet(5, "Box 1")
        return self.deal(wanted)

    def rounds(self):
        rows = self.player.items("/v1/rounds")
        return [ok(self.player.get(f"/v1/rounds/{row['id']}")) for row in rows]

    def cards(self, hand):
        cards = self.group(hand).get_by_role("img")
        return cards.evaluate_all("cards => cards.map((card) => card.ariaLabel)")

    def expect_actions(self, *labels):
        expect(self.group("Actions").get_by_role("button")).to_have_text(list(labels))

    def expect_verified(self):
        """The page shows the last round as the server has it, and gives it."""
        expect(self.fairness).to_contain_text("Verified")
        round_ = self.rounds()[0]
        assert (round_["status"], round_["fairness"]["provably_fair"]) == ("settled", True)
        expect(self.controls).to_contain_text(outcome_on_the_page(round_))
        expect(self.group("Balance")).to_contain_text(euros(round_["balance"]))
        self.expect_cards_of(round_)
        return round_

    def expect_cards_of(self, round_):
        held = [card_name(card) for hand in round_["hands"] for card in hand["cards"]]
        expect(self.group("The table").get_by_role("img")).to_have_count(len(held))
        assert sorted(self.cards("The table")) == sorted(held)
