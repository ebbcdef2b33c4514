"""`pitledger rng`: testing the shuffle, and exporting its output for outside batteries."""

import struct
import sys
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from typing import Annotated, Literal

import typer
from msgspec.structs import asdict

from api.cli.charts import print_chart
from api.cli.common import AsJson, console, print_json
from api.cli.output import write_stream
from api.cli.progress import progress_bar
from api.cli.seeds import Seed, given_or_random
from domain.games.cards import DECK
from domain.games.shuffle import random_words
from domain.odds.par_sheet import Chart
from domain.refusals import BadInput
from domain.trials.randomness import FALSE_ALARM_RATE, FEWEST_SHOES, LEAST_P_VALUE, Finding, Sample
from domain.trials.seeds import CLIENT_SEED, server_seed_for, shoe_for

MOST_SHOES = 10**9
MOST_BYTES = 2**40
DEFAULT_SHOES = 100_000
DEFAULT_BYTES = 2**20
# Shuffling one deck uses about this many words. Like a round, the export then changes seed.
WORDS_FROM_A_SEED = 64

ShoesToTest = Annotated[
    int, typer.Option(min=FEWEST_SHOES, max=MOST_SHOES, metavar="N", help="How many to shuffle.")
]
Decks = Annotated[int, typer.Option(min=1, max=8, metavar="N", help="In each shoe.")]
Depth = Annotated[
    int | None,
    typer.Option(
        min=2, max=8 * len(DECK), metavar="N", help="Cards dealt from each shoe. All if omitted."
    ),
]
Out = Annotated[Path | None, typer.Option(metavar="FILE", help="Standard output if omitted or -.")]

rng = typer.Typer()


@rng.callback(invoke_without_command=True)
def _test_unless_told_otherwise(
    context: typer.Context,
    shoes: ShoesToTest = DEFAULT_SHOES,
    decks: Decks = 1,
    depth: Depth = None,
    seed: Seed = None,
    as_json: AsJson = False,
) -> None:
    """Test the shuffle, or export its output. With no command, the tests are run."""
    if context.invoked_subcommand is None:
        run_tests(shoes, decks, depth, seed, as_json)
    elif (shoes, decks, depth, seed, as_json) != (DEFAULT_SHOES, 1, None, None, False):
        raise BadInput("rng", f"options go after the word {context.invoked_subcommand}")


@rng.command("test")
def run_tests(
    shoes: ShoesToTest = DEFAULT_SHOES,
    decks: Decks = 1,
    depth: Depth = None,
    seed: Seed = None,
    as_json: AsJson = False,
) -> None:
    """Test dealt cards by place, neighbour, run and successive shoe. A failure exits 1."""
    seed, depth = given_or_random(seed), _checked_depth(depth, decks)
    sample = Sample(decks, depth)
    with progress_bar("Shuffling") as report:
        for number in range(shoes):
            sample.add(list(islice(shoe_for(seed, number, decks), depth)))
            if number % 1000 == 0:
                report(number, shoes)
        report(shoes, shoes)
    findings = sample.findings()
    passed = all(finding.passed for finding in findings)
    if as_json:
        print_json(
            {
                "passed": passed,
                "seed": seed,
                "shoes": shoes,
                "decks": decks,
                "depth": depth,
                "false_alarm_rate": FALSE_ALARM_RATE,
                "least_p_value": LEAST_P_VALUE,
                "tests": [asdict(finding) | {"passed": finding.passed} for finding in findings],
            }
        )
    else:
        out = console()
        out.print(f"{depth} cards from each of {shoes:,} {decks}-deck shoes, seed {seed}")
        print_chart(out, _findings_chart(findings, "Passed" if passed else "FAILED"))
    if not passed:
        raise typer.Exit(1)


@rng.command("bytes")
def export_bytes(
    size: Annotated[
        int | None,
        typer.Option(
            "--count", min=1, max=MOST_BYTES, metavar="N", help=f"{DEFAULT_BYTES} if omitted."
        ),
    ] = None,
    endless: Annotated[
        bool, typer.Option("--endless", help="Write until the reader closes the pipe.")
    ] = False,
    seed: Seed = None,
    out: Out = None,
) -> None:
    """Write the raw random stream, before it is scaled to cards."""
    if endless and (size or _file(out)):
        raise BadInput("--endless", "is for a pipe, and goes with neither --count nor --out")
    chunks = _stream(_announced(seed), None if endless else size or DEFAULT_BYTES)
    write_stream(chunks, _file(out), is_text=False)


@rng.command("cards")
def export_cards(
    shoes: Annotated[
        int, typer.Option(min=1, max=MOST_SHOES, metavar="N", help="How many to shuffle.")
    ] = FEWEST_SHOES,
    decks: Decks = 1,
    depth: Depth = None,
    form: Annotated[
        Literal["names", "numbers"],
        typer.Option("--format", help="As Td 2c, or places in an unshuffled deck, 0 to 51."),
    ] = "names",
    seed: Seed = None,
    out: Out = None,
) -> None:
    """Write dealt cards as text, one shoe to a line."""
    depth, seed = _checked_depth(depth, decks), _announced(seed)
    written = {card: card if form == "names" else str(place) for place, card in enumerate(DECK)}
    deals = (islice(shoe_for(seed, number, decks), depth) for number in range(shoes))
    lines = (" ".join(written[card] for card in cards).encode() + b"\n" for cards in deals)
    write_stream(lines, _file(out), is_text=True)


def _stream(seed: str, size: int | None) -> Iterator[bytes]:
    layout = struct.Struct(f">{WORDS_FROM_A_SEED}I")
    starts = count(0, layout.size) if size is None else range(0, size, layout.size)
    for number, start in enumerate(starts):
        words = random_words(server_seed_for(seed, number), CLIENT_SEED)
        chunk = layout.pack(*islice(words, WORDS_FROM_A_SEED))
        yield chunk if size is None else chunk[: size - start]


def _checked_depth(depth: int | None, decks: int) -> int:
    size = decks * len(DECK)
    if depth is not None and depth > size:
        raise BadInput("--depth", f"must be at most {size}, the cards in a {decks}-deck shoe")
    return depth or size


def _announced(seed: str | None) -> str:
    """Prints a randomly chosen seed to standard error, since the export cannot hold it."""
    chosen = given_or_random(seed)
    if seed is None:
        print(f"seed {chosen}", file=sys.stderr)
    return chosen


def _file(out: Path | None) -> Path | None:
    return None if out == Path("-") else out


def _findings_chart(findings: list[Finding], verdict: str) -> Chart:
    return Chart(
        verdict,
        ["Test", "Statistic", "Distribution", "p-value", "Result"],
        [
            [
                finding.test,
                finding.statistic,
                f"chi-square, {df:,} df" if (df := finding.degrees_of_freedom) else "normal",
                finding.p_value,
                "passed" if finding.passed else "FAILED",
            ]
            for finding in findings
        ],
        f"A test fails on a two-sided p-value below {LEAST_P_VALUE:g}, so a perfect shuffle fails"
        f" about one run in {1 / FALSE_ALARM_RATE:,.0f}.",
    )
