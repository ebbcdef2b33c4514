"""Playing for money: the use cases that change a round and its players' accounts together."""

from collections.abc import Mapping, Sequence
from math import inf
from typing import NamedTuple

from msgspec import Struct

from domain.accounts.account import (
    Account,
    CommitmentIssued,
    Paid,
    RoundTotals,
    Staked,
    check_affordable,
    check_funds,
)
from domain.accounts.limit_checks import (
    adopt_house_limits,
    check_may_pay_in,
    check_opening_stake,
    check_optional_stake,
)
from domain.events import BrokenStream, Change, Event
from domain.games.engine import Bet, Choice, Game, check_offered
from domain.games.events import BetPlaced, WagerSettled
from domain.games.rule_set import RuleSet
from domain.games.shuffle import SHUFFLE_VERSION, SealedSeed, check_client_seed, shuffled_shoe
from domain.house.house import House, RulesPublished
from domain.protection.pace import check_pace
from domain.refusals import NotNow
from domain.rounds.redeal import deal_again
from domain.rounds.round import Round, RoundEnded, RoundOpened, SeatTaken

SOLO_SEAT = 1


class BetSlip(Struct, frozen=True, omit_defaults=True):
    game: str
    bets: tuple[Bet, ...]
    client_seed: str
    commitment: str | None = None


class DealingKit(Struct, frozen=True):
    """What dealing needs from outside: a name for a new round, and seeds."""

    round_id: str
    server_seed: bytes
    next_seed: SealedSeed
    software_version: str


class Chosen(NamedTuple):
    """A game after a choice, whose events begin at `since`. No hidden card affects its `cost`."""

    game: Game
    since: int
    cost: int


def open_round(
    account: Account, house: House, slip: BetSlip, kit: DealingKit, now_ms: int
) -> list[Change]:
    """Takes a bet and deals. All checks come first, so a refusal reveals nothing about the shoe."""
    published, bets = accept_slip(account, house, slip, now_ms)
    dealt = deal_round(
        kit,
        published,
        [SeatTaken(SOLO_SEAT, account.id, echoed=slip.commitment is not None)],
        {SOLO_SEAT: account},
        bets,
        sealed=account.seed,
        client_seed=slip.client_seed,
    )
    adopted = adopt_house_limits(account, house.policy.protection)
    return [*dealt, adopted, Change(account.id, [CommitmentIssued(kit.next_seed)])]


def accept_slip(
    account: Account, house: House, slip: BetSlip, now_ms: int
) -> tuple[RulesPublished, Sequence[Bet]]:
    published = house.current_rules(slip.game)
    bets = published.rule_set.accept(slip.bets, account.currency.code)
    check_client_seed(slip.client_seed)
    check_can_bet(account, house, published.rule_set, bets, now_ms)
    check_commitment(slip.commitment, account.seed)
    if house.may_have_revealed(account.seed):
        raise NotNow("stale-commitment", "the log was restored, and a new commitment is on its way")
    return published, bets


def check_can_bet(
    account: Account, house: House, rule_set: RuleSet, bets: Sequence[Bet], now_ms: int
) -> None:
    """Refuses a new round, solo or at a table, for exclusion, switches, funds, limits or pace."""
    check_may_pay_in(account, now_ms)
    house.check_switches(rule_set.game, account.id)
    if account.open_round:
        raise NotNow("round-open", f"round {account.open_round} must be finished first")
    needed = sum(bet.amount + rule_set.rules.held_for(bet) for bet in bets)
    check_affordable(account, needed)
    check_opening_stake(account, needed, house.policy.protection, now_ms)
    check_pace(account.activity, house.policy.protection, now_ms)


def check_commitment(echoed: str | None, sealed: SealedSeed) -> None:
    if echoed not in (None, sealed.commitment):
        raise NotNow("stale-commitment", "that is not the current commitment")


def deal_round(
    kit: DealingKit,
    published: RulesPublished,
    seats: Sequence[SeatTaken],
    accounts: Mapping[int, Account],
    bets: Sequence[Bet],
    *,
    sealed: SealedSeed,
    client_seed: str,
    table: str | None = None,
) -> list[Change]:
    rule_set, currency = published.rule_set, accounts[seats[0].seat].currency.code
    opening = RoundOpened(
        published.game,
        rule_set.rules.family,
        published.digest,
        currency,
        table,
        sealed,
        client_seed,
        SHUFFLE_VERSION,
        kit.software_version,
    )
    shoe = shuffled_shoe(kit.server_seed, client_seed, rule_set.rules.decks)
    game = rule_set.deal(bets, shoe, currency)
    return [
        Change(kit.round_id, [opening, *seats]),
        *_changes(kit.round_id, published.game, accounts, game, kit.server_seed, since=0),
    ]


def act(
    round_: Round,
    accounts: Mapping[int, Account],
    rule_set: RuleSet,
    server_seed: bytes,
    player: str,
    choice: Choice,
    step: int,
    now_ms: int,
) -> list[Change]:
    chosen = choose(round_, accounts, rule_set, server_seed, player, choice, step, now_ms)
    return _changes(round_.id, rule_set.game, accounts, chosen.game, server_seed, chosen.since)


def choose(
    round_: Round,
    accounts: Mapping[int, Account],
    rule_set: RuleSet,
    server_seed: bytes,
    player: str,
    choice: Choice,
    step: int,
    now_ms: int,
) -> Chosen:
    """Checks a player's choice and plays it on a copy of the game. It moves no money."""
    if step != round_.step:
        raise NotNow("stale-step", f"the round is at step {round_.step}, not {step}")
    if round_.void:
        raise NotNow("illegal-action", f"cannot {choice.action}: the round was voided")
    game = resume(round_, rule_set, server_seed)
    if game.turn and accounts[game.turn.seat].id != player:
        raise NotNow("illegal-action", f"it is the turn of seat {game.turn.seat}")
    turn = check_offered(game.turn, choice.action)
    account = accounts[turn.seat]
    check_affordable(account, turn.offers[choice.action])
    since = len(game.events)
    game.choose(choice)
    # A raise was counted when it was first held, so only what goes beyond it is optional.
    committed = _money_in(game.events[since:], turn.seat)[0] + _held(game, turn.seat)
    check_optional_stake(account, cost := max(0, committed - account.reserved), now_ms)
    return Chosen(game, since, cost)


def choose_for_absent(
    round_: Round,
    accounts: Mapping[int, Account],
    rule_set: RuleSet,
    server_seed: bytes,
    turns: float = inf,
) -> list[Change]:
    """The house plays `turns` turns for an absent player, by default all, and pays as usual."""
    game = resume(round_, rule_set, server_seed)
    since = len(game.events)
    while game.turn and turns > 0:
        game.choose(game.house_choice(game.turn))
        turns -= 1
    return _changes(round_.id, rule_set.game, accounts, game, server_seed, since)


def ending_of(game: Game, server_seed: bytes) -> RoundEnded:
    settled = [event for event in game.events if type(event) is WagerSettled]
    return RoundEnded(
        server_seed.hex(),
        staked=sum(wager.staked for wager in settled),
        paid=sum(wager.paid for wager in settled),
    )


def resume(round_: Round, rule_set: RuleSet, server_seed: bytes) -> Game:
    """Deals the round again up to where it stands, so no hidden card need ever be stored."""
    opening = round_.opening
    shoe = shuffled_shoe(server_seed, opening.client_seed, rule_set.rules.decks)
    game, refusal = deal_again(
        rule_set, shoe, opening.currency, round_.bets(), round_.choices(), trusted=True
    )
    if refusal:
        raise refusal
    if game.turn and game.events != round_.events()[1 + len(round_.seats()) :]:
        raise BrokenStream(f"round {round_.id} does not follow from its seed")
    return game


def _changes(
    round_id: str,
    game_id: str,
    accounts: Mapping[int, Account],
    game: Game,
    server_seed: bytes,
    since: int,
) -> list[Change]:
    played = game.events[since:]
    changes = [Change(round_id, played if game.turn else [*played, ending_of(game, server_seed)])]
    for seat, account in accounts.items():
        staked, settled, paid = _money_in(played, seat)
        events: list[Event] = []
        balance = account.balance - staked
        if staked:
            # An offer states only its least cost, so check the real one. No hidden card affects it.
            reserved = _held(game, seat)
            check_funds(account.available, staked + reserved - account.reserved)
            events.append(Staked(round_id, staked, reserved, balance))
        if settled or not game.turn:
            totals = None if game.turn else RoundTotals(game_id, *_money_in(game.events, seat)[1:])
            events.append(Paid(round_id, settled, paid, totals, balance + paid))
        changes.append(Change(account.id, events))
    return changes


def _held(game: Game, seat: int) -> int:
    return game.turn.reserved if game.turn and game.turn.seat == seat else 0


def _money_in(events: Sequence[Event], seat: int) -> tuple[int, int, int]:
    """What the seat staked, how much of its stakes was settled, and what it was paid."""
    staked = settled = paid = 0
    for event in events:
        if type(event) is BetPlaced and event.seat == seat:
            staked += event.amount
        elif type(event) is WagerSettled and event.seat == seat:
            settled += event.staked
            paid += event.paid
    return staked, settled, paid
