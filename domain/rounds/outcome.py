"""The one account of a round that every screen and report gives: what happened to a seat, and why.

It is worked out from stored events, so it cannot know a face-down card, and it reads only the
seat's own wagers.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from domain.games.events import ChoiceMade, WagerSettled
from domain.games.rule_set import FAMILIES
from domain.games.wording import Ending, Explanation, Reason
from domain.money import Currency
from domain.rounds.layout import Layout
from domain.rounds.round import Round, RoundVoided

_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60), ("second", 1))


class Circumstances(NamedTuple):
    """What a round's own stream does not hold.

    `turn_ms` is the time that its table allowed for a turn, `deserted` says that everyone left
    the table during the round, and `debt` is what a void left this seat's player owing.
    """

    turn_ms: int | None = None
    deserted: bool = False
    debt: int = 0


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
        return void_outcome(*stake_and_payout(round_, seat), currency, circumstances.debt)
    wagers, explanation = _explain(round_, layout, seat)
    lines = [explanation.summary] if explanation.summary else []
    for wager, reason in zip(wagers, explanation.reasons, strict=True):
        lines.append(_line(wager, reason, f" {currency.format(_moved(wager))}"))
    if seat in layout.house_chose_for:
        lines += _absence_lines(round_, seat, circumstances)
    net = sum(wager.paid - wager.staked for wager in wagers)
    headline = f"{'Won' if net > 0 else 'Lost'} {currency.format(abs(net))}"
    return RoundOutcome(headline if net else "Broke even", lines, list(explanation.winners), net)


def void_outcome(staked: int, paid: int, currency: Currency, debt: int) -> RoundOutcome:
    money, change = currency.format, staked - paid
    lines = [f"The stake of {money(staked)} was returned"]
    if not paid:
        return RoundOutcome(f"Voided: {money(staked)} returned", lines, [], 0)
    lines.append(f"The payout of {money(paid)} was taken back")
    if debt:
        lines.append(f"The balance could not cover that, which left a debt of {money(debt)}")
    effect = f"{money(abs(change))} {'returned' if change > 0 else 'taken back'}"
    return RoundOutcome(f"Voided: {effect if change else 'no money moved'}", lines, [], 0)


def stake_and_payout(round_: Round, seat: int) -> tuple[int, int]:
    """What the seat staked and was paid in play, which is what a void undoes."""
    played = Layout(event for event in round_.events() if not isinstance(event, RoundVoided))
    own = [wager for wager in played.wagers.values() if wager.seat == seat]
    return sum(wager.staked for wager in own), sum(wager.paid for wager in own)


def house_choices(round_: Round, circumstances: Circumstances) -> Iterator[tuple[ChoiceMade, str]]:
    """Each choice that the house made, with its cause. The event before a choice opens its turn."""
    causes: dict[int, str] = {}
    for before, recorded in zip(round_.history, round_.history[1:], strict=False):
        if isinstance(choice := recorded.event, ChoiceMade) and choice.by == "house":
            # With no clock, the house makes all of a seat's remaining choices at once.
            if circumstances.turn_ms or choice.seat not in causes:
                causes[choice.seat] = _cause(recorded.at_ms - before.at_ms, circumstances)
            yield choice, causes[choice.seat]


def _cause(waited_ms: int, circumstances: Circumstances) -> str:
    allowed_ms = circumstances.turn_ms
    if allowed_ms and waited_ms >= allowed_ms:
        return f"Timed out ({_duration(allowed_ms)} allowed)"
    if allowed_ms or circumstances.deserted:
        return "Left the table"
    return f"Abandoned (no move for {_duration(waited_ms, roughly=True)})"


def _absence_lines(round_: Round, seat: int, circumstances: Circumstances) -> list[str]:
    actions: dict[str, list[str]] = {}
    for choice, cause in house_choices(round_, circumstances):
        if choice.seat == seat:
            actions.setdefault(cause, []).append(choice.action)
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
    return wagers, FAMILIES[round_.opening.family].explain(ending)


def _line(wager: WagerSettled, reason: Reason, amount: str) -> str:
    if wager.result == "fee":
        said = f"{reason.wager} cost{amount or ' a fee'}"
    elif wager.paid == wager.staked:
        said = f"{reason.wager} got{amount or ' its stake'} back"
    else:
        said = f"{reason.wager} {'won' if wager.paid > wager.staked else 'lost'}{amount}"
    return f"{said}: {reason.why}" if reason.why else said


def _moved(wager: WagerSettled) -> int:
    """What was won or lost, or else the stake that came back."""
    return abs(wager.paid - wager.staked) or wager.staked


def _duration(milliseconds: int, *, roughly: bool = False) -> str:
    """In the largest unit that is exact or, `roughly`, that fits twice."""
    seconds = max(0, milliseconds) // 1000
    for unit, size in _UNITS:
        count, rest = divmod(seconds, size)
        if count >= 2 if roughly else count and not rest:
            return f"{count} {unit}{'' if count == 1 else 's'}"
    return "a moment"
