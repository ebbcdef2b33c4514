"""Opening a casino for commands, and setting it up the first time."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

from infra.casino import Casino
from infra.commands.house import open_house
from infra.errors import SetupError
from infra.ids import Clock, system_clock
from infra.master_key import MASTER_KEY_FILE, create_master_key, read_master_key
from infra.pit import Pit
from infra.settings import Config


@asynccontextmanager
async def open_pit(
    config: Config, clock: Clock = system_clock, *, create: bool = True
) -> AsyncIterator[Pit]:
    with closing(await asyncio.to_thread(Casino.open, config, create=create)) as casino:
        if casino.head() == 0:
            if not create:
                raise SetupError(f"there is no casino in {casino.store.description}")
            create_master_key(config.data)
        pit = Pit(casino, read_master_key(config.data), config.settings, clock)
        try:
            house = await open_house(pit)
            if house.key_id != pit.master_key.id:
                raise SetupError(
                    f"{config.data / MASTER_KEY_FILE} is the wrong master key:"
                    f" it is {pit.master_key.id}, and this log needs {house.key_id}"
                )
            yield pit
        finally:
            await pit.close()
