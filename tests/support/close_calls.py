"""An honest log in which every control is met with nothing to spare, so any forgery breaks one."""

from msgspec.structs import replace

from domain.accounts.account import Account
from domain.desk.incident import IncidentTerms
from domain.house.house import SwitchSet
from domain.protection.restraints import ExclusionRequest, LimitRequest
from domain.rounds.round import Round
from infra.commands import (
    approvals,
    corrections,
    house,
    incidents,
    payments,
    people,
    protection,
    status,
    tables,
)
from infra.commands.ordering import AwaitingApproval
from infra.config.settings import Settings
from infra.runner.callers import THE_CONSOLE, Call, Caller
from tests.support.busy_day import GROUNDS, Floor

SETTINGS = Settings(
    protection={
        "seconds_between_rounds": 5,
        "indefinite_exclusion_days": 1,
        "limits": {"GBP": {"stake": {"day": 2000}}},
    },
    approvals={"adjustment_over": 1000},
    round_timeout_seconds=600,
    session_idle_seconds=5 * 24 * 3600,
)


class CloseCalls(Floor):
    """`marks` has, by name, the index of the last entry before each step."""

    def __init__(self, site):
        super().__init__(site)
        self.marks = {}
        key, _ = site.run(house.create_key(self.pit, Call(THE_CONSOLE), "admin", "second"))
        self.second = Caller("admin", key.id)

    def live(self):
        stories = (_deposits, _stakes, _loosening, _bars, _switches, _clocks, _desk, _incident)
        for story in stories:
            story(self)
        self.mark("idle session")
        self.wait(hours=5 * 24)

    def mark(self, name):
        self.marks[name] = self.pit.casino.head() - 1

    def limit(self, player, kind, amount):
        wish = LimitRequest(kind, "day", amount, "player")
        self.do(protection.set_limit, player, player.id, wish)

    def later(self, player, game="baccarat", **how):
        self.site.clock.advance(seconds=5)
        return self.deal(player, game, **how)

    def lose(self, player):
        return self.later(player, wanted=lambda game: not game.events[-1].paid)

    def approved(self, command, *arguments):
        try:
            self.staff(command, *arguments)
        except AwaitingApproval as waiting:
            return self.do(approvals.approve, self.second, waiting.approval.id, None)
        raise AssertionError("it needed no approval")

    def one_person(self, name):
        accounts = [self.player(), self.player()]
        for each in accounts:
            self.staff(people.set_person, each.id, name)
        return accounts


def _deposits(floor):
    player = floor.player(1000)
    floor.mark("deposit limit")
    floor.limit(player, "deposit", 6000)
    floor.staff(payments.cancel_payment, floor.pay(player.id, "deposit", 5000, pending=True))
    pending = floor.pay(player.id, "deposit", 3000, pending=True)
    floor.mark("last deposit")
    floor.pay(player.id, "deposit", 2000)
    floor.limit(player, "deposit", 0)
    floor.staff(payments.confirm_payment, pending)


def _stakes(floor):
    player = floor.player()
    floor.mark("loss limit")
    floor.limit(player, "loss", 1000)
    floor.approved(corrections.void_round, floor.lose(player).id, GROUNDS)
    floor.mark("after a void")
    floor.later(player, wanted=lambda game: game.events[-1].paid == 2000)
    floor.mark("winnings are lost")
    floor.lose(player)
    floor.lose(player)

    player = floor.player()
    floor.mark("held raise")
    floor.limit(player, "stake", 3000)
    begun = floor.later(player, "poker-caribbean")
    floor.limit(player, "stake", 0)
    floor.do(protection.exclude, player, player.id, ExclusionRequest(1, "player"))
    floor.act(player, begun, "raise")

    player = floor.player(currency="GBP")
    floor.mark("house limit")
    begun, policy = floor.later(player, "blackjack-open", offering="double"), SETTINGS.policy()
    none_left = replace(SETTINGS, protection={"limits": {"GBP": {"stake": {"day": 0}}}})
    floor.site.run(house.publish_policy(floor.pit, none_left.policy()))
    floor.mark("double")
    floor.act(player, begun, "double")
    floor.site.run(house.publish_policy(floor.pit, policy))


def _loosening(floor):
    player = floor.player()
    floor.limit(player, "stake", 0)
    floor.mark("loosened")
    floor.limit(player, "stake", 1000)
    floor.site.clock.advance(hours=24)
    floor.win(player)
    floor.site.clock.advance(hours=24)
    floor.mark("a day later")
    floor.win(player)


def _bars(floor):
    one, two = floor.one_person("excluded")
    pending = floor.pay(one.id, "deposit", 100, pending=True)
    floor.mark("excluded")
    floor.do(protection.exclude, one, one.id, ExclusionRequest(1, "player"))
    floor.site.clock.advance(hours=24)
    floor.staff(payments.confirm_payment, pending)
    floor.pay(one.id, "deposit", 100)
    floor.win(two)
    floor.mark("unlinked")
    floor.staff(people.set_person, one.id, None)
    floor.mark("indefinite")
    floor.do(protection.exclude, two, two.id, ExclusionRequest(None, "player"))
    floor.site.clock.advance(hours=24)
    floor.approved(protection.end_exclusion, two.id, GROUNDS)

    one, _ = floor.one_person("frozen")
    floor.mark("frozen")
    floor.staff(status.set_status, one.id, "frozen", "a check")
    floor.mark("thawed")
    floor.staff(status.set_status, one.id, "active", "it passed")
    floor.pay(one.id, "withdrawal", 100)
    floor.win(one)


def _switches(floor):
    player = floor.player()
    for scope, target in (("all", None), ("game", "blackjack-open"), ("player", player.id)):
        begun = floor.later(player, "blackjack-open", offering="double")
        floor.staff(house.set_switch, SwitchSet(scope, target, False, "a drill"))
        floor.act(player, begun, "double")
        floor.mark(f"switch {scope}")
        floor.staff(house.set_switch, SwitchSet(scope, target, True, "it is over"))
    floor.finish(player, floor.later(player, "blackjack-open"))


def _clocks(floor):
    one, two = floor.player(), floor.player()
    begun = floor.deal(one, "blackjack-open", wanted=_is_a_low_hand)
    floor.wait(seconds=300)
    floor.act(one, begun, "hit")
    floor.mark("time-out")
    floor.wait(seconds=600)
    floor.deal_at(floor.table(one, kind="private"), one)
    floor.mark("private time-out")
    floor.wait(seconds=600)
    floor.do(tables.leave, one, floor.look(Account, one.id).table)

    floor.mark("table")
    table = floor.table(one, two)
    floor.site.clock.advance(seconds=45)
    floor.do(tables.offer_bet, one, table.id, 1000, "s", None)
    floor.site.clock.advance(seconds=10)
    floor.do(tables.offer_bet, two, table.id, 1000, "s", None)
    floor.wait(seconds=10)
    for _ in range(6):
        floor.wait(seconds=30)
    floor.wait(seconds=300)

    table = floor.table(one, two)
    floor.staff(status.set_status, two.id, "closed", "asked to")
    floor.mark("idle seat")
    floor.wait(seconds=300)


def _is_a_low_hand(game):
    ranks = {card[0] for card in game.dealer.hands["1"]}
    return game.turn and "hit" in game.turn.offers and ranks <= set("2345")


def _desk(floor):
    one, two = floor.one_person("adjusted")
    floor.staff(corrections.adjust, one.id, 1000, GROUNDS, None)
    floor.site.clock.advance(hours=24)
    floor.mark("in parts")
    floor.staff(corrections.adjust, one.id, -600, GROUNDS, None)
    floor.mark("last part")
    floor.staff(corrections.adjust, two.id, 400, GROUNDS, None)
    floor.mark("approved")
    floor.approved(corrections.adjust, one.id, 50_000, GROUNDS, None)
    floor.approved(house.create_key, "admin", "third")
    tester = floor.player(100, test=True)
    paid_in = floor.pay(tester.id, "deposit", 500)
    floor.pay(tester.id, "withdrawal", 600)
    floor.staff(payments.reverse_payment, paid_in, None)
    floor.approved(corrections.settle_debt, tester.id, "write-off", 500, GROUNDS)
    floor.staff(protection.exclude, one.id, ExclusionRequest(7, "operator"))
    floor.approved(protection.withdraw_exclusion, one.id, GROUNDS)


def _incident(floor):
    player = floor.player()
    won = floor.look(Round, floor.win(player))
    terms = IncidentTerms("baccarat", won.played_at_ms, won.played_at_ms, True, GROUNDS)
    floor.mark("incident")
    floor.approved(incidents.declare_incident, terms)
    declared = next(e for e in floor.site.log() if e.event.topic == "incident.declared")
    floor.site.run(incidents.treat_round(floor.pit, declared.stream, won.id, player.id))
