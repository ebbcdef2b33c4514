"""The list of games, in the shape that the `beexar` protocol gives it. It needs no signature."""

from typing import Any

from fastapi import Request, Response

from api.http.ask import Ask, answer
from domain.games.rule_set import RuleSet
from domain.money import PLAY_MONEY
from infra.config.currencies import LISTED_EXPONENTS
from infra.odds.house_edges import HouseEdgesUnknown, house_edges_for
from infra.runner.callers import THE_HOUSE
from infra.runner.work import Work
from infra.system.errors import Unavailable

_CURRENCIES = sorted(LISTED_EXPONENTS.keys() - {PLAY_MONEY.code})


async def list_games(request: Request) -> Response:
    """A variant is left out until its odds are known, since the protocol requires a `payout`."""
    ask, query = Ask(request.scope, request.receive), request.query_params
    operator, odds = query.get("operator", ""), ask.app.state.odds_queue
    if operator and operator not in ask.pit.wallets.settings:
        return _problem(404, "NOT_FOUND", "operator: is not a wallet in the settings")
    if query.get("format", "json") != "json":
        return _problem(400, "INVALID_ARGUMENT", "format: only json is offered")
    try:
        house = await ask.pit.read_passively(THE_HOUSE, Work.house)
    except Unavailable as outage:
        return _problem(503, "SERVICE_UNAVAILABLE", outage.detail)
    rule_sets = [
        published.rule_set
        for game, published in house.games.items()
        if query.get("active") == "false" or not {"all", f"game {game}"} & house.stops.keys()
    ]

    def games() -> list[dict[str, Any]]:
        return [game for each in rule_sets if (game := _game(each, operator, ask.public_url))]

    listed = (known := odds.known()).use(games)
    if await odds.wait_briefly_for(known.missing):
        listed = odds.known().use(games)
    return answer({"games": listed})


def _game(rule_set: RuleSet, operator: str, public_url: str) -> dict[str, Any] | None:
    try:
        least_edge = min(house_edges_for(rule_set).values())
    except HouseEdgesUnknown:
        return None
    return {
        "title": rule_set.title,
        "identifier": rule_set.game,
        # The protocol has no category for card games; this is its word for a supplier's own game.
        "category": "rgs",
        "feature_group": operator,
        "payout": round(100 - least_edge, 2),
        "volatility_rating": "medium" if rule_set.rules.family == "poker" else "low",
        "has_freespins": False,
        "bonus_buy": False,
        "demo_available": True,
        "thumbnail": f"{public_url}/static/icon.svg",
        "images": [],
        "currencies": _CURRENCIES,
        "restrictions": {"default": {"blacklist": []}},
    }


def _problem(status: int, code: str, detail: str) -> Response:
    return answer({"status": status, "code": code, "detail": detail}, status)
