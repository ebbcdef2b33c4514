"""Options and helpers that several commands share."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import msgspec
import typer
from rich.console import Console

from domain.refusals import BadInput
from infra.config.settings import DATABASE_VARIABLE, PROJECTIONS_VARIABLE, Config, read_settings

DEFAULT_DATA = Path("pitledger-data")


def _folder(text: str) -> Path:
    # An unset shell variable gives an empty string, which would mean the current folder.
    if not text:
        raise BadInput("--data", "must not be empty")
    return Path(text).expanduser()


Data = Annotated[
    Path,
    typer.Option(
        "--data",
        envvar="PITLEDGER_DATA",
        metavar="DIR",
        parser=_folder,
        help="The folder with the keys, pitledger.toml and any SQLite files.",
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON and nothing else.")]
Host = Annotated[str, typer.Option(help="The address to listen on.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")]


def config_for(data: Path) -> Config:
    urls = (os.environ.get(name) or None for name in (DATABASE_VARIABLE, PROJECTIONS_VARIABLE))
    return Config(data, read_settings(data), *urls)


def console(*, stderr: bool = False) -> Console:
    """Markup is off, so that users' text stays text. Piped output is never folded."""
    is_terminal = (sys.stderr if stderr else sys.stdout).isatty()
    width = None if is_terminal else 400
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, width=width)


@contextmanager
def clean_up_on_signal() -> Iterator[None]:
    """Turns SIGTERM and SIGHUP into exceptions, so that temporary files are removed."""
    # Leave an ignored signal ignored, as SIGHUP is under nohup.
    fatal = [n for n in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(n) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


def print_json(value: object) -> None:
    print(msgspec.json.encode(value).decode())
