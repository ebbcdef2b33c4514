from collections import defaultdict
from typing import Annotated

from fastapi import Query, Response
from msgspec.structs import replace
from pydantic import Field
from sqlalchemy import select

from api.http.ask import Ask, answer
from api.http.external_ids import add_external_ids
from api.http.gaming_period import GamingPeriod
from api.http.inputs import Body, Id, Label, Paging
from api.http.routing import ADMIN, AUDITORS, OVERSEERS, PUBLIC, STAFF, Routes
from api.views.common import Listing, view_of
from api.views.house import (
    AuditView,
    ChangeView,
    GameVersion,
    GameView,
    KeyView,
    NewKey,
    audit_view,
    game_version,
    game_view,
    key_view,
)
from api.views.timeline import SignificantView, significant_view
from domain.house.currencies import CURRENCIES, Currencies
from domain.house.house import StaffRole
from domain.refusals import BadInput, NotFound
from domain.text import quoted
from infra.commands import house
from infra.runner.work import Work
from projections.reading.kept_texts import add_reasons
from projections.reading.queries import equal
from projections.reading.search_values import AUDITED_COMMANDS, SIGNIFICANT_KINDS
from projections.storage import schema

route = Routes("House")


class NewKeyBody(Body):
    role: StaffRole
    name: Label = Field(description="A label for the log: a system or a desk, not a person.")


class AuditSearch(GamingPeriod):
    player: Id | None = None
    staff_key: Id | None = Field(None, description="The id of the key that acted.")
    subject: Id | None = Field(None, description="A round's, payment's, session's or key's id.")
    command: Label | None = Field(None, description=f"One of {', '.join(AUDITED_COMMANDS)}.")
    request_id: Label | None = None


class SignificantSearch(GamingPeriod):
    player: Id | None = None
    kind: Label | None = Field(None, description="A kind, or how it begins: `void`, `large`.")


@route("GET", "/v1/games", who=PUBLIC, returns=Listing[GameView])
async def list_games(ask: Ask, query: Annotated[Paging, Query()]) -> Response:
    """Every game, with the rules and limits that a new round would have."""
    games = (await ask.pit.read(ask.call, Work.house)).games
    return answer(query.slice([game_view(published) for published in games.values()]))


@route("GET", "/v1/games/{game_id}", who=PUBLIC, returns=GameView)
async def get_game(ask: Ask, game_id: str) -> Response:
    """One game, with the rules and limits that a new round would have."""
    games = (await ask.pit.read(ask.call, Work.house)).games
    if game_id not in games:
        raise NotFound("game")
    return answer(game_view(games[game_id]))


@route("GET", "/v1/games/{game_id}/versions", who=STAFF, returns=Listing[GameVersion])
async def list_game_versions(ask: Ask, game_id: str, query: Annotated[Paging, Query()]) -> Response:
    """Every rule set that the game has had, newest first, even if it has been withdrawn."""
    known = await ask.pit.read(ask.call, Work.house)
    if game_id not in known.versions:
        raise NotFound("game")
    versions = {
        f"{game_id} version {number}": replace(known.rules_named(digest), version=number)
        for number, digest in enumerate(known.versions[game_id], 1)
    }
    found = await ask.pit.read_unconfirmed(lambda work: work.find(Currencies, CURRENCIES))
    adopted = (found or Currencies()).exponents
    table = schema.significant_events
    conditions = [table.c.kind == "rules", table.c.subject.in_(versions)]
    return answer(
        await query.search(
            ask, table, conditions, lambda row: game_version(versions[row["subject"]], row, adopted)
        )
    )


@route("GET", "/v1/audit", who=OVERSEERS, returns=Listing[AuditView])
async def search_audit_trail(ask: Ask, query: Annotated[AuditSearch, Query()]) -> Response:
    """Who did what, when and under which request, newest first."""
    table = schema.audit
    conditions = [
        *equal(table, player=query.player, staff_key=query.staff_key, subject=query.subject),
        *equal(table, command=query.command, request_id=query.request_id),
        *await query.in_period(ask, table, "at_ms"),
    ]
    if query.command not in (None, schema.COMMONEST_COMMAND):
        conditions.append(schema.is_uncommon_command)
    found = await query.search(ask, table, conditions, audit_view)
    if query.command and not (found["items"] or query.command in AUDITED_COMMANDS):
        raise BadInput("command", f"{quoted(query.command)} is no command: /docs lists them")
    await _add_changes(ask, found["items"])
    await add_external_ids(ask, found["items"])
    return answer(found)


async def _add_changes(ask: Ask, entries: list[AuditView]) -> None:
    """A command has an entry for each player, which gets their events and the house's."""
    table, commands = schema.significant_events, {each["command_position"] for each in entries}
    query = select(table).where(table.c.command_position.in_(commands)).order_by(table.c.position)
    made, rows = defaultdict(list), await ask.services.queries.fetch(query)
    await add_reasons(ask.services.queries, rows)
    for row in rows:
        made[row["command_position"]].append(row)
    for entry in entries:
        entry["changes"] = [
            view_of(ChangeView, row)
            for row in made[entry["command_position"]]
            if row["player"] in (None, entry["player"])
        ]


@route("GET", "/v1/significant-events", who=OVERSEERS, returns=Listing[SignificantView])
async def search_significant_events(
    ask: Ask, query: Annotated[SignificantSearch, Query()]
) -> Response:
    """The rows of the `significant-events` report, newest first and a page at a time."""
    table = schema.significant_events
    conditions = equal(table, player=query.player) + await query.in_period(ask, table, "at_ms")
    if kind := (query.kind or "").lower():
        conditions.append(table.c.kind.startswith(kind, autoescape=True))
    found = await query.search(ask, table, conditions, lambda row: row)
    if not (found["items"] or any(known.startswith(kind) for known in SIGNIFICANT_KINDS)):
        kinds = ", ".join(sorted(known for known in SIGNIFICANT_KINDS if " " not in known))
        raise BadInput("kind", f"no kind begins with {quoted(kind)}: choose from {kinds}")
    await add_reasons(ask.services.queries, found["items"])
    items = [significant_view(row) for row in found["items"]]
    await add_external_ids(ask, items)
    return answer({"items": items, "next": found["next"]})


@route("POST", "/v1/keys", who=ADMIN, returns=NewKey, status=201, may_wait=True)
async def create_key(ask: Ask, body: NewKeyBody) -> Response:
    """Issues a staff key."""
    key, secret = await house.create_key(ask.pit, ask.call, body.role, body.name)
    return answer({**key_view(key), "key": secret}, 201)


@route("GET", "/v1/keys", who=AUDITORS, returns=Listing[KeyView])
async def list_keys(ask: Ask, query: Annotated[Paging, Query()]) -> Response:
    """Every staff key there has been, without its secret."""
    keys = (await ask.pit.read(ask.call, Work.house)).keys
    return answer(query.slice([key_view(key) for key in keys.values()]))


@route("DELETE", "/v1/keys/{key_id}", who=ADMIN, returns=KeyView, refusals=["key-revoked"])
async def revoke_key(ask: Ask, key_id: str) -> Response:
    """Revokes a staff key, on every server at once."""
    return answer(key_view(await house.revoke_key(ask.pit, ask.call, key_id)))
