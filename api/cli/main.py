"""Exit status: 0 done, 1 a check failed, 2 bad input or a setup that needs mending."""

import signal
import sqlite3
import sys
from typing import Annotated, NoReturn

import typer

from api.cli.backup import backup
from api.cli.books import filing, report
from api.cli.common import print_json
from api.cli.database import init_database
from api.cli.deal import deal
from api.cli.export import export
from api.cli.keys import keys
from api.cli.odds import odds
from api.cli.replay import replay
from api.cli.restore import restore
from api.cli.rng import rng
from api.cli.running import demo, rebuild, serve
from api.cli.simulate import simulate
from api.cli.verify import verify
from domain.events import BrokenStream
from domain.refusals import Refusal
from infra.errors import SetupError, first_line
from infra.logs import configure_logging
from infra.version import SOFTWARE_VERSION

# Typer's own tracebacks can show local variables, and with them keys and seeds.
app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
for command in (serve, demo, deal, replay, odds, simulate, report, filing):
    app.command()(command)
for upkeep in (export, verify, rebuild, backup, restore, init_database):
    app.command()(upkeep)
app.add_typer(keys, name="keys")
app.add_typer(rng, name="rng")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(SOFTWARE_VERSION)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """A casino backend whose every card and cent a stranger can check."""


def main() -> None:
    configure_logging()
    try:
        app(prog_name="pitledger")
    except SystemExit as leaving:
        # Typer ends a closed pipe with 1, which here would say that a check failed.
        if isinstance(leaving.__context__, BrokenPipeError):
            sys.exit(128 + signal.SIGPIPE)
        raise
    except OSError as error:
        _fail(2, "setup", first_line(error))
    except sqlite3.OperationalError as error:
        # The store words its own errors, so this is of a scratch database.
        _fail(2, "setup", f"cannot write a temporary file: {error}; set TMPDIR to a disk with room")
    except Refusal as refusal:
        cause = f": {first_line(refusal.__cause__)}" if refusal.__cause__ else ""
        _fail(2, refusal.code, refusal.detail + cause)
    except SetupError as error:
        _fail(2, "setup", str(error))
    except BrokenStream as error:
        _fail(1, "broken-log", f"the log is damaged: {error}")


def _fail(status: int, code: str, message: str) -> NoReturn:
    message = message.encode(errors="backslashreplace").decode()
    if "--json" in sys.argv:
        print_json({"error": message, "code": code})
    print(f"pitledger: {message}", file=sys.stderr)
    sys.exit(status)
