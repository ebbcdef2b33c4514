"""The entry point. Exit status: 0 done, 1 a check failed, 2 bad input or a faulty setup."""

import gc
import signal
import sqlite3
import sys
from importlib import import_module
from keyword import iskeyword
from typing import Annotated, NoReturn

import typer

from api.cli.output import print_error
from domain.events import BrokenStream, LaterFormat
from domain.refusals import Refusal
from infra.system.errors import SetupError, first_line
from infra.system.logs import configure_logging
from infra.system.version import SOFTWARE_VERSION

# Each command's module in this package.
_COMMANDS = {
    "serve": "running",
    "demo": "running",
    "deal": "deal",
    "replay": "replay",
    "odds": "odds",
    "simulate": "simulate",
    "report": "books",
    "filing": "books",
    "import": "importing",
    "export": "export",
    "verify": "verify",
    "receipt": "receipt",
    "compare": "compare",
    "witness": "witness",
    "rebuild": "running",
    "backup": "backup",
    "restore": "restore",
    "init-database": "database",
    "keys": "keys",
    "clock": "clock",
    "program": "program",
    "rng": "rng",
    "wallet": "wallet",
}


def app_for(arguments: list[str]) -> typer.Typer:
    """Loads only the command that is asked for: it starts sooner, and `verify` loads no store."""
    # Typer's own tracebacks can show local variables, and with them keys and seeds.
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback()(_options)
    for name in _COMMANDS.keys() & arguments[:1] or _COMMANDS:
        function = f"{name}_" if iskeyword(name) else name.replace("-", "_")
        command = getattr(import_module(f"api.cli.{_COMMANDS[name]}"), function)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        print(SOFTWARE_VERSION)
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """A casino backend whose every card and cent a stranger can check."""


def main() -> None:
    # Modules and events seldom hold cycles, so frequent collections would only rescan them.
    gc.set_threshold(20_000, 20, 20)
    configure_logging()
    try:
        app_for(sys.argv[1:])(prog_name="pitledger")
    except SystemExit as leaving:
        # Typer exits with 1 on a closed pipe, but our 1 means that a check failed.
        if isinstance(leaving.__context__, BrokenPipeError):
            sys.exit(128 + signal.SIGPIPE)
        raise
    except OSError as error:
        _fail(2, "setup", first_line(error))
    except sqlite3.OperationalError as error:
        # The store raises errors of its own, so this one came from a temporary database.
        _fail(2, "setup", f"cannot write a temporary file: {error}; set TMPDIR to a disk with room")
    except Refusal as refusal:
        cause = f": {first_line(refusal.__cause__)}" if refusal.__cause__ else ""
        _fail(2, refusal.code, refusal.detail + cause)
    except SetupError as error:
        _fail(2, "setup", str(error))
    except LaterFormat as later:
        _fail(2, "later-release", str(later))
    except BrokenStream as error:
        _fail(1, "broken-log", f"the log is damaged: {error}")


def _fail(status: int, code: str, message: str) -> NoReturn:
    message = message.encode(errors="backslashreplace").decode()
    print_error(code, message, as_json="--json" in sys.argv)
    sys.exit(status)
