"""A strategy as plain data, with a page for each face-up hand of the dealer's.

A page has a line for each total, and for each hand that is an exception. A line lists the actions
in order of preference, a letter each: `{"hard 16": "H", "6T": "RH", "457": "S"}`.
"""

from collections import defaultdict
from collections.abc import Mapping
from statistics import mode

from domain.odds.blackjack.hands import Hand, total_name
from domain.odds.blackjack.terms import Worths

Page = dict[str, str]
Playbook = dict[Hand, Page]

LETTERS = {"hit": "H", "stand": "S", "double": "D", "split": "P", "surrender": "R"}

_ACTIONS = {letter: action for action, letter in LETTERS.items()}


def line_for(worths: Worths) -> str:
    """The actions' letters, best first, ending at hit or stand since those are always offered."""
    line = ""
    for action in sorted(worths, key=worths.__getitem__, reverse=True):
        line += LETTERS[action]
        if action in ("hit", "stand"):
            break
    return line


def page_for(worths: Mapping[Hand, Worths]) -> Page:
    lines = {hand: line_for(of_hand) for hand, of_hand in worths.items()}
    by_total = defaultdict(list)
    for hand, line in lines.items():
        by_total[total_name(hand)].append(line)
    usual = {total: mode(its_lines) for total, its_lines in by_total.items()}
    return usual | {hand: line for hand, line in lines.items() if line != usual[total_name(hand)]}


def preferences(playbook: Playbook, shown: Hand, hand: Hand) -> list[str]:
    page = playbook[shown]
    return [_ACTIONS[letter] for letter in page.get(hand) or page[total_name(hand)]]
