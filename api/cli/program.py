"""`pitledger program`: the digest of the program's own files."""

from typing import Annotated

import typer

from api.cli.common import AsJson, print_json
from infra.system.program_files import digest_of, listing_of, read_manifest


def program(
    expect: Annotated[
        str | None, typer.Option(metavar="DIGEST", help="Exit with 1 unless it is this.")
    ] = None,
    listing: Annotated[bool, typer.Option("--list", help="Print each file's SHA-256.")] = False,
    as_json: AsJson = False,
) -> None:
    """Print the digest of the program's own files, which a server checks each day."""
    manifest = read_manifest()
    digest = digest_of(manifest)
    if as_json:
        print_json({"digest": digest, "files": manifest})
    else:
        print(listing_of(manifest) if listing else f"{digest}\n", end="")
    if expect is not None and expect.strip().lower() != digest:
        typer.echo("pitledger: the program's files do not have the digest expected", err=True)
        raise typer.Exit(1)
