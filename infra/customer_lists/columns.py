"""The columns of a customer list, and what to make of those that it should not have."""

import re
from collections.abc import Collection, Iterator
from difflib import get_close_matches

from domain.protection.safeguards import KINDS, PERIODS_MS, Kind, Period
from infra.spreadsheets.table import Column, Header, plain

_ADJECTIVES = {"day": "daily", "week": "weekly", "month": "monthly"}


def _for_each_period(word: str) -> dict[str, tuple[Kind, Period]]:
    return {f"{kind}_{word}_{period}": (kind, period) for kind in KINDS for period in PERIODS_MS}


def _with_adjective(name: str) -> Column:
    what, _, period = name.rpartition("_")
    return Column([name, f"{_ADJECTIVES[period]}_{what}", f"{what}_{_ADJECTIVES[period]}"])


LIMITS, USED = _for_each_period("limit"), _for_each_period("used")
AMOUNTS = ("balance", "debt", *LIMITS, *USED)
_PLAIN = (
    "currency",
    "wallet",
    "test",
    "person",
    "status",
    "excluded_until",
    "awaits_return",
    "balance",
    "debt",
)
COLUMNS = {
    "external_id": Column(["external_id"], required=True),
    **{name: Column([name]) for name in _PLAIN},
    **{name: _with_adjective(name) for name in (*LIMITS, *USED)},
}

_NAMES = {plain(title): name for name, column in COLUMNS.items() for title in column.titles}
# A title with one of these in it probably holds what that column should.
_TELLING = {
    "excluded_until": re.compile("exclu|cool(ing)?off|timeout"),
    "status": re.compile("status|frozen|closed|blocked|suspended"),
    "balance": re.compile("balance"),
    "debt": re.compile("debt"),
    "person": re.compile("^personid"),
    "wallet": re.compile("^wallet"),
    "test": re.compile("^(is)?test(account|player|user)?$"),
}
_ABOUT_LIMITS = re.compile("limit|(deposit|stake|loss).*used|used.*(deposit|stake|loss)")
_MINOR_UNITS = re.compile(r"\b(cents?|pence|minor|øre|öre)\b", re.IGNORECASE)
_CURRENCY_REMARK = re.compile(r"[(\[]([A-Z]{3})[)\]]")


def unknown_titles(header: Header) -> list[str]:
    known = set(header.places.values())
    return [title for place, title in enumerate(header.titles) if title and place not in known]


def header_mistakes(header: Header, ignore: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each is a title and a cause. `ignore` has the titles that the user knows to be of no use."""
    ignored = {plain(title) for title in ignore}
    for title in unknown_titles(header):
        if plain(title) not in ignored and (meant := _probably_meant(plain(title), header)):
            yield title, f"is unknown, but looks like {meant}: rename it, or name it in --ignore"
    for name in header.places:
        if plain(title := header.title(name)) in ignored:
            yield title, "is a column that is imported: to leave it out, delete it from the file"
        if name in AMOUNTS and _MINOR_UNITS.search(title):
            yield title, "must hold major units, such as 12.50"
    if "currency" not in header.places and (
        "excluded_until" not in header.places or header.places.keys() & AMOUNTS
    ):
        yield "currency", "is missing, and only a list of exclusions can do without it"


def currency_in_title(title: str) -> str | None:
    found = _CURRENCY_REMARK.search(title)
    return found[1] if found else None


def _probably_meant(title: str, header: Header) -> str | None:
    shuffled = [known for known in _NAMES if sorted(known) == sorted(title)]
    if close := shuffled or get_close_matches(title, _NAMES, n=1, cutoff=0.8):
        return _NAMES[close[0]]
    if _ABOUT_LIMITS.search(title):
        return "a limit's column, such as deposit_limit_day"
    lacking = (name for name in _TELLING if name not in header.places or name == "excluded_until")
    return next((name for name in lacking if _TELLING[name].search(title)), None)
