"""Showing hands and wagers on a terminal."""

from collections.abc import Callable, Sequence

from rich import box
from rich.table import Table
from rich.text import Text

from api.views.felt import HandView, WagerView


def cards_text(cards: Sequence[str | None]) -> Text:
    return Text(" ").join(
        Text(card or "??", "red" if card and card[1] in "dh" else "") for card in cards
    )


def felt_table(
    hands: Sequence[HandView], wagers: Sequence[WagerView], money: Callable[[int], str]
) -> Table:
    table = Table("Hand", "Cards", "Reads", box=box.SIMPLE_HEAD)
    table.add_column("Staked", justify="right")
    table.add_column("Paid", justify="right")
    table.add_column("Result")
    hand_named = {hand["name"]: hand for hand in hands}
    wager_named = {wager["name"]: wager for wager in wagers}
    for name in sorted(hand_named | wager_named, key=lambda name: name == "dealer"):
        hand, wager = hand_named.get(name), wager_named.get(name)
        cards = (cards_text(hand["cards"]), hand["reads"]) if hand else ("", "")
        if wager:
            outcome = (money(wager["paid"]), wager["result"]) if wager["result"] else ("", "open")
            table.add_row(name, *cards, money(wager["staked"]), *outcome)
        else:
            table.add_row(name, *cards)
    return table
