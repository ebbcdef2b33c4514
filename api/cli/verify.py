"""`pitledger verify`. With a file it touches no store, no data folder and no secret."""

import os
from pathlib import Path
from typing import Annotated

import typer

from api.cli.common import DEFAULT_DATA, AsJson, Data, clean_up_on_signal, config_for, print_json
from api.cli.output import printable
from api.cli.progress import progress_when_needed

Keys = Annotated[
    list[str] | None,
    typer.Option(
        "--key",
        metavar="VERIFIER_KEY",
        help="The operator's key from /v1/log/key, or a file that holds it. It may be repeated.",
    ),
]


def verify(
    file: Annotated[
        Path | None, typer.Argument(metavar="FILE", help="An export or a receipt. Else the store.")
    ] = None,
    keys: Keys = None,
    since: Annotated[
        Path | None,
        typer.Option(metavar="CHECKPOINT_FILE", help="One you kept: the log must extend it."),
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, max=256, help="Processes. Else one for each core.")
    ] = None,
    as_json: AsJson = False,
    data: Data = DEFAULT_DATA,
    policy_file: Annotated[
        Path | None,
        typer.Option("--policy", metavar="FILE", help="A C2SP policy, whose quorum must cosign."),
    ] = None,
    state: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Remember what was verified here, and go on from it."),
    ] = None,
) -> None:
    """Check the signature, the tree, and every card and cent. A failure exits 1."""
    from api.views.quorum import quorum_lines, quorum_view
    from api.views.verdict import verdict_lines, verdict_view
    from projections.verifier.files import read_checkpoint_file, read_verifier_key
    from projections.verifier.quorum import apply_policy, read_policy_file
    from projections.verifier.verdict import VerifyOptions, verify_file

    policy = read_policy_file(policy_file) if policy_file else None
    trusted = [read_verifier_key(key) for key in keys or ()]
    terms = VerifyOptions(
        trusted,
        read_checkpoint_file(since) if since else None,
        jobs or os.cpu_count() or 1,
        state,
        lambda verdict: not (policy and apply_policy(verdict, policy)[0].failure_count),
    )
    with clean_up_on_signal(), progress_when_needed() as bar:
        if file:
            verdict = verify_file(file, terms, bar("Verifying entries"))
        else:
            from projections.processes.verification import verify_store

            on_log, on_derived = bar("Verifying entries"), bar("Checking projections")
            cosigned = bool(policy and policy.needs_witnesses)
            verdict = verify_store(config_for(data), terms, on_log, on_derived, cosigned=cosigned)
    verdict, witnessed = apply_policy(verdict, policy, terms.since) if policy else (verdict, None)
    if as_json:
        print_json(
            verdict_view(verdict, terms.since) | (quorum_view(witnessed) if witnessed else {})
        )
    else:
        *findings, conclusion = verdict_lines(verdict, terms.since)
        if witnessed:
            findings += quorum_lines(witnessed, not verdict.failure_count)
        print("\n".join(map(printable, [*findings, conclusion])))
    if verdict.failure_count:
        raise typer.Exit(1)
