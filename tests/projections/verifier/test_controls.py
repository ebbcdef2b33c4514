"""A control that is met exactly passes. Broken by the least amount and re-signed, it is located."""

import json
from types import SimpleNamespace

import pytest
from msgspec import UNSET
from msgspec.structs import replace

from domain.house.house import HOUSE, KeyRevoked
from domain.proof.merkle import leaf_hash, root_of
from domain.protection.events import ActivityRedated
from domain.protection.terms import TermsPublished, terms_in
from domain.rounds.round import Round
from domain.tables.table import BET_ABANDONED, BetCleared
from infra.commands import corrections
from infra.config.settings import Config, Settings
from infra.keys.checkpoints import Checkpoint
from infra.keys.signing_keys import SigningKeys
from infra.runner.callers import THE_CONSOLE
from projections.reading.search_values import AUDITED_COMMANDS
from projections.verifier import listings, scratch
from projections.verifier.roles import WHO_MAY
from projections.verifier.sections import SECTION_SIZE, Section, marks_of
from projections.verifier.verdict import VerifyOptions, verify_log
from tests.support.busy_day import GROUNDS, Floor
from tests.support.close_calls import SETTINGS, CloseCalls
from tests.support.forged_log import ForgedLog, examined, honest_leaves, leaves_of
from tests.support.processes import pitledger
from tests.support.proof import export, unwatched
from tests.support.site import Site


@pytest.fixture(scope="module")
def honest(tmp_path_factory):
    config = Config(tmp_path_factory.mktemp("controls"), SETTINGS)
    with Site(config, background=False) as site:
        floor = CloseCalls(site)
        floor.live()
        house, leaves = site.pit.casino.load(HOUSE).state, leaves_of(site.pit.casino)
    return SimpleNamespace(config=config, house=house, leaves=leaves, marks=floor.marks)


class Forgery(ForgedLog):
    def __init__(self, honest):
        super().__init__(honest.leaves)
        self._honest = honest

    def at(self, mark, topic, **fields):
        return self.find(topic, after=self._honest.marks[mark] if mark else -1, **fields)

    def command_of(self, index):
        first = self.record_of(index)
        return range(first, first + self[first].event_count + 1)

    def end_after(self, index):
        """What follows would only repeat the failure."""
        del self.entries[self.command_of(index).stop :]
        return index

    def verdict(self):
        """Signs the log with the casino's own key, and verifies it under that key."""
        house, leaves = self._honest.house, self.leaves()
        signer, hashes = (
            SigningKeys(self._honest.config.data).in_use(house),
            [*map(leaf_hash, leaves)],
        )
        note = signer.sign(Checkpoint(house.origin, len(leaves), root_of(hashes)).text)
        cuts = [slice(n, n + SECTION_SIZE) for n in range(0, len(leaves), SECTION_SIZE)]
        sections = [Section(root_of(hashes[c]), marks_of(hashes[c]), leaves[c], ()) for c in cuts]
        options = VerifyOptions([signer.key])
        return verify_log("export", note, house.signing_keys, sections, options, unwatched)


def changed(mark, topic, blamed=None, where=None, **fields):
    """A function among the fields is given the honest value. `blamed` is a mark and a topic."""

    def forge(log):
        index = log.at(mark, topic, **where or {})
        old = log[index]
        log.change(
            index, **{k: v(getattr(old, k)) if callable(v) else v for k, v in fields.items()}
        )
        return log.at(*blamed) if blamed else index

    return forge


def one_less(number):
    return number - 1


def one_more(number):
    return number + 1


def a_moment_early(mark, topic, **where):
    def forge(log):
        index = log.at(mark, topic, **where)
        for each in log.command_of(index):
            log.move(each, at_ms=log.entries[each].at_ms - 1)
        return index

    return forge


def tighter(mark, blamed):
    return changed(mark, "account.limit_set", blamed, after=one_less)


def house_limit_of(amount, blamed):
    def forge(log):
        index = log.at(None, "house.policy_published")
        policy = log[index].policy
        limits = {"GBP": (replace(policy.protection.limits["GBP"][0], amount=amount),)}
        log.change(
            index, policy=replace(policy, protection=replace(policy.protection, limits=limits))
        )
        return log.at(blamed, "account.staked")

    return forge


def still_excluded(*blamed):
    def forge(log):
        for topic in ("account.exclusion_begun", "account.exclusion_added"):
            changed("excluded", topic, until_ms=one_more)(log)
        return log.at(*blamed)

    return forge


def never_thawed(topic, **status):
    def forge(log):
        first = log.at("thawed", "account.status_changed")
        for index in (first, log.find("account.status_changed", after=first)):
            log.change(index, **status)
        return log.at("thawed", topic)

    return forge


def not_carried(mark, topic, blamed, **where):
    def forge(log):
        log.drop(log.at(mark, topic, **where))
        return log.at(mark, blamed)

    return forge


def left_off(scope):
    mark = f"switch {scope}"
    return changed(mark, "house.switch_set", (mark, "round.opened"), enabled=False)


def sent_as(role, mark, topic, name=None):
    """Under a name that no release has, only the event's own check is left to find it."""

    def forge(log):
        index = log.at(mark, topic)
        record, actor = log.record_of(index), None
        if role != "house":
            actor = log[log.change(log.find("house.key_created"), role=role)].key_id
        log.change(record, role=role, actor=actor, session=None, name=name or log[record].name)
        return index if name else record

    return forge


def key_revoked(mark, topic, blames_the_command):
    """The first admin's, in a command just before the one that has this event."""

    def forge(log):
        record = log.record_of(log.end_after(log.at(mark, topic)))
        command, log.entries = log.entries[record:], log.entries[:record]
        key_id = log[log.find("house.key_created", name="pit boss")].key_id
        record = log.append((HOUSE, KeyRevoked(key_id))) + 1
        log.change(record - 2, role="console")
        log.entries += command
        return record if blames_the_command else log.find(topic, after=record)

    return forge


def unapproved(mark, topic, **where):
    def forge(log):
        index = log.end_after(log.at(mark, topic, **where))
        log.drop(log.find("approval.granted", after=log.record_of(index)))
        return index - 1

    return forge


def another_order(mark, topic, **fields):
    def forge(log):
        index = log.at(mark, topic)
        asked = log.find("approval.requested", stream=log.stream(log.record_of(index) + 1))
        log.change(asked, order=replace(log[asked].order, **fields))
        return index

    return forge


def approved_by_the_asker(log):
    asker = log[log.at("approved", "approval.requested")].by
    index = log.change(log.at("approved", "approval.granted"), by=asker)
    log.change(log.record_of(index), actor=asker)
    return index


def approval_used_twice(log):
    index = log.end_after(log.at("approved", "account.adjusted"))
    again = replace(log[index], balance=log[index].balance + log[index].amount)
    return log.insert(index + 1, log.stream(index), again)


def last_part_grows(log):
    index = log.at("last part", "account.adjusted")
    return log.change(index, amount=401, balance=log[index].balance + 1)


def incident_of(blamed, **fields):
    def forge(log):
        asked, index = (log.at("incident", t) for t in ("approval.requested", "incident.declared"))
        terms = replace(log[index].terms, **fields)
        log.change(asked, order=replace(log[asked].order, terms=terms))
        log.change(index, terms=terms)
        return log.at("incident", blamed)

    return forge


def session_ended_early(log):
    last = log.stream(
        log.find("session.opened", player=log.stream(log.at("incident", "account.adjusted")))
    )
    return a_moment_early("idle session", "session.ended", stream=last)(log)


def bet_cleared_as_abandoned(log):
    index = log.end_after(log.at("table", "table.bet_offered"))
    return log.append((log.stream(index), BetCleared(log[index].seat, BET_ABANDONED)))


def written_off_by_the_house(log):
    unapproved(None, "account.debt_settled")(log)
    return sent_as("house", None, "account.debt_settled", "x")(log)


def redated_uncorrected(log):
    account = log.stream(log.end_after(log.at("a day later", STAKED)))
    index = log.append((account, ActivityRedated(())))
    log.change(log.record_of(index), name="clock.redate")
    return index


def limit_loosened(**fields):
    return changed("loosened", "account.limit_set", **fields)


def unconfirmed_in_britain(log):
    loosened = log.at("loosened", "account.limit_set")
    log.insert(
        log.at(None, "house.policy_published"), HOUSE, TermsPublished(terms_in("great-britain"))
    )
    return loosened + 1


STAKED, ALONE = "account.staked", "needed a second person"
FORGERIES = {
    "a deposit breaks a limit, with one pending": (
        changed(
            "deposit limit",
            "account.limit_set",
            ("last deposit", "account.payment_begun"),
            after=5999,
        ),
        "2000 more breaks the deposit limit of 5999 a day, of which 4000 was used",
    ),
    "a stake breaks a loss limit": (tighter("loss limit", ("loss limit", STAKED)), "loss limit"),
    "a held raise breaks a limit": (tighter("held raise", ("held raise", STAKED)), "3000 more"),
    "a stake breaks the house's limit": (house_limit_of(999, "house limit"), "limit of 999"),
    "a double breaks the house's limit": (house_limit_of(1999, "double"), "1000 was used"),
    "a stake is forgotten early": (a_moment_early("a day later", STAKED), "1000 was used"),
    "a raised limit is used early": (a_moment_early("loosened", STAKED), "stake limit of 0"),
    "a limit is raised at once": (limit_loosened(waits_until_ms=None), "without its wait"),
    "a limit's wait is short": (limit_loosened(waits_until_ms=one_less), "without its wait"),
    "a raise poses as a new limit": (
        limit_loosened(before=None, waits_until_ms=None),
        "stated as None, but was 0",
    ),
    "a new limit is put off": (
        changed("loss limit", "account.limit_set", waits_until_ms=10**13),
        "does not hold at once",
    ),
    "a British limit rises by itself": (unconfirmed_in_britain, "the player's word"),
    "a player sets the operator's limit": (
        changed("loss limit", "account.limit_set", requested_by="operator"),
        "not for the role player",
    ),
    "an excluded person bets": (still_excluded("excluded", STAKED), "player is excluded"),
    "an excluded player deposits": (
        still_excluded("excluded", "account.payment_begun"),
        "a deposit is accepted while the player is excluded",
    ),
    "a pending deposit reaches an excluded player": (
        still_excluded("excluded", "account.payment_completed"),
        "a deposit is credited while",
    ),
    "an excluded account is unlinked": (
        still_excluded("unlinked", "person.account_untied"),
        "is unlinked",
    ),
    "an exclusion is not carried": (
        not_carried("excluded", "account.exclusion_added", "account.exclusion_begun"),
        "differs in its exclusion",
    ),
    "an exclusion ends early": (
        a_moment_early("indefinite", "account.exclusion_ended"),
        "before its term is over",
    ),
    "a frozen account bets": (never_thawed(STAKED, frozen=True), "account is frozen"),
    "a closed account bets": (never_thawed(STAKED, closed=True), "account is closed"),
    "a frozen account withdraws": (
        never_thawed("account.payment_begun", frozen=True),
        "a withdrawal goes ahead",
    ),
    "a freeze is not carried": (
        changed("frozen", "account.status_changed", frozen=False),
        "differs in its freeze",
    ),
    **{
        f"play goes on with {scope} stopped": (left_off(scope), f"the switch for {scope}")
        for scope in ("all", "game", "player")
    },
    "a round comes too soon": (a_moment_early("winnings are lost", STAKED), "4999 ms after"),
    "a round is timed out early": (
        a_moment_early("time-out", "round.choice_made"),
        "after 599999 ms",
    ),
    "a private table is timed out early": (
        a_moment_early("private time-out", "round.choice_made"),
        "after 599999 ms",
    ),
    "a late bet is dealt early": (a_moment_early("table", "table.round_dealt"), "dealt before"),
    "betting is cut short": (
        changed("table", "table.betting_opened", closes_at_ms=one_less),
        "the time on its clock",
    ),
    "a bet is cleared early": (bet_cleared_as_abandoned, "steps in after 0 ms"),
    "a seat is freed early": (a_moment_early("idle seat", "table.seat_left"), "idle before"),
    "a session is ended early": (
        session_ended_early,
        "idle before its time",
    ),
    "an auditor opens an account": (sent_as("auditor", None, "account.opened"), "may not give"),
    "the house takes a deposit": (sent_as("house", None, "payment.requested"), "may not give"),
    **{
        f"the site's key records {topic}": (
            sent_as("operator", None, topic, "x"),
            "not for the role",
        )
        for topic in (
            *("account.adjusted", "round.reversed", "account.debt_settled", "house.switch_set"),
            *("account.exclusion_ended", "house.desk_rules_published"),
        )
    },
    **{
        f"{role} records {topic} as {name}": (sent_as(role, mark, topic, name), "not for the role")
        for role, name, mark, topic in (
            ("auditor", "sign_in.open", None, "session.opened"),
            ("support", "case.note", None, "session.opened"),
            ("compliance", "case.note", None, "session.opened"),
            ("house", "day.cut", None, "session.opened"),
            ("house", "day.cut", None, "payment.requested"),
            ("house", "day.cut", "thawed", "account.status_changed"),
        )
    },
    "limits are counted again for no reason": (redated_uncorrected, "no clock was ahead"),
    "a revoked key acts": (key_revoked("in parts", "account.adjusted", True), "not a valid key"),
    "a revoked key's request is approved": (
        key_revoked("approved", "approval.granted", False),
        "after its key was revoked",
    ),
    "an admin approves their own request": (approved_by_the_asker, "the person who made it"),
    **{
        f"nobody approves {topic}": (unapproved(mark, topic), ALONE)
        for mark, topic in (
            ("approved", "account.adjusted"),
            ("approved", "house.key_created"),
            (None, "round.reversed"),
            (None, "account.debt_settled"),
            (None, "account.exclusion_ended"),
            (None, "account.exclusion_withdrawn"),
            (None, "incident.declared"),
        )
    },
    "an adjustment is split over a person's accounts": (last_part_grows, "makes 1001 of"),
    "an allowance comes back early": (a_moment_early("in parts", "account.adjusted"), "makes 1600"),
    **{
        f"another {topic} was approved": (another_order(mark, topic, **order), "what was approved")
        for mark, topic, order in (
            ("approved", "account.adjusted", {"amount": 5}),
            ("approved", "house.key_created", {"key_hash": "0"}),
            (None, "round.reversed", {"round": "0"}),
            (None, "account.debt_settled", {"amount": 5}),
            (None, "account.exclusion_ended", {"player": "0"}),
            (None, "incident.declared", {"incident": "0"}),
        )
    },
    "an approval is used twice": (approval_used_twice, "what was approved"),
    "the house adjusts": (sent_as("house", None, "account.adjusted", "x"), "no incident allows"),
    "the house writes off": (written_off_by_the_house, "the role house"),
    "an incident voids another game": (incident_of("round.reversed", game="x"), "incident covers"),
    "an incident voids a later round": (incident_of("round.reversed", to_ms=0), "incident covers"),
    "an incident pays what it should not": (
        incident_of("account.adjusted", keep_winnings=False),
        "no incident allows",
    ),
}


def test_a_log_that_meets_every_control_exactly_passes(honest, monkeypatch):
    verdict = Forgery(honest).verdict()
    assert (verdict.failures, verdict.examination.not_checked) == ([], {})
    monkeypatch.setattr(scratch, "MOST_IN_MEMORY", 0)
    assert examined(honest.leaves) == verdict.examination


@pytest.mark.parametrize("name", FORGERIES)
def test_a_violation_that_the_real_key_signed_is_located(honest, name):
    log, (forge, reason) = Forgery(honest), FORGERIES[name]
    index = log.end_after(forge(log))
    verdict = log.verdict()
    assert verdict.trust.confirmed
    assert [f for f in verdict.failures if f.index == index and reason in f.reason], (
        verdict.failures
    )
    assert verdict.failure_count <= 5, verdict.failures


def test_a_log_that_lacks_a_rule_passes_and_says_what_was_not_checked(honest):
    log = Forgery(honest)
    a_moment_early("time-out", "round.choice_made")(log)
    a_moment_early("table", "table.round_dealt")(log)
    log.end_after(a_moment_early("in parts", "account.adjusted")(log))
    index = log.find("house.desk_rules_published")
    log.change(index, rules=replace(log[index].rules, approvals=None, round_timeout_seconds=UNSET))
    log.change(log.record_of(index), name="later.command")
    found = examined(log.leaves())
    # Moving the deal moved its turn's deadline too, which another check holds to the clock.
    assert [f.reason for f in found.failures if "time on its clock" not in f.reason] == []
    counts = [
        next(count for what, count in found.not_checked.items() if words in what)
        for words in ("round_timeout_seconds", "no rules for approvals", "does not know")
    ]
    assert counts == [2, 2, 1]


def test_every_command_has_its_roles():
    assert WHO_MAY.keys() == {*AUDITED_COMMANDS, "session.use"}


def test_a_server_keeps_to_the_time_out_that_another_has_published(tmp_path):
    with Site(Config(tmp_path, Settings(round_timeout_seconds=60)), background=False) as hasty:
        with Site(Config(tmp_path, Settings(round_timeout_seconds=90)), background=False):
            pass
        floor = Floor(hasty)
        begun = floor.deal(floor.player(), "blackjack-open", offering="stand")
        for seconds, status in ((89, "open"), (1, "settled")):
            floor.wait(seconds=seconds)
            assert floor.look(Round, begun.id).status == status
        floor.do(corrections.void_round, THE_CONSOLE, begun.id, GROUNDS)
        found = examined(leaves_of(hasty.pit.casino))
    [unchecked] = found.not_checked
    assert found.failures == [] and "command line" in unchecked


def test_the_totals_account_for_all_that_players_hold(monkeypatch):
    monkeypatch.setattr(listings, "MOST_LISTED", 1)
    found = examined(honest_leaves())
    assert [each.currency for each in found.totals] == ["EUR", "GBP", "JPY"]
    for t in found.totals:
        paid_in = t.deposits - t.reversed_deposits - t.withdrawals + t.reversed_withdrawals
        given = t.adjusted_up - t.adjusted_down + t.imported + t.written_off
        won = t.paid - t.staked - t.corrections
        assert paid_in + given + won == t.balances + t.in_play + t.pending_withdrawals - t.debts
    assert (len(found.adjustments), found.adjustment_count) == (1, 2)


def test_verify_lists_totals_adjustments_and_test_accounts(honest, tmp_path):
    path = export(honest.config, tmp_path / "log.jsonl")
    told = json.loads(pitledger("verify", path, "--json", "--jobs", "1", check=True).stdout)
    assert [each["amount"] for each in told["adjustments"]] == [1000, -600, 400, 50_000, 1000]
    approved, [tester] = told["adjustments"][3], told["test_accounts"]
    assert approved["made_by"].startswith("pit boss") and "second" in approved["approved_by"]
    euros = told["totals"][0]
    assert (euros["adjusted_up"], euros["adjusted_down"], euros["written_off"]) == (52_400, 600, 0)
    assert (told["adjustment_count"], told["test_account_count"], told["not_checked"]) == (5, 1, [])

    words = pitledger("verify", path, "--jobs", "1", check=True).stdout
    assert f"Adjusted by +50000 in minor units of EUR: account {approved['player']}" in words
    assert f"Test account {tester['player']} in EUR" in words
    assert "adjusted up 524.00; adjusted down 6.00" in words and "The controls held: " in words
