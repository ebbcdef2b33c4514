"""Builds each game's rule set by applying the operator's settings to the built-in games."""

import re
from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec

from domain.games.catalogue import CATALOGUE
from domain.games.rule_set import Limits, RuleSet
from domain.money import PLAY_MONEY
from domain.refusals import BadInput
from domain.text import LONGEST_LABEL, check_text, quoted
from infra.config.currencies import check_currency
from infra.config.known_to_log import EMPTY_LOG, KnownToLog

T = TypeVar("T")
Section = Mapping[str, Any]

_GAME_ID = re.compile("[a-z0-9][a-z0-9-]{0,63}")
_ODDS = re.compile(r"([0-9]{1,9}) ?: ?([0-9]{1,9})")


def rule_sets(
    games: Mapping[str, Any],
    limits: Section,
    currency_limits: Section,
    known_to_log: KnownToLog = EMPTY_LOG,
) -> dict[str, RuleSet]:
    """Builds each game's rule set. A mistake raises BadInput, naming the key in the settings."""
    everywhere = {"limits": limits, "currency_limits": currency_limits}
    _limits("", everywhere, known_to_log)
    return {
        game: _rule_set(game, games.get(game, {}), everywhere, known_to_log)
        for game in (*CATALOGUE, *games)
    }


def _rule_set(game: str, section: Any, everywhere: Section, known_to_log: KnownToLog) -> RuleSet:
    key = f"games.{game}"
    if not _GAME_ID.fullmatch(game):
        raise BadInput(key, "a game's id is up to 64 of a-z, 0-9 and -")
    own = read_section(key, section, dict[str, Any]).copy()
    based_on = own.pop("based_on", game)
    if not isinstance(based_on, str) or based_on not in CATALOGUE:
        raise BadInput(f"{key}.based_on", f"must name a game that ships: {', '.join(CATALOGUE)}")
    if "game" in own:
        raise BadInput(f"{key}.game", "no such setting")

    base = msgspec.to_builtins(CATALOGUE[based_on])
    base |= {"game": game, "title": base["title"] if game == based_on else game}
    merged = _merged(_merged(base, everywhere), own)
    _read_odds(f"{key}.rules", base["rules"], merged["rules"])
    rule_set = read_section(key, merged | _limits(f"{key}.", merged, known_to_log), RuleSet)
    check_text(f"{key}.title", rule_set.title, LONGEST_LABEL)
    return rule_set


def _limits(prefix: str, section: Section, known_to_log: KnownToLog) -> dict[str, Any]:
    """Reads the general limits and each currency's, which default to the general ones."""
    general = read_section(f"{prefix}limits", section["limits"], Limits)
    key = f"{prefix}currency_limits"
    by_currency = {}
    for code, own in sorted(read_section(key, section["currency_limits"], dict[str, Any]).items()):
        if code != PLAY_MONEY.code:
            check_currency(code, f"{key}.{code}", known_to_log)
        inherited = _merged(msgspec.to_builtins(general), own)
        by_currency[code] = read_section(f"{key}.{code}", inherited, Limits)
    return {"limits": general, "currency_limits": by_currency}


def _merged(base: Any, changes: Any) -> Any:
    if isinstance(base, dict) and isinstance(changes, Mapping):
        return base | {name: _merged(base.get(name), value) for name, value in changes.items()}
    return changes


def _read_odds(key: str, shipped: Section, rules: Any) -> None:
    """Converts odds such as "6:5" in place, to the pair or the N of N:1 that the rules hold."""
    if not isinstance(rules, dict):
        return
    places = [(rules, shipped, "blackjack_pays", key)] if "blackjack_pays" in shipped else []
    if isinstance(pays := rules.get("pays"), dict):
        places += [(pays, shipped["pays"], name, f"{key}.pays") for name in shipped.get("pays", ())]
    for section, model, name, path in places:
        typed, is_pair = section[name], isinstance(model[name], tuple)
        odds = _ODDS.fullmatch(typed) if isinstance(typed, str) else None
        if odds and (is_pair or odds[2] == "1"):
            section[name] = (int(odds[1]), int(odds[2])) if is_pair else int(odds[1])
        elif not isinstance(typed, list | tuple if is_pair else int):
            example = "19:20" if is_pair else "7:1"
            raise BadInput(f"{path}.{name}", f'expected odds in whole numbers, such as "{example}"')


def read_section(key: str, section: Any, kind: type[T]) -> T:
    try:
        return msgspec.convert(section, kind)
    except msgspec.ValidationError as error:
        cause, _, path = str(error).partition(" - at `$")
        key += path.removesuffix("`")
        if unknown := re.match("Object contains unknown field `(.*)`", cause, re.DOTALL):
            raise BadInput(f"{key}.{unknown[1]}".lstrip("."), "no such setting") from None
        if invalid := re.match("Invalid (?:enum )?value '(.*)'", cause):
            cause = f"{quoted(invalid[1])} is not one of its values"
        raise BadInput(key.lstrip("."), cause[0].lower() + cause[1:].replace("`", "")) from None
