"""Blackjack. Every variant is a `Blackjack` value; `_Round` deals them all."""

from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Meta, Struct

from domain.cards import DECK, RANKS, Card
from domain.games.dealer import DEALER, Dealer
from domain.games.engine import Bet, Hands, Odds, Reading, Rules, Script, step_for
from domain.games.events import TurnOpened
from domain.money import share

ACE, TEN = 1, 10
POINTS = {card: min(RANKS.index(card[0]) + 1, TEN) for card in DECK}

_HardTotals = Literal["any"] | tuple[Annotated[int, Meta(ge=4, le=20)], ...]
_SoftTotals = Literal["any"] | tuple[Annotated[int, Meta(ge=12, le=20)], ...]

_BLACKJACKS = ((ACE, TEN), (TEN, ACE))
_POINTS_IN_A_DECK = sum(POINTS.values())
_MOST_IN_A_HAND, _MOST_FOR_THE_DEALER = 30, 26


def count(cards: Sequence[Card]) -> tuple[int, bool]:
    """The total, and whether it is soft: an Ace counts 11 unless that would bust the hand."""
    total, has_ace = 0, False
    for card in cards:
        points = POINTS[card]
        total += points
        if points == ACE:
            has_ace = True
    return (total + 10, True) if has_ace and total <= 11 else (total, False)


class Blackjack(Rules, frozen=True, tag="blackjack"):
    family = "blackjack"
    actions = ("hit", "stand", "double", "split", "surrender", "insure", "decline")

    decks: Annotated[int, Meta(ge=1, le=8)]
    boxes: Annotated[int, Meta(ge=1, le=5)]
    hole_card: Literal["checked", "checked-under-ace", "none", "exposed"]
    double_on_hard: _HardTotals
    double_on_soft: _SoftTotals
    double_after_split: bool
    hands_per_box: Annotated[int, Meta(ge=1, le=4)]
    surrender: bool
    insurance: bool = True
    dealer_hits_soft_17: bool = False
    blackjack_pays: Odds = (3, 2)
    blackjack_always_wins: bool = False
    dealer_wins_ties: bool = False

    def __post_init__(self) -> None:
        if self.insurance and self.hole_card == "exposed":
            raise ValueError("insurance must be false when the hole card is exposed")
        most = self.boxes * self.hands_per_box * _MOST_IN_A_HAND + _MOST_FOR_THE_DEALER
        if most > self.decks * _POINTS_IN_A_DECK:
            raise ValueError("so many boxes and splits could empty the shoe: add a deck")

    def spots(self) -> tuple[str, ...]:
        return ("1", "2", "3", "4", "5")[: self.boxes]

    def smallest_step(self) -> int:
        return step_for(self.blackjack_pays, (1, 2) if self.insurance or self.surrender else (1, 1))

    def script(self, dealer: Dealer, bets: Sequence[Bet]) -> Script:
        return _Round(self, dealer, bets).play()

    def house_action(self, turn: TurnOpened, hands: Hands) -> str:
        return "decline" if "decline" in turn.offers else "stand"

    @staticmethod
    def read(cards: Sequence[Card]) -> Reading:
        total, soft = count(cards)
        return Reading(total, f"soft {total}" if soft and total < 21 else str(total))

    def may_double(self, total: int, soft: bool) -> bool:
        totals = self.double_on_soft if soft else self.double_on_hard
        return isinstance(totals, str) or total in totals

    def checks_under(self, up: int) -> bool:
        """Whether a dealer's blackjack under this up card is known before anyone plays."""
        if self.hole_card == "checked-under-ace":
            return up == ACE
        return self.hole_card != "none"


class _Hand(Struct):
    """A box's first hand has the box's name; its splits add a letter: `2`, `2b`, `2c`."""

    name: str
    box: Bet
    cards: list[Card]
    split: bool = False

    def is_blackjack(self) -> bool:
        return not self.split and _is_blackjack(self.cards)


def _is_blackjack(cards: Sequence[Card]) -> bool:
    return len(cards) == 2 and (POINTS[cards[0]], POINTS[cards[1]]) in _BLACKJACKS


class _Round:
    def __init__(self, rules: Blackjack, dealer: Dealer, bets: Sequence[Bet]) -> None:
        self.rules = rules
        self.dealer = dealer
        self.hands = [_Hand(bet.spot, bet, dealer.hands[bet.spot]) for bet in bets]
        self.insured: list[str] = []
        self.up = 0

    def play(self) -> Script:
        dealer_has_blackjack = self._deal()
        if self.up == ACE and self.rules.insurance:
            yield from self._offer_insurance()

        checked = self.rules.checks_under(self.up)
        if checked and dealer_has_blackjack:
            self.dealer.turn_over()
        else:
            if checked or self.up not in (ACE, TEN):
                self._settle_insurance(dealer_has_blackjack=False)
                self._pay_blackjacks()
            # A split puts its new hand next in this list, so the loop comes to it in turn.
            for hand in self.hands:
                if not hand.is_blackjack():
                    yield from self._play_hand(hand)
            self._play_dealer()
        self._settle()

    def _deal(self) -> bool:
        """Deals round the table, and says whether the dealer's two cards are a blackjack."""
        dealer = self.dealer
        for hand in self.hands:
            dealer.deal(hand.name)
        up_card = dealer.deal(DEALER)
        self.up = POINTS[up_card]
        for hand in self.hands:
            dealer.deal(hand.name)
        if self.rules.hole_card == "none":
            return False
        deal_second = dealer.deal if self.rules.hole_card == "exposed" else dealer.deal_face_down
        return _is_blackjack((up_card, deal_second(DEALER)))

    def _offer_insurance(self) -> Script:
        for hand in self.hands:
            seat, price = hand.box.seat, share(hand.box.amount, 1, 2)
            choice = yield TurnOpened(seat, hand.name, {"insure": price, "decline": 0})
            if choice.action == "insure":
                wager = f"{hand.name}-insurance"
                self.dealer.take(seat, wager, "insurance", price)
                self.insured.append(wager)

    def _play_hand(self, hand: _Hand) -> Script:
        dealer, seat, bet = self.dealer, hand.box.seat, hand.box.amount
        while True:
            if len(hand.cards) == 1:
                dealer.deal(hand.name)
            total, soft = count(hand.cards)
            if total >= 21 or (hand.split and POINTS[hand.cards[0]] == ACE):
                break
            choice = yield TurnOpened(seat, hand.name, self._offers(hand, total, soft))
            match choice.action:
                case "stand":
                    return
                case "hit":
                    dealer.deal(hand.name)
                case "double":
                    dealer.take(seat, hand.name, "double", bet)
                    dealer.deal(hand.name)
                    break
                case "split":
                    self._split(hand)
                case "surrender":
                    dealer.settle(hand.name, "surrender", share(bet, 1, 2))
                    return
        if count(hand.cards)[0] > 21:
            dealer.settle(hand.name, "bust", 0)

    def _offers(self, hand: _Hand, total: int, soft: bool) -> dict[str, int]:
        rules, cards = self.rules, hand.cards
        offers = {"hit": 0, "stand": 0}
        if len(cards) > 2:
            return offers
        if rules.may_double(total, soft) and (rules.double_after_split or not hand.split):
            offers["double"] = hand.box.amount
        if POINTS[cards[0]] == POINTS[cards[1]] and self._hands_in(hand.box) < rules.hands_per_box:
            offers["split"] = hand.box.amount
        if rules.surrender and not hand.split and self.up != ACE:
            offers["surrender"] = 0
        return offers

    def _hands_in(self, box: Bet) -> int:
        return sum(hand.box is box for hand in self.hands)

    def _split(self, hand: _Hand) -> None:
        box = hand.box
        name = box.spot + "abcd"[self._hands_in(box)]
        self.dealer.split(hand.name, name)
        self.dealer.take(box.seat, name, "split", box.amount)
        hand.split = True
        new_hand = _Hand(name, box, self.dealer.hands[name], split=True)
        self.hands.insert(self.hands.index(hand) + 1, new_hand)

    def _play_dealer(self) -> None:
        dealer = self.dealer
        dealer.turn_over()
        if self.rules.hole_card == "none":
            dealer.deal(DEALER)
        # An unpaid blackjack waits only for the second card; the dealer never draws against it.
        dealer_has_blackjack = _is_blackjack(dealer.hands[DEALER])
        self._settle_insurance(dealer_has_blackjack)
        if not dealer_has_blackjack:
            self._pay_blackjacks()
        if not self._unsettled():
            return
        while True:
            total, soft = count(dealer.hands[DEALER])
            if total > 17 or (total == 17 and not (soft and self.rules.dealer_hits_soft_17)):
                return
            dealer.deal(DEALER)

    def _settle(self) -> None:
        dealer, rules = self.dealer, self.rules
        dealer_has_blackjack = _is_blackjack(dealer.hands[DEALER])
        dealer_total = count(dealer.hands[DEALER])[0]
        self._settle_insurance(dealer_has_blackjack)
        if rules.blackjack_always_wins:
            self._pay_blackjacks()
        for hand in self._unsettled():
            stake, total = dealer.stake_on(hand.name), count(hand.cards)[0]
            if dealer_has_blackjack:
                wins, ties = False, hand.is_blackjack()
            else:
                wins, ties = dealer_total > 21 or total > dealer_total, total == dealer_total
            if wins:
                dealer.settle(hand.name, "win", 2 * stake)
            elif ties and not rules.dealer_wins_ties:
                dealer.settle(hand.name, "push", stake)
            else:
                dealer.settle(hand.name, "lose", 0)

    def _settle_insurance(self, dealer_has_blackjack: bool) -> None:
        for wager in self.insured:
            if dealer_has_blackjack:
                self.dealer.settle(wager, "win", 3 * self.dealer.stake_on(wager))
            else:
                self.dealer.settle(wager, "lose", 0)
        self.insured.clear()

    def _pay_blackjacks(self) -> None:
        for hand in self.hands:
            if hand.is_blackjack() and self.dealer.stake_on(hand.name):
                bet = hand.box.amount
                winnings = share(bet, *self.rules.blackjack_pays)
                self.dealer.settle(hand.name, "blackjack", bet + winnings)

    def _unsettled(self) -> list[_Hand]:
        return [hand for hand in self.hands if self.dealer.stake_on(hand.name)]
