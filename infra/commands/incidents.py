"""Declaring an incident, and the steps that carry it out."""

from functools import partial

from domain.accounts.account import Account
from domain.desk.incident import (
    Incident,
    IncidentCompleted,
    IncidentDeclared,
    IncidentRoundVoided,
    IncidentTerms,
    Seat,
    Treatment,
    treatment_of,
    winnings_kept,
)
from domain.desk.orders import IncidentDeclaration, Void
from domain.events import Change
from domain.rounds import corrections
from domain.rounds.outcome import stake_and_payout
from domain.rounds.round import Round
from infra.commands.corrections import decide_void
from infra.commands.ordering import execute_order
from infra.commands.settling import execute_and_settle
from infra.runner.callers import THE_HOUSE, Call
from infra.runner.pit import Command, Pit
from infra.runner.work import Outcome, Work
from infra.system.ids import new_id


async def declare_incident(pit: Pit, call: Call, terms: IncidentTerms) -> Outcome:
    """Records the incident, and voids nothing yet."""
    terms.grounds.check()
    now_ms = pit.clock()
    order = IncidentDeclaration(new_id(now_ms), terms.until(now_ms))
    command = Command(order.command, order.incident, terms)
    return await execute_order(pit, call, command, order, partial(decide_declaration, order))


async def decide_declaration(order: IncidentDeclaration, work: Work) -> None:
    work.record(Change(order.incident, [IncidentDeclared(order.terms)]))


async def treat_round(pit: Pit, incident_id: str, round_id: str, player: str) -> Treatment:
    """Voids the round if it is still due. It is safe to repeat, and on several servers at once."""
    treatment: Treatment = "void"

    async def decide(work: Work) -> None:
        nonlocal treatment
        incident, round_ = await work.get(Incident, incident_id), await work.get(Round, round_id)
        treatment = "void"
        if incident.completion or round_.status == "voided":
            return
        seats = []
        for taken in round_.seats():
            is_on_a_wallet = (await work.get(Account, taken.player)).wallet is not None
            seats.append(Seat(taken.player, *stake_and_payout(round_, taken.seat), is_on_a_wallet))
        is_open, keep_winnings = round_.status == "open", incident.terms.keep_winnings
        treatment = treatment_of(seats, is_open=is_open, keep_winnings=keep_winnings)
        if treatment == "void":
            await _void(pit, work, incident, round_, seats)

    await execute_and_settle(
        pit, Call(THE_HOUSE), Command("round.void", player, None, player), decide
    )
    return treatment


async def _void(pit: Pit, work: Work, incident: Incident, round_: Round, seats: list[Seat]) -> None:
    grounds, own = incident.grounds, [seat for seat in seats if not seat.is_on_a_wallet]
    debts = {seat.player: (await work.get(Account, seat.player)).debt for seat in own}
    kept = {seat.player: winnings_kept(seat, incident.terms.keep_winnings) for seat in own}
    # Winnings are given before the void takes them back, so that they leave no debt.
    for player, amount in kept.items():
        if amount:
            account = await work.get(Account, player)
            work.record(*corrections.adjust(account, amount, grounds, round_.id))
    await decide_void(pit, Void(seats[0].player, round_.id, grounds), work)
    # At a shared table a refund can come after the same player's debt, and then pays it off.
    for seat in own:
        account = await work.get(Account, seat.player)
        due = min(-seat.net, incident.debts.get(seat.player, 0), account.debt, account.available)
        if due > 0:
            work.record(*corrections.settle_debt(account, "collect", due, grounds))
    changes = {who: (await work.get(Account, who)).debt - debt for who, debt in debts.items()}
    voided = IncidentRoundVoided(
        round_.id,
        round_.opening.currency,
        sum(seat.staked for seat in seats),
        sum(seat.paid for seat in seats),
        sum(kept.values()),
        {player: change for player, change in changes.items() if change},
    )
    work.record(Change(incident.id, [voided]))


async def complete_incident(pit: Pit, incident_id: str, completed: IncidentCompleted) -> None:
    async def decide(work: Work) -> None:
        if (await work.get(Incident, incident_id)).completion is None:
            work.record(Change(incident_id, [completed]))

    await pit.execute(Call(THE_HOUSE), Command("incident.complete", incident_id), decide)
