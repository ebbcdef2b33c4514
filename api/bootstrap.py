"""The one place where the parts are wired together."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass

from infra.commands.house import publish_policy, publish_rules
from infra.ids import Clock, system_clock
from infra.opening import open_pit
from infra.pit import Pit
from infra.settings import Config
from projections.database import Database
from projections.projector import Projector
from projections.queries import Queries


@dataclass(frozen=True)
class Services:
    pit: Pit
    projector: Projector
    queries: Queries


@asynccontextmanager
async def open_services(config: Config, clock: Clock = system_clock) -> AsyncIterator[Services]:
    async with open_pit(config, clock) as pit:
        with closing(Database(config)) as database:
            projector = Projector(pit.casino, database)
            yield Services(pit, projector, Queries(projector))


async def prepare(services: Services) -> None:
    """Once for each start of a server, however many processes it has."""
    await publish_policy(services.pit, services.pit.settings.policy())
    await publish_rules(services.pit, services.pit.settings.rule_sets())
    await asyncio.to_thread(services.projector.prepare)
