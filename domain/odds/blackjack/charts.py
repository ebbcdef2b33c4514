"""The strategy chart that a player carries: one play for each total, on the first two cards."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from domain.odds.blackjack.best_play import BestPlay
from domain.odds.blackjack.hands import BLACKJACK, TWO_CARD_HANDS, Hand, is_pair, reading, total_of
from domain.odds.blackjack.playbook import LETTERS, line_for
from domain.odds.blackjack.terms import Worths
from domain.odds.par_sheet import Chart

# The hands behind each row's or column's label.
_Axis = dict[str, list[Hand]]

_LEGEND = (
    "H hit, S stand, D double, P split, R surrender. A small letter is the play when the first is "
    "not offered. Each is the best play on two cards, averaged over the ways to hold them."
)


def strategy_charts(plays: Mapping[Hand, BestPlay], chances: Mapping[Hand, float]) -> list[Chart]:
    """Builds the charts. Both arguments are keyed by the dealer's face-up cards."""

    def cell(hands: list[Hand], showings: list[Hand]) -> str:
        weighted: Worths = defaultdict(float)
        for shown in showings:
            play = plays[shown]
            for hand in filter(play.deals.__contains__, hands):
                for action, worth in play.worths[hand].items():
                    weighted[action] += chances[shown] * play.deals[hand] * worth
        line = line_for(weighted)
        return line[0] if line.startswith(LETTERS["split"]) else line[:2].capitalize()

    return [
        Chart(
            f"{ours} against {theirs}",
            ["Hand", *columns],
            [
                [label, *(cell(hands, showings) for showings in columns.values())]
                for label, hands in rows.items()
            ],
            _LEGEND,
        )
        for theirs, columns in _dealer_axes(list(plays)).items()
        for ours, rows in _player_axes().items()
    ]


def _player_axes() -> dict[str, _Axis]:
    unpaired = [hand for hand in TWO_CARD_HANDS if not is_pair(hand)]
    pairs = _aces_last(filter(is_pair, TWO_CARD_HANDS))
    return {
        "Hard totals": _by_total(unpaired, soft=False),
        "Soft totals": _by_total(unpaired, soft=True),
        "Pairs": _labelled(pairs, _label_of),
    }


def _dealer_axes(showings: list[Hand]) -> dict[str, _Axis]:
    if all(len(shown) == 1 for shown in showings):
        return {"the dealer's up card": _labelled(_aces_last(showings), _label_of)}
    return {
        "the dealer's hard total": _by_total(showings, soft=False),
        "the dealer's soft total": _by_total(showings, soft=True),
    }


def _by_total(hands: Iterable[Hand], *, soft: bool) -> _Axis:
    alike = [hand for hand in hands if reading(hand)[1] == soft and hand != BLACKJACK]
    return _labelled(sorted(alike, key=total_of), lambda hand: str(total_of(hand)))


def _labelled(hands: Iterable[Hand], label: Callable[[Hand], str]) -> _Axis:
    axis: _Axis = {}
    for hand in hands:
        axis.setdefault(label(hand), []).append(hand)
    return axis


def _aces_last(hands: Iterable[Hand]) -> list[Hand]:
    return sorted(hands, key=lambda hand: "A" in hand)


def _label_of(hand: Hand) -> str:
    return "-".join(hand).replace("T", "10")
