"""The requests of each dashboard page, about players and rounds from all over a large casino."""

from collections.abc import Callable
from datetime import date, timedelta
from random import Random

from bench.filling import external_id
from tests.support.client import Player, Staff, ok

BANKER = {"game": "baccarat", "bets": [{"spot": "banker", "amount": 100}]}

_OVERVIEW = (
    *("/v1/figures?currency=EUR&days={days}", "/v1/figures/players?currency=EUR&days={days}"),
    *("/v1/alerts", "/v1/reconciliation", "/v1/log", "/v1/rounds?limit=10"),
)
_PAGES = {
    "the overview": [path.format(days=1) for path in _OVERVIEW],
    "the overview over 30 days": [path.format(days=30) for path in _OVERVIEW],
    "the list of rounds": ["/v1/rounds", "/v1/rounds?game=baccarat"],
    "rounds that are open or voided": ["/v1/rounds?status=open", "/v1/rounds?status=voided"],
    "the rounds of an old day": ["/v1/rounds?first_day={day}&last_day={day}"],
    "a round's page": ["/v1/rounds/{round}", "/v1/rounds/{round}/story"],
    "a receipt": ["/v1/rounds/{round}/receipt"],
    "the list of players": ["/v1/players?restraints=true"],
    "a search for part of a player's id": ["/v1/players?search={part}&limit=1"],
    "a search that finds no player": ["/v1/players?search=nobody"],
    "the search box": ["/v1/search?text={name}", "/v1/search?text={short}"],
    "a player's page": [
        *(f"/v1/players/{{player}}{tab}" for tab in ("", "/timeline", "/limits", "/exclusions")),
        *(f"/v1/players/{{player}}{tab}" for tab in ("/linked", "/sessions", "/visit")),
        *("/v1/rounds?player={player}&limit=25", "/v1/payments?player={player}"),
    ],
    "the games' pages": [
        *("/v1/games", "/v1/games/baccarat/versions", "/v1/odds"),
        *("/v1/games/baccarat/returns?currency=EUR&days=30", "/v1/stops"),
        "/v1/reports/game-performance?from={day}&to=today",
    ],
    "the list of days": ["/v1/days?limit=31&check=true"],
    "a day's `revenue`": ["/v1/reports/revenue"],
    "the desk's and the wallets' lists": [
        *("/v1/cases?limit=1", "/v1/approvals?status=pending", "/v1/incidents"),
        *("/v1/wallets", "/v1/wallet-transfers?stuck=true", "/v1/webhooks", "/v1/keys"),
    ],
    "significant events": [
        *("/v1/significant-events?limit=5", "/v1/significant-events?player={player}"),
        "/v1/significant-events?kind=verification&limit=1",
    ],
    "the audit trail": ["/v1/audit"],
    "the audit trail by player": ["/v1/audit?player={player}"],
    "the audit trail by key": ["/v1/audit?staff_key={key}"],
    "the audit trail by subject": ["/v1/audit?subject={round}"],
    "the audit trail by request": ["/v1/audit?request_id={request}"],
    "the audit trail by command": [
        "/v1/audit?command=player.register",
        "/v1/audit?command=round.void",
    ],
    "the audit trail of an old day": ["/v1/audit?first_day={day}&last_day={day}"],
}


def customer(staff: Staff, number: int) -> Player:
    return staff.sign_in(staff.items("/v1/players", external_id=external_id(number))[0]["id"])


def visits(staff: Staff, player_count: int) -> dict[str, Callable[[], object]]:
    """Each visit is about another of 100 players, so few of them are in any cache."""
    chance, key = Random(1), ok(staff.get("/v1/me"))["id"]
    players, subjects = [], []
    for number in chance.choices(range(player_count), k=100):
        players.append(player := customer(staff, number))
        bet = chance.choice(staff.items("/v1/audit", player=player.id, command="round.bet"))
        subjects.append(
            {"player": player.id, "round": bet["subject"], "request": bet["request_id"], "key": key}
            | {"name": external_id(number), "part": external_id(number)[4:]}
            | {"short": bet["subject"][-8:], "day": date.fromisoformat(bet["at"][:10])}
        )
    day = min(each["day"] for each in subjects) + timedelta(5)

    def visit(paths: list[str]) -> Callable[[], object]:
        def send() -> None:
            subject = chance.choice(subjects) | {"day": day}
            for path in paths:
                ok(staff.send("GET", path.format(**subject)))

        return send

    pages = {name: visit(paths) for name, paths in _PAGES.items()}
    return pages | {"a bet": lambda: ok(chance.choice(players).bet(**BANKER))}
