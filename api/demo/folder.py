"""The demo's own data folder. It never touches a real casino's folder or database."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractContextManager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from api.bootstrap import open_services, prepare
from api.demo.month import DemoClock, play_month
from api.demo.wallet import running_wallet
from infra.commands.house import create_key
from infra.commands.opening import USED_MARK
from infra.config.settings import SETTINGS_FILE, Config, read_settings
from infra.runner.callers import THE_CONSOLE, Call
from infra.system.errors import SetupError
from infra.system.ids import system_clock

MARKER_FILE = "THIS-IS-A-DEMO"
PLAYED_FILE = "month.played"

# A filing is refused without a licence and a website.
_SETTINGS = """\
guests = true
operator = "Demo casino"
licence = "DEMO"
website = "casino.example"

[approvals]
adjustment_over = 100_000

[[duty]]
from = 2020-01-01
percent = 28

[tax]
reporting_currency = "EUR"
losses = "carry-forward"
"""
_MADE_UP_RATES = {"GBP": "1.15", "JPY": "0.006"}

ProgressBar = Callable[[str], AbstractContextManager[Callable[[int, int], None]]]


async def prepare_demo(data: Path, progress_bar: ProgressBar) -> tuple[Config, str]:
    """Plays the month, unless an earlier demo did, and returns a new admin key."""
    is_new = _claim(data)
    config, clock = Config(data, read_settings(data)), DemoClock(system_clock())
    if not is_new:
        clock.move_to(system_clock())
    with running_wallet(config) as (wallet, with_wallet):
        async with open_services(with_wallet, clock) as services:
            await prepare(services)
            if is_new:
                with progress_bar("Bots are playing, day") as report:
                    await play_month(services.pit, clock, report, wallet, services)
                (data / PLAYED_FILE).touch()
            with progress_bar("Projecting events") as report:
                await asyncio.to_thread(services.projector.catch_up, report)
            clock.move_to(system_clock())
            _, key = await create_key(services.pit, Call(THE_CONSOLE), "admin", "demo")
    return config, key


def _claim(data: Path) -> bool:
    """Returns whether the month still has to be played. An interrupted one starts over."""
    try:
        if (data / MARKER_FILE).exists():
            if (data / PLAYED_FILE).exists():
                return False
            for pattern in ("*.db*", USED_MARK, "signer.*"):
                for path in data.glob(pattern):
                    path.unlink()
            return True
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        if any(data.iterdir()):
            raise SetupError(f"{data} is not a demo's folder: name a new or an empty one")
        (data / SETTINGS_FILE).write_text(_SETTINGS + _rates())
        (data / MARKER_FILE).write_text(
            "Bots played these rounds. Delete the folder to start again.\n"
        )
    except OSError as error:
        raise SetupError(f"cannot use {data}: {error.strerror}") from None
    return True


def _rates() -> str:
    today = datetime.fromtimestamp(system_clock() / 1000, UTC).date()
    days = f"from = {today - timedelta(60)}\nto = {today + timedelta(300)}"
    return "".join(
        f'\n[[exchange_rates]]\ncurrency = "{code}"\n{days}\nrate = "{rate}"  # made up\n'
        for code, rate in _MADE_UP_RATES.items()
    )
