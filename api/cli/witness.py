"""`pitledger witness`. It touches no store, no data folder and no secret of the casino."""

import re
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from api.cli.common import Host, Port
from domain.refusals import BadInput
from infra.keys.signed_notes import VerifierKey
from infra.system.ids import system_clock

MOST_LOGS = 100

_NAME = re.compile("[!-*,-~]{1,200}")


def witness(
    log_keys: Annotated[
        list[str],
        typer.Option(
            "--log-key",
            metavar="KEY",
            help="A log's key from /v1/log/key, or a file that holds it. It may be repeated.",
        ),
    ],
    state: Annotated[
        str, typer.Option(metavar="DIR", help="The folder for its key, memory and evidence.")
    ],
    origins: Annotated[
        list[str] | None,
        typer.Option(
            "--origin",
            metavar="ORIGIN",
            help="A log's new origin after a restore. May be repeated.",
        ),
    ] = None,
    name: Annotated[
        str | None, typer.Option(help="The name of a new witness's key, such as example.org/w1.")
    ] = None,
    host: Host = "127.0.0.1",
    port: Port = 9200,
) -> None:
    """Cosign a casino's checkpoints as a C2SP witness, and keep evidence of a fork."""
    from api.server import address_of, listen
    from api.witness_server import serve_witness
    from infra.witnessing.folder import open_folder
    from infra.witnessing.witness import Witness
    from projections.verifier.files import read_verifier_key

    if not state:
        raise BadInput("--state", "must not be empty")
    if name is not None and not _NAME.fullmatch(name):
        raise BadInput("--name", "is up to 200 ASCII characters, with no space and no +")
    logs = _keys_by_origin([read_verifier_key(key, "--log-key") for key in log_keys], origins or ())
    with open_folder(Path(state).expanduser(), name) as folder, listen(host, port) as listener:
        # Being told to stop is a witness's ordinary end.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: sys.exit(0))
        print(folder.cosigner.key, flush=True)
        print(f"Witnessing {', '.join(logs)} at {address_of(listener)}", file=sys.stderr)
        serve_witness(Witness(folder, logs, system_clock), listener)


def _keys_by_origin(
    keys: Sequence[VerifierKey], restored: Sequence[str]
) -> dict[str, list[VerifierKey]]:
    """A restore's origin must be named, or the operator could begin a second history at will."""
    if len(keys) + len(restored) > MOST_LOGS:
        raise BadInput("--log-key", f"may be given, with --origin, up to {MOST_LOGS} times")
    logs = {}
    for origin in (*(key.name for key in keys), *restored):
        logs[origin] = [k for k in dict.fromkeys(keys) if f"{origin}/".startswith(f"{k.name}/")]
        if not logs[origin]:
            raise BadInput("--origin", "must begin with the name of a --log-key and a slash")
    return logs
