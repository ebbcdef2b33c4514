"""The one account of a round that every screen and report gives: what happened to a seat, and why.

It is worked out from stored events, so it cannot know a face-down card, and it reads only the
seat's own wagers.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from domain.accounts.account import RoundUndone
from domain.games.events import ChoiceMade, WagerSettled
from domain.games.rule_set import FAMILIES
from domain.games.wording import Ending, Explanation, Reason, title_of
from domain.money import Currency
from domain.rounds.layout import Layout
from domain.rounds.round import Round, RoundVoided

_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60), ("second", 1))


class Circumstances(NamedTuple):
    """What a round's own stream does not hold.

    `turn_ms` is the time that its table allowed for a turn, `deserted` says that everyone left
    the table during the round, and `debts` has, by seat, what a void left owing. The
    seats in `on_wallets` keep their money in an operator's wallet.
    """

    turn_ms: int | None = None
    deserted: bool = False
    debts: Mapping[int, int] = {}
    on_wallets: Collection[int] = ()


ORDINARY = Circumstances()


class RoundOutcome(NamedTuple):
    """`winners` names hands. `net` is what the seat won in the end: nothing, after a void."""

    headline: str
    lines: list[str]
    winners: list[str]
    net: int


def outcome_of(
    round_: Round,
    layout: Layout,
    seat: int | None,
    currency: Currency,
    circumstances: Circumstances = ORDINARY,
) -> RoundOutcome | None:
    """None while the round is open. `layout` is the round's, and no `seat` means an onlooker."""
    if round_.ending is None:
        return None
    if seat is None:
        lines = ["The round was voided"] if round_.void else []
        return RoundOutcome("Sat this round out", lines, [], 0)
    if round_.void:
        debt = circumstances.debts.get(seat, 0)
        on_wallet = seat in circumstances.on_wallets
        return void_outcome(*stake_and_payout(round_, seat), debt, currency, on_wallet)
    wagers, explanation = _explain(round_, layout, seat)
    lines = [
        *_lines(wagers, explanation, currency),
        *_absences(round_, layout, seat, circumstances),
    ]
    net = sum(wager.paid - wager.staked for wager in wagers)
    headline = f"{'Won' if net > 0 else 'Lost'} {currency.format(abs(net))}"
    return RoundOutcome(headline if net else "Broke even", lines, list(explanation.winners), net)


def play_in_one_line(round_: Round, layout: Layout, seat: int, circumstances: Circumstances) -> str:
    """For a row of a list, which has the amounts in columns of their own."""
    lines = _lines(*_explain(round_, layout, seat), currency=None)
    return ". ".join([*lines, *_absences(round_, layout, seat, circumstances)])


def void_in_one_line(undone: RoundUndone, currency: Currency, on_wallet: bool = False) -> str:
    lines = void_outcome(undone.staked, undone.paid, undone.debt, currency, on_wallet).lines
    return ". ".join(["Voided", *lines])


def void_outcome(
    staked: int, paid: int, debt: int, currency: Currency, on_wallet: bool = False
) -> RoundOutcome:
    money, change = currency.format, staked - paid
    lines = [f"The stake of {money(staked)} was returned"]
    if not paid:
        return RoundOutcome(f"Voided: {money(staked)} returned", lines, [], 0)
    lines.append(f"The payout of {money(paid)} was taken back")
    if debt and on_wallet:
        lines.append(f"The wallet was asked for {money(debt)}, which is a debt only if it refuses")
    elif debt:
        lines.append(f"The balance could not cover that, which left a debt of {money(debt)}")
    effect = f"{money(abs(change))} {'returned' if change > 0 else 'taken back'}"
    return RoundOutcome(f"Voided: {effect if change else 'no money moved'}", lines, [], 0)


def stake_and_payout(round_: Round, seat: int) -> tuple[int, int]:
    """What the seat staked and was paid in play, which is what a void undoes."""
    played = Layout(event for event in round_.events() if not isinstance(event, RoundVoided))
    own = [wager for wager in played.wagers.values() if wager.seat == seat]
    return sum(wager.staked for wager in own), sum(wager.paid for wager in own)


def absence_causes(round_: Round, circumstances: Circumstances) -> dict[int, str]:
    """Why the house made each choice that it made, by the event's version."""
    causes: dict[int, str] = {}
    # The event before a choice is the one that opened its turn.
    for before, recorded in pairwise(round_.history):
        if isinstance(recorded.event, ChoiceMade) and recorded.event.by == "house":
            # With no clock there is one seat, and the house makes all its choices at once.
            first = None if circumstances.turn_ms else next(iter(causes.values()), None)
            causes[recorded.version] = first or _cause(recorded.at_ms - before.at_ms, circumstances)
    return causes


def _cause(waited_ms: int, circumstances: Circumstances) -> str:
    allowed_ms = circumstances.turn_ms
    if allowed_ms and waited_ms >= allowed_ms:
        return f"Timed out ({_duration(allowed_ms)} allowed)"
    if allowed_ms or circumstances.deserted:
        return "Left the table"
    return f"Abandoned (no move for {_duration(waited_ms, roughly=True)})"


def _absences(round_: Round, layout: Layout, seat: int, circumstances: Circumstances) -> list[str]:
    if seat not in layout.house_chose_for:
        return []
    causes, actions = absence_causes(round_, circumstances), defaultdict(list)
    for recorded in round_.history:
        choice = recorded.event
        if isinstance(choice, ChoiceMade) and choice.seat == seat and choice.by == "house":
            actions[causes[recorded.version]].append(choice.action)
    return [
        f"{cause}: the house chose to {', then '.join(chosen)}" for cause, chosen in actions.items()
    ]


def _explain(
    round_: Round, layout: Layout, seat: int
) -> tuple[Sequence[WagerSettled], Explanation]:
    """The seat's wagers in the order that they were placed, and what the game says of them."""
    wagers = [
        WagerSettled(seat, name, wager.result, wager.staked, wager.paid)
        for name, wager in layout.wagers.items()
        if wager.seat == seat and wager.result
    ]
    choices = [choice for choice in layout.choices if choice.seat == seat]
    ending = Ending(wagers, choices, layout.face_up())
    try:
        return wagers, FAMILIES[round_.opening.family].explain(ending)
    except (ArithmeticError, LookupError, ValueError):
        # Staff must still be able to open a round whose record was tampered with.
        reasons = [Reason(title_of(wager.wager)) for wager in wagers]
        return wagers, Explanation(reasons, "The stored cards do not explain this result")


def _lines(
    wagers: Sequence[WagerSettled], explanation: Explanation, currency: Currency | None
) -> Iterator[str]:
    if explanation.summary:
        yield explanation.summary
    for wager, (name, why) in zip(wagers, explanation.reasons, strict=True):
        gain = wager.paid - wager.staked
        amount = f" {currency.format(abs(gain) or wager.staked)}" if currency else ""
        if wager.result == "fee":
            said = f"{name} cost{amount or ' a fee'}"
        elif gain:
            said = f"{name} {'won' if gain > 0 else 'lost'}{amount}"
        else:
            said = f"{name} pushed{amount and f' ({amount.strip()} returned)'}"
        yield f"{said}: {why}" if why else said


def _duration(milliseconds: int, *, roughly: bool = False) -> str:
    """In the largest unit that is exact or, `roughly`, that fits twice."""
    seconds = max(0, milliseconds) // 1000
    for unit, size in _UNITS:
        count, rest = divmod(seconds, size)
        if count >= 2 if roughly else count and not rest:
            return f"{count} {unit}{'' if count == 1 else 's'}"
    return "a moment"
