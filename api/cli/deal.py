"""`pitledger deal`: the rules on a stacked shoe."""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import msgspec
import typer
from msgspec import Struct

from api.cli.common import DEFAULT_DATA, AsJson, Data, console, print_json
from api.cli.felt import felt_table
from api.cli.games import games_for
from api.views.felt import felt_view
from domain.games.cards import read_cards
from domain.games.engine import Bet
from domain.games.rule_set import RuleSet, unknown_game
from domain.games.stacked import deal_stacked, read_amount, read_choice
from domain.refusals import BadInput, Refusal
from domain.rounds.layout import Layout
from domain.text import quoted
from infra.system.text_files import read_lines

LARGEST_SCRIPT_BYTES = 64 * 2**20
LONGEST_SCRIPT_LINE = 2**20
LONGEST_ACTIONS = 10_000

# A comma separates actions, except between the cards of one: `exchange:As,Kd, raise`.
# The look-behind keeps the match linear in a long run of separators.
_BETWEEN_ACTIONS = re.compile(r"(?<![\s,;])[\s,;]+(?=[A-Za-z-]{3})")


class _ScriptBet(Struct, forbid_unknown_fields=True):
    spot: str
    amount: int


class _Case(Struct, forbid_unknown_fields=True):
    """One line of a script. The fields after `actions` are the author's notes."""

    game: str
    bets: list[_ScriptBet]
    cards: list[str] | str
    actions: list[str] | str = []
    name: Any = None
    expect: Any = None
    id: Any = None
    note: Any = None
    comment: Any = None


def deal(
    game: Annotated[str | None, typer.Argument(metavar="GAME", help="A game's id.")] = None,
    cards: Annotated[
        list[str] | None, typer.Option(help='The shoe, top first: "As 10h K♦".')
    ] = None,
    bet: Annotated[
        list[str] | None, typer.Option(metavar="SPOT=AMOUNT", help="Repeatable.")
    ] = None,
    actions: Annotated[
        list[str] | None, typer.Option(help='The choices, in order: "split hit stand".')
    ] = None,
    script: Annotated[
        Path | None, typer.Option(metavar="FILE", help="JSON Lines, a round a line; - for stdin.")
    ] = None,
    more_bets: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="")] = None,
    as_json: AsJson = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Play the rules on a stacked shoe, with no store and no limit on the balance."""
    games = games_for(data)
    if script is not None:
        if game or cards or bet or actions:
            raise BadInput("--script", "takes the place of GAME, --cards, --bet and --actions")
        _run_script(games, script)
        return
    if game is None or cards is None or not bet:
        missing = "GAME" if game is None else "--cards" if cards is None else "--bet"
        raise BadInput(missing, "is required, unless --script is given")

    if stray := [word for word in more_bets or [] if "=" not in word]:
        raise BadInput(
            quoted(stray[0]), "belongs to no option: put --cards and --actions in quotes"
        )
    typed_bets = re.split(r"[\s;]+|,(?=\s*[\w-]+=)", " ".join(bet + (more_bets or [])))
    view = _play(
        games,
        game,
        [_read_bet(typed) for typed in typed_bets if typed],
        cards,
        " ".join(actions or []),
    )
    if as_json:
        print_json(view)
        return
    out = console()
    out.print(f"{games[game].title}, on a stacked shoe: {view['status']}", style="bold")
    out.print(felt_table(view["hands"], view["wagers"], str))
    out.print(f"Staked {view['staked']}, paid {view['paid']}.")
    if view["turn"]:
        out.print(f"Hand {view['turn']['hand']} may now: {', '.join(view['actions'])}.")


def _read_bet(typed: str) -> Bet:
    spot, equals, amount = typed.partition("=")
    if not equals:
        raise BadInput("--bet", f"{quoted(typed)} should be SPOT=AMOUNT, as in 1=1000")
    return Bet(spot.lower(), read_amount(amount, "--bet"))


def _play(
    games: Mapping[str, RuleSet],
    game: str,
    bets: Sequence[Bet],
    cards: list[str] | str,
    actions: list[str] | str,
) -> dict[str, Any]:
    if game not in games:
        raise unknown_game(game, list(games))
    if len(actions if isinstance(actions, str) else " ".join(actions)) > LONGEST_ACTIONS:
        raise BadInput("actions", f"must be at most {LONGEST_ACTIONS:,} characters")
    if isinstance(actions, str):
        actions = [typed for typed in _BETWEEN_ACTIONS.split(actions.strip(" ,;")) if typed]
    shoe = read_cards(cards if isinstance(cards, str) else " ".join(cards))
    played = deal_stacked(games[game], bets, shoe, [read_choice(typed) for typed in actions])
    felt = felt_view(Layout(played.events), played.rules.family)
    return {"game": game, "status": "open" if played.turn else "settled", **felt}


def _run_script(games: Mapping[str, RuleSet], script: Path) -> None:
    """Prints a result for each line, refusals included. Only a file with no round fails."""
    any_readable = False
    for number, line in enumerate(_read_script(script), start=1):
        if line is None:
            too_long = BadInput("line", f"must be at most {LONGEST_SCRIPT_LINE:,} characters")
            _print_refusal(too_long, number)
            continue
        # Files that were joined together can have a byte-order mark on any line.
        if not (line := line.strip().strip("\ufeff\x1a")):
            continue
        any_readable |= line.startswith("{") and line.endswith("}")
        try:
            case = _read_case(line)
            bets = [Bet(bet.spot, bet.amount) for bet in case.bets]
            print_json(_play(games, case.game, bets, case.cards, case.actions))
        except Refusal as refusal:
            _print_refusal(refusal, number)
    if not any_readable:
        advice = f"write one JSON object on each line, in up to {LONGEST_SCRIPT_LINE:,} characters"
        raise BadInput(str(script), f"has no round in it: {advice}")


def _print_refusal(refusal: Refusal, line: int) -> None:
    print_json({"error": refusal.detail, "code": refusal.code, "line": line})


def _read_script(script: Path) -> Iterator[str | None]:
    try:
        if str(script) == "-":
            return read_lines(sys.stdin.buffer, LARGEST_SCRIPT_BYTES, LONGEST_SCRIPT_LINE)
        with script.open("rb") as file:
            return read_lines(file, LARGEST_SCRIPT_BYTES, LONGEST_SCRIPT_LINE)
    except OSError as error:
        raise BadInput(str(script), error.strerror or "cannot be read") from None
    except ValueError as error:
        raise BadInput(str(script), str(error)) from None


def _read_case(line: str) -> _Case:
    try:
        return msgspec.json.decode(line, type=_Case)
    except msgspec.ValidationError as error:
        cause, _, field = str(error).partition(" - at `$.")
        raise BadInput(field.removesuffix("`") or "line", cause[:200]) from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise BadInput("line", f"is not a JSON object: {error}") from None
