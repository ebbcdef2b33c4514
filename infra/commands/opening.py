"""Opening a casino for commands, and setting it up the first time."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress

from domain.house.custody import master_key_of
from infra.commands.house import open_house
from infra.config.settings import Config
from infra.keys.master_keys import MasterKeys, master_key_file
from infra.keys.signing_keys import SigningKeys
from infra.runner.pit import Pit
from infra.runner.steady_clock import SteadyClock
from infra.stores.casino import Casino
from infra.stores.later_format import refuse_later_format
from infra.system.errors import SetupError
from infra.system.ids import Clock, system_clock

# Marks a used folder, so that a forgotten URL or a lost database does not start an empty casino.
USED_MARK = "log.id"


@asynccontextmanager
async def open_pit(
    config: Config, clock: Clock = system_clock, *, create: bool = True
) -> AsyncIterator[Pit]:
    """Opens the store and yields its pit. The system clock is wrapped in a `SteadyClock`."""
    with closing(await asyncio.to_thread(Casino.open, config, create=create)) as casino:
        # Check this before the log: another starting server writes it after the first event.
        was_used = (config.data / USED_MARK).exists()
        if casino.head() == 0:
            if not create:
                raise SetupError(f"there is no casino in {casino.store.description}")
            if was_used:
                raise SetupError(_lost_log(config, casino))
            master_key_file(config.data).create()
            SigningKeys(config.data).file.create()
        await asyncio.to_thread(refuse_later_format, casino)
        if clock is system_clock:
            clock = await asyncio.to_thread(SteadyClock.open, config.data, casino)
        pit = Pit(casino, MasterKeys(config.data), config.settings, clock)
        try:
            house = await open_house(pit, SigningKeys(config.data))
            held, needed = pit.master_keys.ids(), master_key_of(house.key_id)
            if needed not in held:
                raise SetupError(
                    f"{pit.master_keys.file.path} is the wrong master key:"
                    f" it is {held[-1]}, and this log needs {needed}"
                )
            with suppress(OSError), (config.data / USED_MARK).open("x") as mark:
                mark.write(f"{house.log_id}\n")
            yield pit
        finally:
            await pit.close()


def _lost_log(config: Config, casino: Casino) -> str:
    return (
        f"{config.data} belongs to a casino, but {casino.store.description} holds no log:"
        f" check PITLEDGER_DATABASE_URL or restore the log, or delete {USED_MARK} and signer.json"
        " to begin anew"
    )
