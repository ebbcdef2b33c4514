"""What a player may do at a shared table. The house's response is in `dealing`."""

from domain.accounts.account import Account, Seated, Unseated
from domain.events import Change, Event
from domain.games.engine import Bet
from domain.games.rule_set import RuleSet
from domain.games.shuffle import SealedSeed, check_client_seed
from domain.house.house import House
from domain.refusals import BadInput, NotNow
from domain.rounds.play import check_can_bet, check_commitment
from domain.tables.table import (
    BET_ABANDONED,
    BetCleared,
    BetOffered,
    BettingOpened,
    BettingTimed,
    Clocks,
    DealPressed,
    PlayerSeated,
    SeatLeft,
    Table,
    TableKind,
    TableOpened,
)


def open_table(
    table_id: str,
    rule_set: RuleSet,
    kind: TableKind,
    currency: str,
    clocks: Clocks,
    seed: SealedSeed,
    now_ms: int,
) -> list[Change]:
    if not rule_set.shared_tables:
        raise BadInput("game", f"{rule_set.game} is not played at shared tables")
    if kind == "private":
        opening = TableOpened(rule_set.game, kind, currency, 1, None)
    else:
        opening = TableOpened(rule_set.game, kind, currency, len(rule_set.rules.spots()), clocks)
    return [Change(table_id, [opening, open_betting(opening, seed, now_ms)])]


def open_betting(opening: TableOpened, seed: SealedSeed, now_ms: int) -> BettingOpened:
    return BettingOpened(seed, now_ms + opening.clocks.betting_ms if opening.clocks else None)


def start_betting_again(table: Table, seed: SealedSeed, now_ms: int) -> Change:
    """Reopens betting under a new commitment. Bets are cleared, since their seeds predate it."""
    cleared = [BetCleared(bet.seat, "stale-commitment") for bet in table.bets()]
    return Change(table.id, [*cleared, open_betting(table.opening, seed, now_ms)])


def join(table: Table, account: Account, house: House) -> list[Change]:
    if account.table == table.id:
        return []
    if account.table:
        raise NotNow("seated-elsewhere", f"the player must leave table {account.table} first")
    if table.status == "closed":
        raise NotNow("table-closed", "everyone has left this table")
    if account.currency.code != table.opening.currency:
        raise NotNow("wrong-currency", f"this table plays in {table.opening.currency}")
    _rules_of(table, house)
    free = [number for number in range(1, table.opening.seats + 1) if number not in table.seats]
    if not free:
        raise NotNow("table-full", "every seat is taken")
    return [
        Change(table.id, [PlayerSeated(free[0], account.id)]),
        Change(account.id, [Seated(table.id)]),
    ]


def leave(table: Table, account: Account) -> list[Change]:
    """Frees the seat and drops any undealt bet. The house plays out a hand in progress."""
    return vacate(table, SeatLeft(_seat_of(table, account), "left"))


def give_up(table: Table, player: str, reason: str) -> list[Change]:
    """The house frees a player's seat between rounds. During one, the clocks do so later."""
    number = table.seat_of(player)
    if number is None or table.status != "betting":
        return []
    cleared: list[Event] = [BetCleared(number, reason)] if table.seats[number].bet else []
    return [Change(table.id, cleared), *vacate(table, SeatLeft(number, "idle"))]


def vacate(table: Table, left: SeatLeft) -> list[Change]:
    return [Change(table.id, [left]), Change(table.seats[left.seat].player, [Unseated(table.id)])]


def offer_bet(
    table: Table,
    account: Account,
    house: House,
    amount: int | None,
    client_seed: str,
    commitment: str | None,
    now_ms: int,
) -> list[Change]:
    """With no amount, it repeats the seat's bet from the last round that it was dealt."""
    check_client_seed(client_seed)
    seat = _betting_seat(table, account)
    clocks, left_ms = table.opening.clocks, (table.deadline_ms or 0) - now_ms
    if clocks and table.bets() and left_ms <= 0:
        raise NotNow("round-open", "betting has closed, and the cards are about to be dealt")
    amount = amount or table.seats[seat].last_amount
    if amount is None:
        raise NotNow("no-bet", "this seat has no earlier bet to repeat")
    check_bet(table, account, house, Bet(str(seat), amount, seat), now_ms)
    check_commitment(commitment, table.seed)

    digest = house.current_rules(table.opening.game).digest
    events: list[Event] = [BetOffered(seat, amount, client_seed, commitment is not None, digest)]
    if clocks and not table.bets() and left_ms < clocks.clearing_ms:
        # Time is up, or nearly, and nobody is waiting. It starts over under the same commitment.
        events.insert(0, BettingTimed(now_ms + clocks.betting_ms))
    return [Change(table.id, events)]


def clear_bet(table: Table, account: Account) -> list[Change]:
    seat = _betting_seat(table, account)
    return [Change(table.id, [BetCleared(seat, "cleared")] if table.seats[seat].bet else [])]


def clear_if_left(table: Table, player: str, left_before_ms: int) -> Change:
    number = table.seat_of(player) or 0
    is_left = table.on_offer(player) and table.seats[number].bet_at_ms <= left_before_ms
    return Change(table.id, [BetCleared(number, BET_ABANDONED)] if is_left else [])


def press_deal(table: Table, account: Account, now_ms: int) -> list[Change]:
    seat = _betting_seat(table, account)
    if not table.seats[seat].bet:
        raise NotNow("no-bet", "a bet must be placed before Deal")
    events: list[Event] = [] if table.seats[seat].ready else [DealPressed(seat)]
    clocks = table.opening.clocks
    if clocks and now_ms + clocks.deal_ms < (table.deadline_ms or 0):
        events.append(BettingTimed(now_ms + clocks.deal_ms))
    return [Change(table.id, events)]


def check_bet(table: Table, account: Account, house: House, bet: Bet, now_ms: int) -> None:
    """Checks a bet. It runs at the offer and again at the deal, since much can change between."""
    rule_set = _rules_of(table, house)
    if bet.spot not in rule_set.rules.spots():
        raise NotNow("game-disabled", "the game no longer has a box for this seat")
    rule_set.limits_in(account.currency.code).check("amount", bet.amount)
    check_can_bet(account, house, rule_set, [bet], now_ms)


def _rules_of(table: Table, house: House) -> RuleSet:
    published = house.games.get(table.opening.game)
    if published is None or not published.rule_set.shared_tables:
        raise NotNow("game-disabled", "this game is no longer dealt at shared tables")
    return published.rule_set


def _seat_of(table: Table, account: Account) -> int:
    seat = table.seat_of(account.id)
    if seat is None:
        raise NotNow("not-seated", "the player has no seat at this table")
    return seat


def _betting_seat(table: Table, account: Account) -> int:
    seat = _seat_of(table, account)
    if table.status != "betting":
        raise NotNow("round-open", "the cards are dealt: betting opens when the round ends")
    return seat
