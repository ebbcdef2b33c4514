"""Five-card poker against the house: Caribbean, Oasis and Russian."""

from collections.abc import Generator, Sequence
from typing import Annotated, Literal

from msgspec import Meta, Struct

from domain.games.cards import Card
from domain.games.dealer import DEALER, Dealer
from domain.games.engine import Bet, Choice, Hands, Reading, Rules, Script
from domain.games.events import ChoiceMade, TurnOpened
from domain.games.poker_hands import (
    HEIGHT,
    Combination,
    best_combination,
    double_combination,
    strength,
)
from domain.games.poker_wording import explain_poker
from domain.games.wording import Ending, Explanation
from domain.refusals import BadInput

PLAYER = "player"
ANTES_IN_A_RAISE = 2

_Pays = Annotated[int, Meta(ge=1, le=10_000)]
_Fee = Annotated[int, Meta(ge=0, le=10)]


class PayTable(Struct, frozen=True, forbid_unknown_fields=True):
    """What a winning raise is paid, to one."""

    royal_flush: _Pays = 100
    straight_flush: _Pays = 50
    four_of_a_kind: _Pays = 20
    full_house: _Pays = 7
    flush: _Pays = 5
    straight: _Pays = 4
    three_of_a_kind: _Pays = 3
    two_pair: _Pays = 2
    pair: _Pays = 1
    ace_king: _Pays = 1

    def odds_for(self, combination: Combination) -> int:
        odds: int = getattr(self, combination.name.lower(), 0)
        return odds


class Poker(Rules, frozen=True, tag="poker"):
    """`exchange_fees` are in antes, for exchanging one card, two, and so on up to five."""

    family = "poker"
    actions = ("raise", "fold", "exchange", "buy-card", "insure", "buy-dealer-card", "decline")

    decks: Annotated[int, Meta(ge=1, le=1)]
    style: Literal["caribbean", "oasis", "russian"]
    pays: PayTable = PayTable()
    exchange_fees: tuple[_Fee, ...] = ()

    def __post_init__(self) -> None:
        wanted = 0 if self.style == "caribbean" else 5
        if len(self.exchange_fees) != wanted:
            raise ValueError(f"{self.style} poker needs {wanted} exchange_fees")

    def spots(self) -> tuple[str, ...]:
        return ("ante",)

    def smallest_step(self) -> int:
        return 1

    def held_for(self, bet: Bet) -> int:
        return ANTES_IN_A_RAISE * bet.amount

    def script(self, dealer: Dealer, bets: Sequence[Bet]) -> Script:
        return _Round(self, dealer, bets[0]).play()

    def house_action(self, turn: TurnOpened, hands: Hands) -> str:
        if "decline" in turn.offers:
            return "decline"
        return "raise" if best_combination(hands[PLAYER]) >= Combination.PAIR else "fold"

    @staticmethod
    def read(cards: Sequence[Card]) -> Reading:
        return Reading(None, best_combination(cards).words if len(cards) >= 5 else "")

    @staticmethod
    def explain(ending: Ending) -> Explanation:
        return explain_poker(ending, PLAYER)

    def odds_for(self, cards: Sequence[Card]) -> int:
        """What the raise is paid, to one, if these cards win."""
        if self.style != "russian":
            return self.pays.odds_for(best_combination(cards))
        return sum(map(self.pays.odds_for, double_combination(cards)))

    def check_details(self, choice: Choice, turn: TurnOpened, hands: Hands) -> None:
        if choice.action == "exchange" and choice.amount is None:
            if not 1 <= len(set(choice.cards)) == len(choice.cards) <= 5:
                raise BadInput("cards", "must name one to five different cards to exchange")
            if not_held := [card for card in choice.cards if card not in hands[PLAYER]]:
                raise BadInput("cards", f"{not_held[0]} is not in the hand")
        elif choice.action == "insure" and not choice.cards:
            least, most = turn.offers["insure"], turn.most_insurance or 0
            if choice.amount is None or not least <= choice.amount <= most:
                raise BadInput("amount", f"insurance must be from {least} to {most}")
        else:
            super().check_details(choice, turn, hands)


def qualifies(cards: Sequence[Card]) -> bool:
    return best_combination(cards) >= Combination.ACE_KING


class _Round:
    def __init__(self, rules: Poker, dealer: Dealer, bet: Bet) -> None:
        self.rules = rules
        self.dealer = dealer
        self.seat, self.ante = bet.seat, bet.amount
        self.cards = dealer.hands[PLAYER]
        self.russian = rules.style == "russian"

    def play(self) -> Script:
        dealer = self.dealer
        for _ in range(5):
            dealer.deal(PLAYER)
        dealer.deal(DEALER)
        for _ in range(4):
            dealer.deal_face_down(DEALER)

        choice = yield from self._improve_and_choose()
        if choice and choice.action == "fold":
            dealer.settle("ante", "fold", 0)
            return
        dealer.take(self.seat, "raise", "raise", ANTES_IN_A_RAISE * self.ante)
        if choice and choice.amount:
            dealer.take(self.seat, "insurance", "insurance", choice.amount)
        dealer.turn_over()

        if not qualifies(dealer.hands[DEALER]):
            self._settle(insurance="win")
            if not (self.russian and (yield from self._offer_dealers_card())):
                self._settle(ante="win", raise_="push")
                return
            if not qualifies(dealer.hands[DEALER]):
                self._settle(ante="push", raise_="push")
                return
        self._show_down()

    def _improve_and_choose(self) -> Generator[TurnOpened, ChoiceMade, ChoiceMade | None]:
        """The choice that ends the player's turn; None where the raise is made for them."""
        fees = self.rules.exchange_fees
        improvements = {"exchange": min(fees) * self.ante} if fees else {}
        if self.russian:
            improvements["buy-card"] = self.ante
        choice = yield self._turn(improvements)
        if choice.action == "buy-card":
            self._charge("sixth-card", self.ante)
            self.dealer.deal(PLAYER)
        elif choice.action == "exchange":
            self._charge("exchange", fees[len(choice.cards) - 1] * self.ante)
            self.dealer.discard(PLAYER, choice.cards)
            for _ in choice.cards:
                self.dealer.deal(PLAYER)
            if len(choice.cards) == 5 and not self.russian:
                return None
        else:
            return choice
        return (yield self._turn({}))

    def _turn(self, improvements: dict[str, int]) -> TurnOpened:
        # The raise is held already, so it needs no more money.
        offers, most_insurance = {"raise": 0, "fold": 0} | improvements, None
        if self.russian and best_combination(self.cards) >= Combination.THREE_OF_A_KIND:
            offers["insure"] = self.ante
            most_insurance = self.ante * self.rules.odds_for(self.cards)
        return TurnOpened(self.seat, PLAYER, offers, ANTES_IN_A_RAISE * self.ante, most_insurance)

    def _offer_dealers_card(self) -> Generator[TurnOpened, ChoiceMade, bool]:
        choice = yield TurnOpened(self.seat, PLAYER, {"buy-dealer-card": self.ante, "decline": 0})
        if choice.action == "decline":
            return False
        self._charge("dealers-card", self.ante)
        card = max(self.dealer.hands[DEALER], key=HEIGHT.__getitem__)
        highest = HEIGHT[card]
        while HEIGHT[card] == highest:
            self.dealer.discard(DEALER, (card,))
            card = self.dealer.deal(DEALER)
        return True

    def _charge(self, what: str, fee: int) -> None:
        if fee:
            self.dealer.take(self.seat, what, "fee", fee)
            self.dealer.settle(what, "fee", 0)

    def _show_down(self) -> None:
        mine, theirs = strength(self.cards), strength(self.dealer.hands[DEALER])
        if mine > theirs:
            self._settle(ante="push" if self.russian else "win", insurance="lose")
            odds = self.rules.odds_for(self.cards)
            self.dealer.settle("raise", "win", self.dealer.stake_on("raise") * (1 + odds))
        elif mine == theirs:
            self._settle(ante="push", raise_="push", insurance="push")
        else:
            self._settle(ante="lose", raise_="lose", insurance="push")

    def _settle(self, **results: Literal["win", "push", "lose"]) -> None:
        """Settles the named wagers at even money, skipping any not placed or already settled."""
        for name, result in results.items():
            wager = name.removesuffix("_")
            if stake := self.dealer.stake_on(wager):
                self.dealer.settle(wager, result, stake * {"win": 2, "push": 1, "lose": 0}[result])
