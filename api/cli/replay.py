"""`pitledger replay`: deal an ended round again. It needs the log, but no secret."""

from typing import Annotated

import typer
from rich import box
from rich.table import Table
from rich.text import Text

from api.cli.common import DEFAULT_DATA, AsJson, Data, console, print_json
from api.cli.felt import cards_text, felt_table
from api.cli.sources import ExportFile, Source, round_named
from api.cli.verify import Keys
from api.views.outcome import OutcomeView, outcome_view
from api.views.replay import ReplayView, StepView, replay_view
from domain.accounts.account import Account
from domain.events import BrokenStream
from domain.house.house import HOUSE, House
from domain.money import Currency
from domain.rounds.layout import Layout
from domain.rounds.outcome import ORDINARY, outcome_of
from domain.rounds.replay import replay as deal_again
from domain.rounds.round import RoundVoided
from domain.tables.absence import circumstances_at
from domain.tables.table import Table as SharedTable
from projections.reading.round_money import debts_left_by


def replay(
    round_id: Annotated[str, typer.Argument(metavar="ROUND_ID", help="An ended round.")],
    as_json: AsJson = False,
    data: Data = DEFAULT_DATA,
    export: ExportFile = None,
    keys: Keys = None,
) -> None:
    """Deal a round again from its seed, compare every event, and show it step by step."""
    with Source(data, export, keys or [], None, as_json).open_log() as casino:
        round_ = round_named(casino, round_id)
        house = casino.load(HOUSE).state
        account = next((casino.load(taken.player).state for taken in round_.seats()), None)
        table = casino.load(round_.opening.table).state if round_.opening.table else None
        debts = debts_left_by(casino, round_) if round_.void else {}
    if not isinstance(house, House) or not isinstance(account, Account):
        raise BrokenStream(f"the log lacks the rules or the player of round {round_.id}")

    rules_text = house.rules_named(round_.opening.rules).text
    view = replay_view(deal_again(round_, rules_text), account.currency)
    found = circumstances_at(table, round_) if isinstance(table, SharedTable) else ORDINARY
    # The words follow the stored events, which a replay that differs has just put in doubt.
    seats = [taken.seat for taken in round_.seats()] if view["verified"] else []
    outcomes = {
        seat: outcome_view(
            outcome_of(
                round_, Layout(round_.events()), seat, account.currency, found._replace(debts=debts)
            )
        )
        for seat in seats
    }
    if as_json:
        print_json(view)
    else:
        _show(view, account.currency, outcomes)
    if not view["verified"]:
        raise typer.Exit(1)


def _show(view: ReplayView, currency: Currency, outcomes: dict[int, OutcomeView | None]) -> None:
    out = console()
    out.print(f"REPLAY of round {view['round']} ({view['game']}). No money moves.", style="bold")
    out.print(f"  opened       {view['steps'][0]['at']}")
    out.print(f"  commitment   {view['commitment']}")
    out.print(f"  server seed  {view['server_seed']}")
    out.print(f"  client seed  {view['client_seed']}")

    steps = Table("Step", "Time", "What happened", "Hand", "Log", box=box.SIMPLE_HEAD)
    for step in view["steps"]:
        verdict = Text("same", "green") if step["matches"] else Text("DIFFERS", "bold red")
        time = (step["at"] or "")[11:19]
        steps.add_row(str(step["step"]), time, step["text"], _changed_hand(step, view), verdict)
    out.print(steps)
    out.print(felt_table(view["hands"], view["wagers"], currency.format))
    if view["steps"][-1]["type"] != RoundVoided.topic:
        out.print(
            f"Staked {currency.format(view['staked'])}, paid {currency.format(view['paid'])}."
        )
    for seat, outcome in outcomes.items():
        if outcome:
            whose = f"Seat {seat}: " if len(outcomes) > 1 else ""
            out.print(f"{whose}{outcome['headline']}", style="bold")
            out.print("\n".join(f"  {line}" for line in outcome["lines"]))
    if view["verified"]:
        out.print(
            f"Verified: the seed fits its commitment, and all {len(view['steps'])} events agree.",
            style="green",
        )
    for fault in view["faults"]:
        out.print(f"NOT VERIFIED: {fault}", style="bold red")


def _changed_hand(step: StepView, view: ReplayView) -> Text:
    before = view["steps"][max(step["step"] - 2, 0)]["hands"]
    cards_before = {hand["name"]: hand["cards"] for hand in before}
    for hand in step["hands"]:
        if hand["cards"] != cards_before.get(hand["name"]):
            return cards_text(hand["cards"]) + f" ({hand['reads']})"
    return Text()
