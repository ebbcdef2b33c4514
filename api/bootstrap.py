"""The one place where the parts are wired together."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass, replace

from domain.refusals import BadInput
from infra.commands.house import publish_policy, publish_rules
from infra.commands.names import index_earlier_names
from infra.commands.opening import open_pit
from infra.commands.settings_check import mistake_in_settings, settings_to_publish
from infra.commands.tax import publish_tax
from infra.config.settings import Config
from infra.runner.pit import Pit
from infra.runner.work import Work
from infra.system.ids import Clock, system_clock
from projections.models.projector import Projector
from projections.notices.webhooks import Webhooks
from projections.processes.background import Background
from projections.processes.starting import (
    finish_restore,
    prepare_tables,
    warn_of_tables_left_behind,
)
from projections.reading.queries import Queries
from projections.storage.database import Database
from projections.tree.signer import Signer, open_signer


@dataclass(frozen=True)
class Services:
    pit: Pit
    projector: Projector
    queries: Queries
    signer: Signer
    # Worker processes open the store with this. If it is None, reports run in this process.
    config: Config | None = None
    webhooks: Webhooks | None = None

    def background(self) -> Background:
        return Background(self.pit, self.projector, self.signer, self.webhooks)


@asynccontextmanager
async def open_services(
    config: Config, clock: Clock = system_clock, *, create: bool = True
) -> AsyncIterator[Services]:
    async with open_pit(config, clock, create=create) as pit:
        with (
            closing(Database(config)) as database,
            closing(Database(config, "webhooks")) as deliveries,
            open_signer(config, pit.casino) as signer,
        ):
            projector = Projector(pit.casino, database)
            anywhere = replace(config, data=config.data.absolute())
            webhooks = Webhooks(pit, deliveries)
            yield Services(pit, projector, Queries(projector), signer, anywhere, webhooks)


async def prepare(services: Services) -> None:
    """Publishes the settings and readies the derived tables. It runs once as a server starts."""
    pit, signer = services.pit, services.signer
    # Fail now if the signing key or state is unreadable, or the server would sign nothing.
    signer.keys.in_use(await pit.read_unconfirmed(Work.house))
    signer.state_file.read()
    pit.wallets.check_secrets()
    if services.webhooks:
        services.webhooks.check_secrets()
    data = signer.state_file.data
    wanted = await asyncio.to_thread(settings_to_publish, pit.settings, pit.casino, data)
    await publish_policy(pit, wanted.policy, wanted.desk_rules)
    await publish_rules(pit, wanted.rule_sets)
    try:
        await publish_tax(pit, wanted.tax)
    except BadInput as mistake:
        raise mistake_in_settings(data, mistake) from None
    await index_earlier_names(pit)
    if services.webhooks:
        await services.webhooks.add_new_ones()
    await prepare_tables(services.projector, signer)
    if services.config:
        await asyncio.to_thread(warn_of_tables_left_behind, services.config)
    await finish_restore(pit, services.projector)
