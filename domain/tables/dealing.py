"""What the house does at a shared table by itself: deal, keep time, and play for the absent."""

from collections.abc import Mapping

from msgspec import Struct

from domain.accounts.account import Account
from domain.accounts.limit_checks import adopt_house_limits
from domain.events import Change, Event
from domain.games.engine import Bet
from domain.games.events import TurnOpened
from domain.house.house import House
from domain.protection.pace import BRIEF_REFUSALS
from domain.refusals import Refusal
from domain.rounds import play
from domain.rounds.round import Round, SeatTaken
from domain.tables.seats import check_bet, open_betting, vacate
from domain.tables.table import (
    BET_EXPIRED,
    BetCleared,
    BetOffered,
    RoundDealt,
    SeatLeft,
    Table,
    TableClosed,
    TurnTimed,
)


class TableContext(Struct, frozen=True):
    """What the house's moves need: `accounts` of all seated or playing, and the table's `kit`."""

    table: Table
    round: Round | None
    accounts: Mapping[str, Account]
    house: House
    kit: play.DealingKit
    now_ms: int


def next_move(scene: TableContext) -> list[Change]:
    """The house's next changes. Apply them and call again, until it returns none."""
    if scene.table.status == "playing" and scene.round:
        return _run_round(scene, scene.round)
    return _run_betting(scene) if scene.table.status == "betting" else []


def _run_round(context: TableContext, round_: Round) -> list[Change]:
    table, now_ms, turn = context.table, context.now_ms, round_.history[-1].event
    if not isinstance(turn, TurnOpened):
        if not table.seats:
            return [Change(table.id, [TableClosed()])]
        return [Change(table.id, [open_betting(table.opening, context.kit.next_seed, now_ms)])]

    accounts = {taken.seat: context.accounts[taken.player] for taken in round_.seats()}
    has_left = table.seat_of(accounts[turn.seat].id) is None
    if not has_left and table.timed_step != round_.step:
        clocks = table.opening.clocks
        ends_at_ms = now_ms + clocks.turn_ms if clocks else None
        return [Change(table.id, [TurnTimed(round_.step, ends_at_ms)])]
    if has_left or _has_passed(table.deadline_ms, now_ms):
        rule_set = context.house.rules_named(round_.opening.rules).rule_set
        return play.choose_for_absent(round_, accounts, rule_set, context.kit.server_seed, turns=1)
    return []


def _run_betting(context: TableContext) -> list[Change]:
    table, now_ms = context.table, context.now_ms
    if not table.seats:
        return [Change(table.id, [TableClosed()])]
    for number, idle_at_ms in table.idle_deadlines().items():
        if idle_at_ms <= now_ms:
            return vacate(table, SeatLeft(number, "idle"))
    is_time = _has_passed(table.deals_at_ms(), now_ms)
    if not table.bets() or not (is_time or _all_are_ready(context)):
        return []
    if table.bets_have_expired(now_ms):
        return [Change(table.id, [BetCleared(bet.seat, BET_EXPIRED) for bet in table.bets()])]

    refused: list[Event] = [
        BetCleared(bet.seat, code)
        for bet in table.bets()
        if (code := _refusal_code(context, bet.seat, bet.amount) or _change_of_rules(context, bet))
    ]
    return [Change(table.id, refused)] if refused else _deal(context)


def _all_are_ready(context: TableContext) -> bool:
    """Whether to deal now. A seat that cannot bet the minimum, even soon, is not waited for."""
    table = context.table
    published = context.house.games.get(table.opening.game)
    least = published.rule_set.limits_in(table.opening.currency).min if published else 0
    return any(seat.ready for seat in table.seats.values()) and all(
        seat.ready
        or _refusal_code(context, number, least) not in (None, *BRIEF_REFUSALS)
        or (not seat.bet and _wallet_lacks(context.accounts[seat.player], least))
        for number, seat in table.seats.items()
    )


def _wallet_lacks(account: Account, amount: int) -> bool:
    stated = account.wallet.balance if account.wallet else None
    return stated is not None and stated < amount


def _refusal_code(context: TableContext, seat: int, amount: int) -> str | None:
    account = context.accounts[context.table.seats[seat].player]
    try:
        check_bet(
            context.table, account, context.house, Bet(str(seat), amount, seat), context.now_ms
        )
    except Refusal as refusal:
        return refusal.code
    return None


def _change_of_rules(context: TableContext, bet: BetOffered) -> str | None:
    in_force = context.house.current_rules(context.table.opening.game).digest
    return None if bet.rules == in_force else "rules-changed"


def _deal(context: TableContext) -> list[Change]:
    table, bets = context.table, context.table.bets()
    players = {bet.seat: table.seats[bet.seat].player for bet in bets}
    dealt = play.deal_round(
        context.kit,
        context.house.current_rules(table.opening.game),
        [SeatTaken(bet.seat, players[bet.seat], bet.echoed) for bet in bets],
        {seat: context.accounts[player] for seat, player in players.items()},
        [Bet(str(bet.seat), bet.amount, bet.seat) for bet in bets],
        sealed=table.seed,
        client_seed=",".join(bet.client_seed for bet in bets),
        table=table.id,
    )
    safeguards = context.house.policy.protection
    adopted = [adopt_house_limits(context.accounts[each], safeguards) for each in players.values()]
    return [Change(table.id, [RoundDealt(context.kit.round_id)]), *dealt, *adopted]


def _has_passed(deadline_ms: int | None, now_ms: int) -> bool:
    return deadline_ms is not None and now_ms >= deadline_ms
