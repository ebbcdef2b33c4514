"""Makes a new `Site` live through everything that an honest log can hold, in a few seconds."""

from dataclasses import dataclass, field
from itertools import count

from msgspec.structs import replace

from domain.accounts.account import Account
from domain.accounts.payment import Payment, PaymentOrder
from domain.accounts.session import Session
from domain.games.catalogue import CATALOGUE
from domain.games.engine import Bet, Choice
from domain.games.rule_set import Limits
from domain.games.shuffle import shuffled_shoe
from domain.house.house import SwitchSet
from domain.house.server_run import ServerStarted, ServerStopped
from domain.protection.restraints import ExclusionRequest, LimitRequest
from domain.rounds.layout import Layout
from domain.rounds.play import BetSlip, ending_of
from domain.rounds.round import Round
from domain.tables.table import Table
from domain.text import Grounds
from infra.commands import corrections, house, payments, players, protection, rounds, tables
from infra.runner.callers import THE_CONSOLE, Call, Caller
from infra.runner.work import Work
from infra.system.ids import new_id
from tests.support.client import fresh

TABLE_GAME = "blackjack-four-deck"
GROUNDS = Grounds("the table's camera failed", "ticket-7")


@dataclass
class BusyDay:
    """Ids of what happened, for a test to look at. `players` are callers, with an `id`."""

    players: list = field(default_factory=list)
    settled: list = field(default_factory=list)
    at_tables: list = field(default_factory=list)
    voided_open: list = field(default_factory=list)
    voided_settled: list = field(default_factory=list)
    left_open: list = field(default_factory=list)


def busy_day(site):
    """It moves the site's clock on by about five days, and leaves the projections caught up."""
    floor = Floor(site)
    early_winner = floor.player()
    early_win = floor.win(early_winner)
    for story in (_every_game, _payments, _tables, _protection, _voids, _changes):
        story(floor)
    floor.wait(hours=49)
    floor.void(early_win)
    for game in ("blackjack-six-deck", "poker-russian"):
        floor.day.left_open.append(floor.deal(floor.player(), game, offering="stand raise").id)
    floor.wait(seconds=1)
    return floor.day


class Floor:
    """Commands the site directly, with no HTTP, and picks client seeds to get the hands wanted."""

    def __init__(self, site):
        self.site, self.pit, self.day = site, site.pit, BusyDay()
        key, _ = site.run(house.create_key(site.pit, Call(THE_CONSOLE), "admin", "pit boss"))
        self.admin = Caller("admin", key.id)

    def do(self, command, caller, *arguments, **options):
        call = Call(caller, idempotency_key=fresh())
        return self.site.run(command(self.pit, call, *arguments, **options))

    def staff(self, command, *arguments, **options):
        return self.do(command, self.admin, *arguments, **options)

    def look(self, kind, stream):
        return self.site.run(self.pit.read_unconfirmed(lambda work: work.get(kind, stream)))

    def wait(self, **time):
        self.site.clock.advance(**time)
        self.site.run_timers()

    def player(self, balance=1_000_000, currency="EUR", test=False):
        id_ = self.staff(players.register, fresh(), currency, test=test).state_of(Account).id
        self.pay(id_, "deposit", balance)
        session, _ = self.staff(players.open_session, id_, "mobile")
        self.day.players.append(Caller("player", id_, session.id))
        return self.day.players[-1]

    def guest(self):
        outcome, _ = self.staff(players.admit_guest)
        return Caller("player", outcome.state_of(Account).id, outcome.state_of(Session).id)

    def pay(self, player_id, direction, amount, pending=False):
        order = PaymentOrder(player_id, direction, amount, fresh(), "card", pending)
        return self.staff(payments.request_payment, order).state_of(Payment).id

    def seed_where(self, holder, game, bets, wanted, after=""):
        """A client seed under which the game, as first dealt, is as `wanted`."""
        rule_set = self.site.run(self.pit.read_unconfirmed(Work.house)).current_rules(game).rule_set
        server_seed = self.site.next_seed(holder)
        for attempt in map(str, count()):
            shoe = shuffled_shoe(server_seed, after + attempt, rule_set.rules.decks)
            if wanted(rule_set.deal(bets, shoe)):
                return attempt
        return None

    def deal(self, player, game, offering=None, wanted=None, spots=1):
        """`offering` names actions, one of which the first turn must offer."""
        bets = tuple(Bet(spot, 1000) for spot in CATALOGUE[game].rules.spots()[:spots])
        wanted = wanted or (offers(offering) if offering else lambda game: True)
        seed = self.seed_where(player, game, bets, wanted)
        echo = self.look(Account, player.id).seed.commitment if spots == 1 else None
        return self.do(rounds.place_bet, player, BetSlip(game, bets, seed, echo)).state_of(Round)

    def win(self, player):
        round_ = self.deal(player, "baccarat", wanted=lambda game: ending_of(game, b"").paid > 1000)
        return round_.id

    def act(self, player, round_, *liked):
        """Takes the first of the liked actions that is offered, or else the quietest."""
        layout = Layout(round_.events())
        turn = layout.turn
        action = next(a for a in (*liked, "decline", "stand", "raise") if a in turn.offers)
        cards = tuple(layout.hand(turn.hand)[:2]) if action == "exchange" else ()
        amount = turn.most_insurance if action == "insure" else None
        choice = Choice(action, cards, amount)
        return self.do(rounds.act, player, round_.id, choice, round_.step).state_of(
            Round, round_.id
        )

    def finish(self, player, round_, *liked):
        while round_.status == "open":
            round_ = self.act(player, round_, *liked)
        self.day.settled.append(round_.id)

    def void(self, round_id):
        was_open = self.look(Round, round_id).status == "open"
        self.staff(corrections.void_round, round_id, GROUNDS)
        (self.day.voided_open if was_open else self.day.voided_settled).append(round_id)

    def table(self, *seated, kind="public"):
        outcome, code = self.do(tables.open_table, seated[0], TABLE_GAME, kind)
        table = outcome.state_of(Table)
        for player in seated[1:]:
            self.do(tables.join_group if code else tables.join, player, code or table.id)
        return table

    def deal_at(self, table, *seated, offering="stand"):
        """Those given bet, in the order of their seats, and press Deal."""
        numbers = [self.look(Table, table.id).seat_of(player.id) for player in seated]
        bets = [Bet(str(number), 500 * number, number) for number in numbers]
        wanted, after = offers(offering), "s," * (len(seated) - 1)
        last_seed = self.seed_where(table, TABLE_GAME, bets, wanted, after)
        echo = self.look(Table, table.id).seed.commitment
        for player, bet in zip(seated, bets, strict=True):
            terms = (last_seed, echo) if player is seated[-1] else ("s", None)
            self.do(tables.offer_bet, player, table.id, bet.amount, *terms)
        for player in seated:
            self.do(tables.press_deal, player, table.id)
        if self.look(Table, table.id).status == "betting":
            self.wait(seconds=self.pit.settings.table_deal_seconds)
        self.day.at_tables.append(self.look(Table, table.id).round)
        return self.look(Round, self.day.at_tables[-1])

    def finish_at(self, round_, seated, *liked):
        by_id = {player.id: player for player in seated}
        by_seat = {taken.seat: by_id[taken.player] for taken in round_.seats()}
        while round_.status == "open":
            round_ = self.act(by_seat[Layout(round_.events()).turn.seat], round_, *liked)


def offers(actions):
    return lambda game: game.turn and game.turn.offers.keys() & actions.split()


def _every_game(floor):
    regulars = [floor.player(currency=currency) for currency in ("EUR", "GBP", "JPY")]
    regulars += [floor.player(test=True), floor.guest()]
    hands = [(game, None) for game in CATALOGUE] + [
        *(("blackjack-one-deck", action) for action in ("surrender", "insure", "hit")),
        ("blackjack-open", "split"),
        ("blackjack-european", "double"),
        ("poker-caribbean", "fold"),
        ("poker-oasis", "exchange"),
        *(("poker-russian", action) for action in ("exchange", "buy-card", "insure")),
    ]
    for number, (game, action) in enumerate(hands):
        player = regulars[number % len(regulars)]
        round_ = floor.deal(player, game, offering=action, spots=1 if action else 3)
        floor.finish(player, round_, action, "double", "buy-dealer-card")
        # Clocks step back as well as on.
        floor.site.clock.advance(seconds=-90 if number % 3 else 200)
    floor.deal(regulars[0], "blackjack-six-deck", offering="stand", spots=2)
    floor.deal(regulars[1], "poker-oasis")
    floor.do(players.end_session, regulars[2], regulars[2].id, regulars[2].session)
    floor.wait(seconds=floor.pit.settings.round_timeout_seconds + 600)


def _payments(floor):
    player = floor.player(50_000, "GBP").id
    for direction in ("deposit", "withdrawal"):
        floor.staff(payments.confirm_payment, floor.pay(player, direction, 3000, pending=True))
        floor.staff(payments.cancel_payment, floor.pay(player, direction, 2000, pending=True))
        floor.staff(payments.reverse_payment, floor.pay(player, direction, 1500), "bounced")
        floor.pay(player, direction, 700, pending=True)
    charged_back = floor.pay(player, "deposit", 20_000)
    floor.pay(player, "withdrawal", 60_000)
    floor.staff(payments.reverse_payment, charged_back, None)
    floor.staff(corrections.adjust, player, 5000, GROUNDS, charged_back)
    floor.staff(corrections.adjust, player, -500, GROUNDS, None)
    floor.staff(corrections.settle_debt, player, "collect", 4000, GROUNDS)
    floor.staff(corrections.settle_debt, player, "write-off", 1000, GROUNDS)


def _tables(floor):
    one, two, three = seated = [floor.player() for _ in range(3)]
    turn_seconds = floor.pit.settings.table_turn_seconds
    table = floor.table(*seated)
    floor.finish_at(floor.deal_at(table, *seated, offering="split"), seated, "split", "double")
    floor.do(tables.offer_bet, two, table.id, 900, "changed-my-mind", None)
    floor.do(tables.clear_bet, two, table.id)
    round_ = floor.deal_at(table, one, three)
    floor.wait(seconds=turn_seconds)
    floor.finish_at(floor.look(Round, round_.id), seated)
    floor.void(round_.id)
    floor.void(floor.deal_at(table, *seated, offering="insure").id)
    round_ = floor.deal_at(table, *seated)
    floor.do(tables.leave, one, table.id)
    floor.finish_at(floor.look(Round, round_.id), seated)
    floor.wait(seconds=floor.pit.settings.table_idle_seat_seconds + 1)

    group = floor.table(one, two, kind="group")
    floor.deal_at(group, one, two)
    for player in (two, one):
        floor.do(tables.leave, player, group.id)
    floor.deal_at(floor.table(three, kind="private"), three)
    floor.wait(seconds=floor.pit.settings.round_timeout_seconds)


def _protection(floor):
    one, two = floor.player(), floor.player()
    table = floor.table(one, two)
    for player in (one, two):
        floor.do(tables.offer_bet, player, table.id, 1000, "s", None)
    floor.do(protection.set_limit, one, one.id, LimitRequest("loss", "week", 90_000, "player"))
    floor.do(protection.set_limit, one, one.id, LimitRequest("loss", "week", None, "player"))
    floor.do(protection.acknowledge_reality_check, one, one.id)
    floor.staff(protection.exclude, two.id, ExclusionRequest(30, "operator", "asked by phone"))
    floor.do(tables.press_deal, one, table.id)
    floor.do(tables.leave, one, table.id)


def _voids(floor):
    player = floor.player(5000)
    won = floor.win(player)
    floor.pay(player.id, "withdrawal", floor.look(Account, player.id).balance)
    floor.void(won)
    player = floor.player()
    floor.void(floor.deal(player, "blackjack-six-deck", offering="stand").id)
    floor.void(floor.act(player, floor.deal(player, "poker-oasis"), "exchange").id)
    guest = floor.guest()
    floor.void(floor.win(guest))


def _changes(floor):
    site, pit, player = floor.site, floor.pit, floor.player()
    begun = floor.deal(player, "blackjack-open", offering="stand")
    rule_sets = pit.settings.rule_sets()
    raised = replace(rule_sets["blackjack-open"], limits=Limits(500, 20_000, 100))
    changed = {game: rules for game, rules in rule_sets.items() if game != "poker-caribbean"}
    site.run(house.publish_rules(pit, changed | {raised.game: raised}))
    floor.finish(player, begun)
    floor.finish(player, floor.deal(player, "blackjack-open"))
    site.run(house.publish_rules(pit, rule_sets))
    policy = replace(pit.settings.policy(), time_zone="Asia/Tokyo", cutoff_hour=6)
    site.run(house.publish_policy(pit, policy))
    for enabled in (False, True):
        floor.staff(house.set_switch, SwitchSet("game", "baccarat", enabled, "a new shoe"))
    key, _ = floor.staff(house.create_key, "support", "night shift")
    floor.staff(house.revoke_key, key.id)
    run = new_id(site.clock())
    for event in (ServerStarted("0.1.0"), ServerStopped()):
        site.run(house.record_run(pit, run, event))

    # A server whose clock is a day behind books its round on the day that the log has reached.
    floor.wait(hours=24)
    site.clock.advance(hours=-24)
    floor.day.settled.append(floor.win(floor.player()))
    site.clock.advance(hours=24)
