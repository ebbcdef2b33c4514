"""Blackjack. Every variant is a `Blackjack` value; `_Round` deals them all."""

from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Meta, Struct

from domain.games.cards import DECK, RANKS, Card
from domain.games.dealer import DEALER, Dealer
from domain.games.engine import Bet, Hands, Odds, Reading, Rules, Script, step_for
from domain.games.events import TurnOpened, WagerSettled
from domain.games.wording import Ending, Explanation, Reason, odds_paid
from domain.money import share

ACE, TEN = 1, 10
POINTS = {card: min(RANKS.index(card[0]) + 1, TEN) for card in DECK}

_HardTotals = Literal["any"] | tuple[Annotated[int, Meta(ge=4, le=20)], ...]
_SoftTotals = Literal["any"] | tuple[Annotated[int, Meta(ge=12, le=20)], ...]

_BLACKJACKS = {(a, b) for a in DECK for b in DECK if {POINTS[a], POINTS[b]} == {ACE, TEN}}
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

    @staticmethod
    def explain(ending: Ending) -> Explanation:
        played = [each for each in ending.wagers if each.wager in ending.hands]
        winners = [each.wager for each in played if each.paid > each.staked]
        if not winners and any(each.paid < each.staked for each in played):
            winners = [DEALER]
        return Explanation([_reason(each, ending) for each in ending.wagers], "", winners)

    def may_double(self, total: int, soft: bool) -> bool:
        totals = self.double_on_soft if soft else self.double_on_hard
        return isinstance(totals, str) or total in totals

    def checks_under(self, up: int) -> bool:
        """Whether a dealer's blackjack under this up card is known before anyone plays."""
        if self.hole_card == "checked-under-ace":
            return up == ACE
        return self.hole_card != "none"


def _reason(wager: WagerSettled, ending: Ending) -> Reason:
    hands = ending.hands
    name, _, insurance = wager.wager.partition("-")
    if insurance:
        why = f"blackjack, {odds_paid(wager)}" if wager.paid else "no blackjack"
        return Reason(f"Insurance on box {name}", f"dealer has {why}")
    was_split = name[0] + "b" in hands
    title = f"Split hand {name}" if was_split else f"Box {name}"
    natural = not was_split and tuple(hands[name]) in _BLACKJACKS
    why = _comparison(wager, count(hands[name])[0], natural, hands[DEALER])
    doubled = any(each.hand == name and each.action == "double" for each in ending.choices)
    return Reason(title, f"doubled, {why}" if doubled else why)


def _comparison(wager: WagerSettled, total: int, natural: bool, dealers: Sequence[Card]) -> str:
    if wager.result == "blackjack":
        return f"blackjack, {odds_paid(wager)}"
    if wager.result == "bust":
        return f"bust with {total}"
    if wager.result == "surrender":
        return f"surrendered {total} for half the stake"
    dealers_total = count(dealers)[0]
    if dealers_total > 21:
        return f"dealer busts with {dealers_total}"
    mine = "blackjack" if natural else total
    theirs = "blackjack" if tuple(dealers) in _BLACKJACKS else dealers_total
    lost_a_tie = mine == theirs and wager.result == "lose"
    return f"{mine} against the dealer's {theirs}{', dealer wins ties' if lost_a_tie else ''}"


class _Hand(Struct):
    """A box's first hand has the box's name; its splits add a letter: `2`, `2b`, `2c`."""

    name: str
    box: Bet
    cards: list[Card]
    split: bool = False
    is_blackjack: bool = False


class _Round:
    def __init__(self, rules: Blackjack, dealer: Dealer, bets: Sequence[Bet]) -> None:
        self.rules = rules
        self.dealer = dealer
        self.hands = [_Hand(bet.spot, bet, dealer.hands[bet.spot]) for bet in bets]
        self.insured: list[str] = []
        self.up = 0
        self.dealer_has_blackjack = False

    def play(self) -> Script:
        self._deal()
        if self.up == ACE and self.rules.insurance:
            yield from self._offer_insurance()

        known_early = self.up not in (ACE, TEN) or self.rules.checks_under(self.up)
        if known_early and self.dealer_has_blackjack:
            self.dealer.turn_over()
            self._settle_what_waits_for_the_second_card()
        else:
            if known_early:
                self._settle_what_waits_for_the_second_card()
            # A split puts its new hand next in this list, so the loop comes to it in turn.
            for hand in self.hands:
                if not hand.is_blackjack:
                    yield from self._play_hand(hand)
            self._show_the_second_card()
            if not known_early:
                self._settle_what_waits_for_the_second_card()
        # The dealer draws only against a hand that is still in play.
        if unsettled := [hand for hand in self.hands if self.dealer.stake_on(hand.name)]:
            self._settle(unsettled, self._draw_for_the_dealer())

    def _deal(self) -> None:
        dealer, hole_card = self.dealer, self.rules.hole_card
        for hand in self.hands:
            dealer.deal(hand.name)
        up_card = dealer.deal(DEALER)
        self.up = POINTS[up_card]
        for hand in self.hands:
            hand.is_blackjack = (hand.cards[0], dealer.deal(hand.name)) in _BLACKJACKS
        if hole_card != "none":
            deal_second = dealer.deal if hole_card == "exposed" else dealer.deal_face_down
            self.dealer_has_blackjack = (up_card, deal_second(DEALER)) in _BLACKJACKS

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
                    total, _ = count(hand.cards)
                    break
                case "split":
                    self._split(hand)
                case "surrender":
                    dealer.settle(hand.name, "surrender", share(bet, 1, 2))
                    return
        if total > 21:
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

    def _show_the_second_card(self) -> None:
        dealer = self.dealer
        if self.rules.hole_card == "none":
            dealer.deal(DEALER)
            self.dealer_has_blackjack = tuple(dealer.hands[DEALER]) in _BLACKJACKS
        else:
            dealer.turn_over()

    def _settle_what_waits_for_the_second_card(self) -> None:
        """Settles insurance, and the blackjacks that win."""
        dealer = self.dealer
        for wager in self.insured:
            if self.dealer_has_blackjack:
                dealer.settle(wager, "win", 3 * dealer.stake_on(wager))
            else:
                dealer.settle(wager, "lose", 0)
        if self.dealer_has_blackjack and not self.rules.blackjack_always_wins:
            return
        for hand in self.hands:
            if hand.is_blackjack:
                bet = hand.box.amount
                dealer.settle(hand.name, "blackjack", bet + share(bet, *self.rules.blackjack_pays))

    def _draw_for_the_dealer(self) -> int:
        while True:
            total, soft = count(self.dealer.hands[DEALER])
            if total > 17 or (total == 17 and not (soft and self.rules.dealer_hits_soft_17)):
                return total
            self.dealer.deal(DEALER)

    def _settle(self, hands: Sequence[_Hand], dealer_total: int) -> None:
        dealer = self.dealer
        for hand in hands:
            stake, total = dealer.stake_on(hand.name), count(hand.cards)[0]
            if self.dealer_has_blackjack:
                wins, ties = False, hand.is_blackjack
            else:
                wins, ties = dealer_total > 21 or total > dealer_total, total == dealer_total
            if wins:
                dealer.settle(hand.name, "win", 2 * stake)
            elif ties and not self.rules.dealer_wins_ties:
                dealer.settle(hand.name, "push", stake)
            else:
                dealer.settle(hand.name, "lose", 0)
